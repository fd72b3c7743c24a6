import { accessSync, constants, existsSync, lstatSync, mkdirSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, posix, resolve } from "node:path";
import { badInput } from "../records/failure.ts";
import { sha256 } from "../records/hash.ts";
import { readInside, realPath, slashedRelative, writeAtomically } from "./files.ts";
import { Git } from "./git/git.ts";

/** The folder that the user named, and the repository around it. */
export interface Project {
  dir: string;
  /** The top of the git repository, or `dir` where there is none. Snapshots hold all of it. */
  root: string;
  /** `dir` relative to `root`; empty when they are the same. */
  prefix: string;
  inGit: boolean;
  /** The repository's hash function, which the snapshots must share to exchange files with it. */
  objectFormat: string;
  /** Where this project's snapshots and workspaces live. */
  cacheDir: string;
}

export async function locateProject(folder: string): Promise<Project> {
  const dir = realPath(resolve(folder));
  if (!dir || !statSync(dir).isDirectory())
    throw badInput(`${folder} is not a folder. Name the project's folder.`);
  const git = Git.inFolder(dir);
  const checkout = nearestCheckout(dir);
  const [found, ignored] = await Promise.all([
    git.attempt(["rev-parse", "--show-object-format", "--show-toplevel"]),
    checkout === dir ? undefined : git.ask(["check-ignore", "-q", "."]),
  ]);
  // Going on as if there were no repository would record no commit, and say nothing of it.
  if (found.stderr.includes("safe.directory"))
    throw badInput(
      `Git refuses ${checkout}, which belongs to another user. If you trust it, run \`git config --global --add safe.directory\` with that path.`,
    );
  const [, objectFormat = "sha1", top] = found.stdout.toString().match(/^(\w+)\n(.+)\n$/s) ?? [];
  // A folder that the surrounding repository ignores is no part of it.
  const claimed = top === dir || ignored === undefined ? top : undefined;
  // A repository's `core.worktree` can name any folder as its top, the home folder included.
  const repository = claimed === checkout ? claimed : undefined;
  const root = repository ?? dir;
  return {
    dir,
    root,
    prefix: slashedRelative(root, dir),
    inGit: repository !== undefined,
    objectFormat: repository ? objectFormat : "sha1",
    cacheDir: join(cacheHome(), `${basename(dir).replace(/[^\w.-]/g, "_")}-${sha256(dir).slice(0, 10)}`),
  };
}

const nearestCheckout = (dir: string): string =>
  existsSync(join(dir, ".git")) || dir === dirname(dir) ? dir : nearestCheckout(dirname(dir));

const USED_BY = "used-by";

/** Says whose a cache is and when it was last needed, which is all that cleaning goes by. */
export const noteUse = ({ cacheDir, dir }: Project): void => writeAtomically(join(cacheDir, USED_BY), dir);

/** Undefined for a folder that is no project's cache. The project may be gone, so git is not asked about it. */
export function lastUseOf(cacheDir: string): { project: Project; atMs: number } | undefined {
  const note = join(cacheDir, USED_BY);
  const dir = readInside(cacheDir, note)?.toString();
  const atMs = dir && lstatSync(note, { throwIfNoEntry: false })?.mtimeMs;
  return atMs
    ? { project: { dir, root: dir, prefix: "", inGit: false, objectFormat: "sha1", cacheDir }, atMs }
    : undefined;
}

/** An agent's own sandbox may forbid writes under the home folder, and then the temporary folder serves. */
export function cacheHome(): string {
  const { PROOFBOOK_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const places = PROOFBOOK_CACHE_DIR
    ? [resolve(PROOFBOOK_CACHE_DIR)]
    : [
        resolve(XDG_CACHE_HOME || join(homedir(), ".cache"), "proofbook"),
        join(tmpdir(), `proofbook-cache-${process.getuid?.()}`),
      ];
  const folder = places.find((place, at) => isUsable(place, { shared: at > 0 }));
  if (!folder)
    throw badInput(
      `Cannot write to ${places[0]} for workspaces. Set PROOFBOOK_CACHE_DIR to a writable folder.`,
    );
  return realPath(folder) ?? folder;
}

function isUsable(folder: string, { shared }: { shared: boolean }): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    // Anyone can make a folder of that name in a shared place.
    return !shared || lstatSync(folder).uid === process.getuid?.();
  } catch {
    return false;
  }
}

/** Snapshots use paths from the repository's root; results use paths from the folder that the user named. */
export const toRepositoryPath = ({ prefix }: Project, path: string): string => posix.join(prefix, path);
export const toProjectPath = ({ prefix }: Project, path: string): string =>
  posix.relative(`/${prefix}`, `/${path}`);
