import { posix } from "node:path";
import { unique } from "../../records/collections.ts";
import type { Package } from "../package.ts";
import { parseToml, valueAt } from "../toml.ts";

const BUILD_FILES = ["pyproject.toml", "setup.cfg", "setup.py"];
export const PYTEST_FILES = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
export const MANIFESTS = [
  ...BUILD_FILES,
  ...PYTEST_FILES,
  "tox.ini",
  "Pipfile",
  "requirements.txt",
  "manage.py",
];
export const REQUIREMENTS = /^([^/]*requirements[^/]*|requirements\/[^/]*|tests?\/requirements[^/]*)\.txt$/;

/** Python's manifests also turn up where no project starts: `tests/requirements.txt`, a module named `setup`. */
export function isProject(pkg: Package): boolean {
  if (pkg.dir === "" || pkg.has("pyproject.toml") || pkg.has("manage.py")) return true;
  return !/(^|\/)(tests?|testing|docs?)$/.test(pkg.dir) && !pkg.has("__init__.py");
}

/** The text of the files that name the package's dependencies and tools. */
export function declarations(pkg: Package): string {
  const files = [...MANIFESTS, "noxfile.py", ...pkg.files.filter((file) => REQUIREMENTS.test(file))];
  return files.map((file) => pkg.read(file)?.replace(/^[ \t]*#.*/gm, "") ?? "").join("\n");
}

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

export function distributionName(pkg: Package): string | undefined {
  const pyproject = parseToml(pkg.read("pyproject.toml"));
  const name =
    valueAt(pyproject, ["project", "name"]) ??
    valueAt(pyproject, ["tool", "poetry", "name"]) ??
    pkg.read("setup.cfg")?.match(/^name\s*=\s*(\S+)/m)?.[1] ??
    pkg.read("setup.py")?.match(/\bname\s*=\s*["']([\w.-]+)/i)?.[1];
  return typeof name === "string" ? normalName(name) : undefined;
}

const SOURCE_SETTINGS = [
  ["setuptools", "package-dir", ""],
  ["setuptools", "packages", "find", "where"],
  ["poetry", "packages", "0", "from"],
  ["pdm", "build", "package-dir"],
  ["maturin", "python-source"],
  ["uv", "build-backend", "module-root"],
];

/** The folders, from the repository's root, that the package's modules are imported from. */
export function sourceFolders(pkg: Package): string[] {
  const tools = valueAt(parseToml(pkg.read("pyproject.toml")), ["tool"]);
  const declared = [
    ...SOURCE_SETTINGS.flatMap((keys) => valueAt(tools, keys)),
    pkg.read("setup.cfg")?.match(/^package_dir\s*=\s*=\s*(\S+)/m)?.[1],
    pkg.read("setup.py")?.match(/package_dir\s*=\s*\{\s*(?:""|'')\s*:\s*["']([^"']+)/)?.[1],
    pkg.has("src/__init__.py") ? undefined : "src",
  ].flatMap((folder) => (typeof folder === "string" ? [posix.join(folder, ".").replace(/\/$/, "")] : []));
  const present = declared.filter((folder) => pkg.files.some((file) => file.startsWith(`${folder}/`)));
  return unique([...present, "."]).map((folder) => posix.join(pkg.dir, folder));
}

/** The repository's other projects that this one requires by name, or installs by path. */
export function siblingsUsed(pkg: Package): Package[] {
  const { repository } = pkg;
  const text = declarations(pkg);
  const words = new Set(text.match(/[\w.-]+/g)?.map(normalName));
  const paths = new Set(text.match(/\.\.?\/[\w./-]*\w/g)?.map((path) => posix.join(pkg.dir, path)));
  const dirs = repository.paths
    .filter((path) => BUILD_FILES.includes(posix.basename(path)))
    .map((path) => path.split("/").slice(0, -1).join("/"))
    .filter(
      (dir) => dir !== pkg.dir && !/(^|\/)(tests?|fixtures?|examples?|vendor|third.party)(\/|$)/.test(dir),
    );
  return unique(dirs)
    .map((dir) => repository.packageAt(dir))
    .filter(
      (other) => isProject(other) && (paths.has(other.dir) || words.has(distributionName(other) ?? "")),
    );
}
