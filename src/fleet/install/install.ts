import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { unique } from "../../records/collections.ts";
import { Grants } from "../../records/grants.ts";
import { clip, oneLine } from "../../records/text.ts";
import { Files, type Package } from "../../runners/package.ts";
import { statsOf } from "../../workspace/files.ts";
import { DEPENDENCY_FOLDERS } from "../../workspace/git/listing.ts";
import type { Sandbox } from "../../workspace/sandbox/confinement.ts";
import { redactor } from "../../workspace/sandbox/secrets.ts";
import { findToolchains, inherit, scrubbedEnvironment } from "../../workspace/sandbox/toolchains.ts";
import { gitOf } from "../clone.ts";
import { INSTALLERS, type Installer, REPOSITORY_SETTINGS } from "./installers.ts";

const DEADLINE_MS = 20 * 60_000;
const MOST_PACKAGES = 8;
const NO_PRODUCT = /^(\.|docs?$|examples?$|tests?$|testing$|bench|fixtures?$|vendor$|node_modules$)/i;
const NETWORK_VARIABLES = /^((https?|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

interface Task {
  installer: Installer;
  dir: string;
  argv: string[];
}

/**
 * Installs a fresh checkout's dependencies, and returns what went wrong. The package managers run in the sandbox,
 * with the network, and see neither the repository's settings for them, nor its links, nor its `.git`.
 */
export async function installDependencies(folder: string, sandbox: Sandbox): Promise<string[]> {
  const git = gitOf(folder);
  const paths = await git.list(["ls-files", "-z"]);
  const files = new Files(folder, paths, folder);
  const tasks = INSTALLERS.flatMap((installer) =>
    packagesFor(installer, files).flatMap((pkg) =>
      installer.commands(pkg).map((argv) => ({ installer, dir: pkg.dir, argv })),
    ),
  );
  if (tasks.length === 0) return [];

  for (const path of paths)
    if (REPOSITORY_SETTINGS.test(path) || statsOf(join(folder, path))?.isSymbolicLink())
      rmSync(join(folder, path), { recursive: true, force: true });
  const [gitDir, outOfReach] = [join(folder, ".git"), join(dirname(folder), ".aside")];
  renameSync(gitDir, outOfReach);
  const problems: string[] = [];
  for (const task of tasks) problems.push(...(await run(task, folder, sandbox)));
  rmSync(gitDir, { recursive: true, force: true });
  renameSync(outOfReach, gitDir);

  // What is audited is the commit, with no lockfile added or changed.
  await git.bytes(["reset", "--quiet", "--hard"]);
  await git.bytes(["clean", "-ffdxq", ...DEPENDENCY_FOLDERS.map((name) => `--exclude=${name}`)]);
  return problems;
}

/** The root, or else the folders just below it. */
function packagesFor({ manifests }: Installer, files: Files): Package[] {
  const isPackage = (pkg: Package): boolean => manifests.some((name) => pkg.has(name));
  if (isPackage(files.packageAt(""))) return [files.packageAt("")];
  return unique(files.paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []))
    .filter((dir) => !NO_PRODUCT.test(dir))
    .map((dir) => files.packageAt(dir))
    .filter(isPackage)
    .slice(0, MOST_PACKAGES);
}

async function run({ installer, dir, argv }: Task, folder: string, sandbox: Sandbox): Promise<string[]> {
  const own = inherit(
    Object.keys(process.env).filter((name) => installer.variables.test(name) || NETWORK_VARIABLES.test(name)),
  );
  const [settings, caches] = [installer.settings(), installer.caches?.() ?? []];
  for (const cache of caches) mkdirSync(cache, { recursive: true });
  const result = await sandbox.run(
    {
      argv,
      cwd: join(folder, dir),
      env: { ...scrubbedEnvironment(), ...own, ...installer.env },
      deadlineMs: DEADLINE_MS,
    },
    {
      workspace: folder,
      origin: folder,
      writable: caches,
      readable: [...findToolchains(folder).programs, ...settings, ...Object.values(own).filter(isAbsolute)],
      disposable: [],
      grants: Grants.parse({ network: true }),
    },
  );
  if (result.exitCode === 0) return [];
  const cause = result.ending === "timed-out" ? "it took too long" : redactor(own, settings)(result.stderr);
  const command = argv
    .slice(0, 5)
    .filter((word) => !word.startsWith("-"))
    .join(" ");
  return [`\`${command}\` failed${dir ? ` in ${dir}` : ""}: ${clip(oneLine(cause), 500)}`];
}
