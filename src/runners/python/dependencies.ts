import { join, relative } from "node:path";
import { quote } from "shell-quote";
import type { Package } from "../package.ts";
import { parseToml, valueAt } from "../toml.ts";
import { hasProgram, virtualEnvironment } from "./environment.ts";
import { declarations, normalName, REQUIREMENTS } from "./project.ts";

export const TEST_GROUPS = ["test", "tests", "testing", "dev"];

/** The command that installs the package's dependencies, and these tools. */
export function installCommand(pkg: Package, tools: string[] = []): string {
  const isLockedBy = (file: string): boolean => pkg.lineage.some((folder) => folder.has(file));
  if (isLockedBy("uv.lock")) return "uv sync --all-packages --all-extras";
  if (isLockedBy("poetry.lock")) return "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install";
  if (isLockedBy("pdm.lock")) return "pdm install";
  if (pkg.has("Pipfile")) return "PIPENV_VENV_IN_PROJECT=1 pipenv install --dev";

  const pyproject = parseToml(pkg.read("pyproject.toml"));
  const groupIn = (...keys: string[]): string | undefined =>
    TEST_GROUPS.find((group) => valueAt(pyproject, [...keys, group]));
  const [extra, group] = [groupIn("project", "optional-dependencies"), groupIn("dependency-groups")];
  const isInstallable = pkg.has("setup.py") || pyproject?.project || pyproject?.["build-system"];
  const requirements = pkg.files.filter(
    (file) => REQUIREMENTS.test(file) && !/doc|lint|mypy|prod/.test(file),
  );
  const wanted = [
    ...(isInstallable ? ["-e", extra ? `'.[${extra}]'` : "."] : []),
    ...(group ? ["--group", group] : []),
    ...requirements.flatMap((file) => ["-r", quote([file])]),
    ...tools,
  ].join(" ");
  const environment = virtualEnvironment(pkg);
  if (!wanted) return "python3 -m venv .venv";
  if (!environment) return `python3 -m venv .venv && .venv/bin/pip install ${wanted}`;
  // uv leaves pip out of the environments that it makes.
  if (!hasProgram(pkg, "pip")) return `uv pip install ${wanted}`;
  const folder = relative(join(pkg.repository.origin, pkg.dir), environment);
  return `${environment === process.env.VIRTUAL_ENV ? "pip" : join(folder, "bin/pip")} install ${wanted}`;
}

/** What pytest says when a plugin is absent, and a part of that plugin's name. */
const PLUGIN_SIGNS: [RegExp, RegExp][] = [
  [/async def functions are not natively supported/, /pytest-(asyncio|trio|tornasync|twisted)|anyio/],
  [/settings are not configured|Apps aren't loaded yet/, /pytest-django/],
];

export function lacksDependency(message: string, pkg: Package): boolean {
  const declared = normalName(pkg.lineage.map(declarations).join("\n"));
  const sources = pkg.files.filter((file) => file.endsWith(".py"));
  const anyHas = (files: string[], pattern: RegExp): boolean =>
    files.some((file) => pattern.test(pkg.read(file) ?? ""));

  const fixture = message.match(/fixture '(\w+)' not found/)?.[1];
  if (fixture) return /pytest-\w/.test(declared) && !anyHas(sources, new RegExp(`def ${fixture}\\(`));
  const module = message.match(/No module named '(\w+)'/)?.[1];
  if (!module) return PLUGIN_SIGNS.some(([sign, plugin]) => sign.test(message) && plugin.test(declared));
  if (sources.some((file) => file.replace(/\.py$/, "").split("/").includes(module))) return false;
  // Distributions need not be named after their modules (Pillow), so the product's own imports count too.
  const product = sources.filter((file) => !/(^|[/_])(conf)?test/.test(file));
  return (
    declared.includes(normalName(module)) ||
    anyHas(product, new RegExp(`^\\s*(from|import) ${module}\\b`, "m"))
  );
}
