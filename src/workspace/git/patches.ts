import { existsSync } from "node:fs";
import { join } from "node:path";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { unique } from "../../records/collections.ts";
import { filesOfPatch } from "../../records/patch.ts";
import { clip, oneLine } from "../../records/text.ts";
import { toRepositoryPath } from "../project.ts";
import { type Entry, exists, type Snapshots, type Tree } from "../snapshots.ts";

export type Applied = { tree: Tree } | { conflict: string };

interface ApplyOptions {
  /** Where paths start, unless they plainly start at the repository's root. */
  folder?: string;
  /** Other changes may have come between the patch's own lines and their context. */
  merge?: boolean;
}

/** Applies a patch to a tree. Git refuses paths that leave the tree or enter `.git`. */
export async function applyPatch(
  snapshots: Snapshots,
  tree: Tree,
  patch: string | Buffer,
  { folder = snapshots.project.prefix, merge = false }: ApplyOptions = {},
): Promise<Applied> {
  const input = asGitWroteIt(Buffer.from(patch));
  if (input.toString().trim() === "") return { tree };
  const text = input.toString("latin1");
  const hasPrefix = !/^diff --git (.{1,4096}) \1$/m.test(text);
  const fromRoot = hasPathsUnder(folder, text, hasPrefix) && !existsSync(join(snapshots.project.dir, folder));
  const apply = [
    "apply",
    "--cached",
    "--whitespace=nowarn",
    ...(hasPrefix ? [] : ["-p0"]),
    ...(folder && !fromRoot ? [`--directory=${folder}`] : []),
  ];
  let conflict: string | undefined;
  let isExact = true;
  const building = snapshots.build(tree, async (git) => {
    const exact = await git.attempt(apply, { input });
    isExact = exact.exitCode === 0;
    if (isExact) return;
    // A patch made where git converts line endings differs from the file on disk in those alone.
    const lenient = await git.attempt([...apply, "--ignore-whitespace"], { input });
    if (
      lenient.exitCode === 0 ||
      (merge && (await git.attempt([...apply, "--3way"], { input })).exitCode === 0)
    )
      return;
    conflict = clip(oneLine(exact.stderr.replaceAll("error: ", "")), 300);
  });
  // A failed merge leaves entries that no tree can hold, and a patch that crashes git leaves its lock.
  const result = await building.catch((error) => (conflict === undefined ? Promise.reject(error) : tree));
  if (conflict !== undefined) return { conflict };
  return { tree: isExact ? result : await withOwnLineEndings(snapshots, tree, result) };
}

/** Paths start with a letter and a slash, unless `diff.noprefix` is set. Accents may be in octal, within quotes. */
function hasPathsUnder(folder: string, patch: string, hasPrefix: boolean): boolean {
  const paths = [...patch.matchAll(/^\+\+\+ "?(.*)/gm)].map(([, path = ""]) =>
    path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
  );
  const start = Buffer.from(`${folder}/`).toString("latin1");
  return paths.some((path) => path.startsWith(start, hasPrefix ? path.indexOf("/") + 1 : 0));
}

export interface Pool<T> {
  tree: Tree;
  pool: T[];
  /** With one that was applied, or with the base. */
  conflicting: T[];
}

/** Applies as many of the patches as fit together. */
export async function poolPatches<T>(
  snapshots: Snapshots,
  base: Tree,
  items: T[],
  patchOf: (item: T) => string,
  options?: ApplyOptions,
): Promise<Pool<T>> {
  let tree = base;
  const applied = new Set<T>();
  const apply = async (some: T[]): Promise<void> => {
    const result = await applyPatch(snapshots, tree, some.map(patchOf).join(""), options);
    if (!("tree" in result)) return;
    tree = result.tree;
    for (const item of some) applied.add(item);
  };
  // Patches to different files can't get in each other's way, so one call of git takes them all.
  const touched = new Set<string>();
  const apart = items.filter((item) => {
    const headers = patchOf(item).match(/^diff --git .*/gm) ?? [];
    const isApart = headers.length > 0 && !headers.some((header) => touched.has(header));
    for (const header of headers) touched.add(header);
    return isApart;
  });
  if (apart.length > 1) await apply(apart);
  for (const item of items) if (!applied.has(item)) await apply([item]);
  return {
    tree,
    pool: items.filter((item) => applied.has(item)),
    conflicting: items.filter((item) => !applied.has(item)),
  };
}

/** The files that a patch creates, from the repository's root. */
export const filesAddedBy = ({ project }: Snapshots, patch: string): string[] =>
  filesOfPatch(patch)
    .filter(({ oldFileName, isCreate }) => isCreate || oldFileName === "/dev/null")
    .map(({ newFileName = "" }) => toRepositoryPath(project, newFileName.replace(/^b\//, "")));

/** Added lines come with the patch's line endings; each file keeps its own. */
async function withOwnLineEndings(snapshots: Snapshots, from: Tree, to: Tree): Promise<Tree> {
  const entries: Entry[] = [];
  for (const { before, after } of await snapshots.changes(from, to)) {
    if (!exists(before) || !exists(after)) continue;
    const [old = "", patched = ""] = await Promise.all(
      [before, after].map(async (entry) => (await snapshots.read(entry)).toString("latin1")),
    );
    const endings = unique(old.match(/\r?\n/g) ?? []);
    if (endings.length !== 1 || old.includes("\0")) continue;
    entries.push(
      await snapshots.rewrite(after, Buffer.from(patched.replace(/\r?\n/g, endings[0] as string), "latin1")),
    );
  }
  return snapshots.withEntries(to, entries);
}

/** Undoes what editors and shells do to a patch file, but keeps the carriage returns of a CRLF source. */
function asGitWroteIt(saved: Buffer): Buffer {
  const bytes = getBOMEncoding(saved) ? Buffer.from(legacyHookDecode(saved)) : saved;
  // Latin-1 maps bytes to characters one to one, so that content in any encoding passes through.
  let text = bytes.toString("latin1");
  if (/^\+\+\+ .*\r\n/m.test(text)) text = text.replaceAll("\r\n", "\n");
  return Buffer.from(text.endsWith("\n") ? text : `${text}\n`, "latin1");
}
