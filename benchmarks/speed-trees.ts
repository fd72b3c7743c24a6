import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { sum } from "../src/records/collections.ts";
import { sha256 } from "../src/records/hash.ts";
import { languageOf } from "../src/survey/languages.ts";
import { OWN_IDENTITY } from "../src/workspace/git/git.ts";
import { cacheHome } from "../src/workspace/project.ts";

export const SIZES = ["small", "medium", "large"] as const;

type Release = [registry: keyof typeof FETCHERS, name: string, version: string];

/** Real code. Several releases make one repository, with a folder for each. */
export interface Tree {
  name: string;
  size: (typeof SIZES)[number];
  releases: Release[];
}

const ESLINT: Release = ["npm", "eslint", "9.17.0"];
const TOKIO: Release = ["crates", "tokio", "1.42.0"];

/** The first of each size is also audited. */
export const TREES: Tree[] = [
  { name: "semver (JavaScript)", size: "small", releases: [["npm", "semver", "7.6.3"]] },
  { name: "h11 (Python)", size: "small", releases: [["pypi", "h11", "0.16.0"]] },
  { name: "uuid (Go)", size: "small", releases: [["go", "github.com/google/uuid", "v1.6.0"]] },
  { name: "strsim (Rust)", size: "small", releases: [["crates", "strsim", "0.11.1"]] },
  { name: "eslint (JavaScript)", size: "medium", releases: [ESLINT] },
  { name: "Sphinx (Python)", size: "medium", releases: [["pypi", "sphinx", "8.1.3"]] },
  { name: "x/crypto (Go)", size: "medium", releases: [["go", "golang.org/x/crypto", "v0.31.0"]] },
  { name: "tokio (Rust)", size: "medium", releases: [TOKIO] },
  {
    name: "Six projects (five languages)",
    size: "large",
    releases: [
      ESLINT,
      TOKIO,
      ["npm", "rxjs", "7.8.1"],
      ["pypi", "django", "5.1.4"],
      ["pypi", "sqlalchemy", "2.0.36"],
      ["go", "github.com/prometheus/prometheus", "v0.301.0"],
    ],
  },
];

const DOWNLOADS = join(cacheHome(), "speed-benchmark");

const run = (cwd: string, program: string, ...args: string[]): string =>
  execFileSync(program, args, {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 26,
    env: { ...process.env, ...OWN_IDENTITY },
  }).trim();

/** Each registry's own client downloads a release, and none of its code runs. Gives the folder of its files. */
const FETCHERS = {
  npm(name: string, version: string, scratch: string): string {
    run(scratch, "tar", "xzf", run(scratch, "npm", "pack", "--silent", `${name}@${version}`));
    return join(scratch, "package");
  },
  pypi(name: string, version: string, scratch: string): string {
    const onlyFiles = ["--no-deps", "--no-compile", "--only-binary=:all:", "--target=files"];
    run(scratch, "python3", "-m", "pip", "install", ...onlyFiles, `${name}==${version}`);
    return join(scratch, "files");
  },
  go: (name: string, version: string, scratch: string): string =>
    JSON.parse(run(scratch, "go", "mod", "download", "-json", `${name}@${version}`)).Dir,
  crates(name: string, version: string, scratch: string): string {
    run(scratch, "cargo", "info", `${name}@${version}`);
    const registries = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry", "src");
    const folder = readdirSync(registries)
      .map((registry) => join(registries, registry, `${name}-${version}`))
      .find(existsSync);
    if (!folder) throw new Error(`cargo did not unpack ${name} in ${registries}.`);
    return folder;
  },
};

/** Makes a folder of the downloads once, aside, so that an interrupted run leaves no half of it. */
function kept(name: string, make: (folder: string, scratch: string) => void): string {
  const folder = join(DOWNLOADS, name);
  if (existsSync(folder)) return folder;
  mkdirSync(DOWNLOADS, { recursive: true });
  const scratch = mkdtempSync(join(DOWNLOADS, "draft-"));
  try {
    make(join(scratch, name), scratch);
    renameSync(join(scratch, name), folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return folder;
}

/** A git repository of the tree, which no command may change. */
export const fetchTree = ({ releases }: Tree): string =>
  kept(sha256(releases.join()).slice(0, 12), (folder, scratch) => {
    for (const [registry, name, version] of releases) {
      console.error(`Fetching ${name} ${version}`);
      const files = FETCHERS[registry](name, version, mkdtempSync(join(scratch, "release-")));
      const place = releases.length > 1 ? join(folder, posix.basename(name)) : folder;
      cpSync(files, place, { recursive: true });
      // Go keeps its modules read-only.
      run(scratch, "chmod", "-R", "u+w", place);
    }
    run(folder, "git", "init", "--quiet");
    commitAll(folder);
  });

export function commitAll(folder: string): void {
  run(folder, "git", "add", "--all", ".");
  run(
    folder,
    "git",
    "-c",
    "commit.gpgSign=false",
    "-c",
    "gc.auto=0",
    "commit",
    "--quiet",
    "--message=Release",
  );
}

export function copyTree(from: string, to: string): string {
  run(from, "git", "clone", "--quiet", ".", to);
  return to;
}

export const linesOfCode = (folder: string): number =>
  sum(
    run(folder, "git", "ls-files", "-z")
      .split("\0")
      .filter(languageOf)
      .map((path) => readFileSync(join(folder, path), "utf8").split("\n").length - 1),
  );

/** The path of its program. */
export function fetchRepomix(version: string): string {
  const folder = kept(`repomix-${version}`, (prefix, scratch) => {
    console.error(`Fetching repomix ${version}`);
    run(scratch, "npm", "install", "--ignore-scripts", `--prefix=${prefix}`, `repomix@${version}`);
  });
  return join(folder, "node_modules", "repomix", "bin", "repomix.cjs");
}
