import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { ancestorsOf, isInside, readInside } from "../../workspace/files.ts";
import type { Package } from "../package.ts";
import type { RunContext } from "../runner.ts";

const USUAL_NAMES = [".venv", "venv", "env", ".env"];

/** The project's own virtual environment, or else the active one, as the user's machine has it. */
export function virtualEnvironment(pkg: Package): string | undefined {
  const own = pkg.lineage.flatMap(({ dir }) =>
    USUAL_NAMES.map((name) => join(pkg.repository.origin, dir, name)),
  );
  const active = process.env.VIRTUAL_ENV;
  const candidates = active ? [...own.filter((path) => path === active), ...own, active] : own;
  return candidates.find((folder) => existsSync(join(folder, "pyvenv.cfg")));
}

/** The interpreter, and the variables that activating its environment would set. */
export function interpreter({ pkg, origin, root }: RunContext): {
  python: string;
  env: Record<string, string>;
} {
  const found = virtualEnvironment(pkg);
  if (!found) {
    const version = pyenvVersion(pkg);
    return { python: "python3", env: version ? { PYENV_VERSION: version } : {} };
  }
  const folder = isInside(origin, found) ? join(root, relative(origin, found)) : found;
  return {
    python: join(folder, "bin", "python"),
    env: { VIRTUAL_ENV: folder, PATH: [join(folder, "bin"), process.env.PATH].join(delimiter) },
  };
}

/** Whether the interpreter that will run has this program installed beside it. */
export function hasProgram(pkg: Package, program: string): boolean {
  const environment = virtualEnvironment(pkg);
  if (environment) return existsSync(join(environment, "bin", program));
  const bin = process.env.PATH?.split(delimiter).find((folder) => existsSync(join(folder, "python3")));
  return bin !== undefined && existsSync(join(behindShims(pkg, bin), program));
}

/** Read from the user's machine: the file is often ignored, and a claim must not change the interpreter. */
function pyenvVersion(pkg: Package): string | undefined {
  const folders = ancestorsOf(join(pkg.repository.origin, pkg.dir, ".python-version"));
  const chosen = folders.map((folder) => firstVersionIn(`${folder}/`, ".python-version")).find(Boolean);
  return process.env.PYENV_VERSION || chosen;
}

const firstVersionIn = (folder: string, name: string): string | undefined =>
  readInside(folder, join(folder, name))
    ?.toString()
    .match(/^\w[\w./-]*/m)?.[0];

/** pyenv has a shim for a program if any of its versions has it. */
function behindShims(pkg: Package, bin: string): string {
  const home = dirname(bin);
  if (basename(bin) !== "shims" || !existsSync(join(home, "versions"))) return bin;
  const [version = ""] = (pyenvVersion(pkg) ?? firstVersionIn(home, "version") ?? "system").split(":");
  return join(home, "versions", version, "bin");
}
