import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { unique } from "../../records/collections.ts";
import { isInside, realPath } from "../files.ts";
import { isTooWide, placeInProject } from "./reach.ts";

// Named one by one, because their parents also hold credentials (.cargo/credentials.toml, .m2/settings.xml).
const PROGRAMS_UNDER_HOME = [
  ...[".nvm", ".volta", ".fnm", ".asdf", ".bun/bin", ".cache/node/corepack", ".local/state/fnm_multishells"],
  ...["pnpm", "fnm", "mise", "uv/python", "uv/tools", "virtualenvs", "pipx"].map(
    (name) => `.local/share/${name}`,
  ),
  ...[".pyenv", ".virtualenvs", ".cache/pypoetry/virtualenvs", ".local/bin", ".local/lib", ".rbenv"],
  ...[".rustup", ".cargo/bin", ".sdkman", ".jdks", "sdk"],
];
const CACHES_UNDER_HOME = [
  ...[".cargo/registry", ".cargo/git", "go/pkg/mod", ".cache/go-build", "Library/Caches/go-build"],
  ...[".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".gradle/jdks"],
];
/** Variables that locate a toolchain. Each is passed on, and its folder shown. */
const TOOLCHAIN_VARIABLES = [
  ...["NVM_DIR", "VOLTA_HOME", "PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "ASDF_DATA_DIR"],
  ...["GOROOT", "RUSTUP_HOME", "JAVA_HOME", "MAVEN_HOME", "GRADLE_HOME"],
];
/** Variables that move a cache, with the parts of it that hold no credentials. */
const CACHE_VARIABLES: Record<string, string[]> = {
  CARGO_HOME: ["registry", "git"],
  GOPATH: ["pkg/mod"],
  GOMODCACHE: [""],
  GOCACHE: [""],
  GRADLE_USER_HOME: ["caches", "wrapper", "jdks"],
};
const PLAIN_VARIABLES = [
  "PATH",
  "LANG",
  "LC_ALL",
  "TZ",
  "USER",
  "LOGNAME",
  "PYENV_VERSION",
  "RUSTUP_TOOLCHAIN",
  "CC",
  "CXX",
];

const TOOLS = ["node", "npm", "python3", "go", "cargo", "java", "mvn", "gradle", "cmake"];

export interface Toolchains {
  programs: string[];
  /** Tools take locks in these even when they only read. */
  caches: string[];
}

/** The folders that hold the user's compilers, interpreters and downloaded packages. */
export function findToolchains(origin: string): Toolchains {
  const home = homedir();
  const { env } = process;
  const searched = (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !placeInProject(origin, folder));
  // A program on PATH is often a link to where it was unpacked.
  const linked = TOOLS.flatMap(
    (tool) => searched.map((folder) => realPath(join(folder, tool))).find(Boolean) ?? [],
  );
  const onPath = [...searched, ...[...linked, process.execPath].map((program) => dirname(program))];
  // A toolchain's libraries stand beside its `bin`; but ~/.local and the like hold much else.
  const mixed = [join(home, ".local"), join(home, ".cargo"), env.CARGO_HOME];
  const prefixes = onPath
    .filter((folder) => basename(folder) === "bin" && existsSync(join(folder, "..", "lib")))
    .map((folder) => dirname(folder))
    .filter((prefix) => !mixed.includes(prefix));
  const usable = (paths: (string | undefined)[]): string[] =>
    unique(paths.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? [path] : []))).filter(
      (path) => {
        const real = realPath(path) ?? path;
        // The project decides where a link of its own leads, such as an activated `.venv`.
        return !isTooWide(real, origin) && !isInside(origin, real) && !placeInProject(origin, path);
      },
    );
  const programs = usable([
    ...PROGRAMS_UNDER_HOME.map((path) => join(home, path)),
    ...TOOLCHAIN_VARIABLES.map((name) => env[name]),
    ...prefixes,
    ...onPath,
  ]);
  const shown = [...programs, "/usr", "/bin", "/sbin", "/opt", "/nix", "/snap"];
  return {
    programs: programs.filter(
      (path) => !/^\/s?bin$/.test(path) && !shown.some((o) => o !== path && isInside(o, path)),
    ),
    caches: usable([
      ...CACHES_UNDER_HOME.map((path) => join(home, path)),
      ...Object.entries(CACHE_VARIABLES).flatMap(([name, parts]) => {
        const folder = env[name];
        return folder ? parts.map((part) => join(folder, part)) : [];
      }),
    ]),
  };
}

/** The environment of a test: what toolchains need, and nothing else of the user's. */
export function scrubbedEnvironment(): Record<string, string> {
  const names = [...PLAIN_VARIABLES, ...TOOLCHAIN_VARIABLES, ...Object.keys(CACHE_VARIABLES)];
  return { LANG: "C.UTF-8", ...inherit(names), HOME: homedir(), CI: "true", NO_COLOR: "1" };
}

export function inherit(names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}
