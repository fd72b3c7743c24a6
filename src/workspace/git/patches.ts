import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { unique } from "../../records/collections.ts";
import { filesOfPatch } from "../../records/patch.ts";
import { clip, oneLine } from "../../records/text.ts";
import { toRepositoryPath } from "../project.ts";
import { type Entry, exists, type Snapshots, type Tree } from "../snapshots.ts";
import { pathOptions } from "./patch-paths.ts";

type Applied = { tree: Tree } | { conflict: string };

interface ApplyOptions {
  /** Where paths start. */
  folder?: string;
  /** A user made it, so its paths may start at the repository's root instead. Ours are never in doubt. */
  isForeign?: boolean;
  /** Other changes may have come between the patch's own lines and their context. */
  merge?: boolean;
}

/** Applies a patch to a tree. Git refuses paths that leave the tree or enter `.git`. */
export async function applyPatch(
  snapshots: Snapshots,
  tree: Tree,
  patch: string | Buffer,
  { folder = snapshots.project.prefix, isForeign = false, merge = false }: ApplyOptions = {},
): Promise<Applied> {
  const input = asGitWroteIt(Buffer.from(patch));
  if (input.toString().trim() === "") return { tree };
  const apply = [
    "apply",
    "--cached",
    "--whitespace=nowarn",
    ...(await pathOptions(snapshots, tree, input, folder, isForeign)),
  ];
  const attempt = (...options: string[]): Promise<Applied> =>
    applyOnce(snapshots, tree, [...apply, ...options], input);
  const exact = await attempt();
  if ("tree" in exact) return exact;
  // A patch made where git converts line endings differs from the file on disk in those alone.
  const lenient = await attempt("--ignore-whitespace");
  const fits = "tree" in lenient && (await fitsButForLineEndings(snapshots, tree, lenient.tree, input));
  const inexact = fits ? lenient : merge ? await attempt("--3way") : exact;
  return "tree" in inexact ? { tree: await withOwnLineEndings(snapshots, tree, inexact.tree) } : exact;
}

async function applyOnce(snapshots: Snapshots, tree: Tree, args: string[], input: Buffer): Promise<Applied> {
  let conflict: string | undefined;
  try {
    const applied = await snapshots.build(tree, async (git) => {
      const { exitCode, stderr } = await git.attempt(args, { input });
      if (exitCode === 0) return;
      conflict = clip(oneLine(stderr.replaceAll("error: ", "")), 300);
      throw new Error(conflict);
    });
    return { tree: applied };
  } catch (error) {
    if (conflict === undefined) throw error;
    return { conflict };
  }
}

/** Git overlooks all spacing or none, and other indentation can be other code. */
async function fitsButForLineEndings(
  snapshots: Snapshots,
  from: Tree,
  to: Tree,
  patch: Buffer,
): Promise<boolean> {
  const withLf = (bytes?: Buffer): string => bytes?.toString("latin1").replaceAll("\r\n", "\n") ?? "";
  const blobs = (await snapshots.changes(from, to)).map(({ before }) => before.blob);
  const texts = (await snapshots.readBlobs(blobs)).map((bytes) => `\n${withLf(bytes)}\n`);
  return filesOfPatch(withLf(patch))
    .flatMap(({ hunks }) => hunks)
    .every(({ lines }) => {
      const old = lines.flatMap((line) => (/^[+\\]/.test(line) ? [] : `${line.slice(1)}\n`)).join("");
      return texts.some((text) => text.includes(`\n${old}`));
    });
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
  const changes = await snapshots.changes(from, to);
  const endingsIn = (text: string): string[] => unique(text.match(/\r?\n/g) ?? []);
  const gone = changes.filter(({ after }) => !exists(after)).map(({ before }) => before);
  for (const { before, after } of changes.filter(({ after }) => exists(after))) {
    const patched = (await snapshots.read(after)).toString("latin1");
    // A new file with both kinds was renamed from one that is gone.
    const origins = exists(before) ? [before] : endingsIn(patched).length > 1 ? gone : [];
    const endings = endingsIn((await snapshots.readBlobs(origins.map(({ blob }) => blob))).join(""));
    if (endings.length !== 1 || patched.includes("\0")) continue;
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
  // Only the first header is asked, since an added line can look like one.
  if (text.match(/^(?:diff --git|\+\+\+) .*(\r?)\n/m)?.[1]) text = text.replaceAll("\r\n", "\n");
  return Buffer.from(text.endsWith("\n") ? text : `${text}\n`, "latin1");
}
