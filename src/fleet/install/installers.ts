import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { Package } from "../../runners/package.ts";
import { pythonRequirements } from "./python-requirements.ts";

/** Fetches one ecosystem's packages without running any of them, or anything that the repository names. */
export interface Installer {
  manifests: string[];
  /** Fixed commands, to run in the package's folder. */
  commands(pkg: Package): string[][];
  env?: Record<string, string>;
  /** The worker's own variables and files that say where its registry is. */
  variables: RegExp;
  settings(): string[];
  /** Where packages go that are not kept in the checkout. */
  caches?(): string[];
}

/** With these, a repository could have a package manager start a program, or send the worker's token elsewhere. */
export const REPOSITORY_SETTINGS =
  /(^|\/)(\.npmrc$|rust-toolchain(\.toml)?$|go\.work$|(\.cargo|\.venv|node_modules)\/)/i;

const underHome = (...paths: string[]): string[] => paths.map((path) => join(homedir(), path));
const cargoHome = (): string => process.env.CARGO_HOME || join(homedir(), ".cargo");
const goPath = (): string => process.env.GOPATH?.split(delimiter)[0] || join(homedir(), "go");

const npm: Installer = {
  manifests: ["package.json"],
  // --force gets past conflicts between peers. A lockfile is followed as far as it fits the manifest.
  commands: (pkg) =>
    /ependencies"|"workspaces"/.test(pkg.read("package.json") ?? "")
      ? [["npm", "install", "--force", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"]]
      : [],
  // Some versions run `prepare` in spite of ignore-scripts, so scripts get a shell that does nothing.
  env: { npm_config_ignore_scripts: "true", npm_config_script_shell: "true", npm_config_git: "false" },
  variables: /^npm_config_(registry|cafile|userconfig)$|^NPM_TOKEN$/i,
  settings: () => underHome(".npmrc"),
};

const pip: Installer = {
  manifests: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"],
  // -I keeps the repository's own venv.py or pip.py from being imported. Building a source release would run it.
  commands: (pkg) => [
    ["python3", "-I", "-m", "venv", ".venv"],
    [
      ".venv/bin/python",
      "-I",
      "-m",
      "pip",
      "install",
      "--quiet",
      "--only-binary=:all:",
      "--",
      ...pythonRequirements(pkg),
    ],
  ],
  variables: /^PIP_/,
  settings: () => underHome(".config/pip", ".pip"),
};

const go: Installer = {
  manifests: ["go.mod"],
  commands: () => [["go", "mod", "download"]],
  env: { GOTOOLCHAIN: "local", GOVCS: "*:off" },
  variables: /^GO(PROXY|(NO)?SUMDB)$/,
  settings: () => underHome(".config/go/env"),
  caches: () => [process.env.GOMODCACHE || join(goPath(), "pkg/mod")],
};

const cargo: Installer = {
  manifests: ["Cargo.toml"],
  commands: () => [["cargo", "fetch", "--quiet"]],
  variables: /^CARGO_(REGISTRIES|HTTP)_/,
  settings: () => [join(cargoHome(), "config.toml")],
  caches: () => ["registry", "git"].map((name) => join(cargoHome(), name)),
};

/** Maven, Gradle and CMake are missing because they resolve dependencies by running the repository's build. */
export const INSTALLERS = [npm, pip, go, cargo];
