import type { Snapshot } from "../../records/audit.ts";
import { isUnder } from "../files.ts";
import { type Change, type Entry, exists, type Snapshots, type Tree } from "../snapshots.ts";
import { submodulesOf } from "./branches.ts";
import { importEntries, resolveCommit } from "./commits.ts";
import { filtersOf, withLfsContent } from "./filters.ts";
import { applyPatch } from "./patches.ts";

/** What it takes to make a tree again in another clone: its commit, and a patch of the work on top of that. */
export async function describeSnapshot(
  snapshots: Snapshots,
  tree: Tree,
): Promise<{ snapshot: Snapshot; uncommitted: string }> {
  const commit = (await resolveCommit(snapshots.project, "HEAD")) ?? null;
  if (!commit) return { snapshot: { tree, commit }, uncommitted: "" };
  const committed = await snapshots.withEntries(undefined, await importEntries(snapshots, commit));
  // The patch gets committed, so it must not hold what a filter keeps out of git: large files, or secrets in the clear.
  const filtered = (await filteredChanges(snapshots, committed, tree))
    .filter(({ after }) => exists(after))
    .map(({ before }) => before);
  const worked = await snapshots.withEntries(tree, filtered);
  // A sparse checkout may lack nearly all of a large repository.
  const absent = (await snapshots.changes(committed, worked))
    .map(({ after }) => after)
    .filter((entry) => !exists(entry));
  const present = await snapshots.withEntries(committed, absent);
  const uncommitted =
    (await snapshots.deletions(committed, present)) + (await snapshots.diff(present, worked, ""));
  return { snapshot: { tree, commit }, uncommitted };
}

/** Makes sure that the snapshots hold a recorded tree, to the byte. */
export async function restoreSnapshot(
  snapshots: Snapshots,
  { tree, commit }: Snapshot,
  uncommitted: string,
): Promise<boolean> {
  if (await snapshots.has(tree)) return true;
  if (!commit || !(await resolveCommit(snapshots.project, commit))) return (await snapshots.take()) === tree;
  const entries = await importEntries(snapshots, commit);
  let taken: Promise<Tree> | undefined;
  const checkout = (): Promise<Tree> => (taken ??= snapshots.take());
  const rebuildsFrom = async (committed: Entry[]): Promise<boolean> => {
    for await (const guess of guesses(snapshots, committed, uncommitted, checkout))
      if (guess === tree) return true;
    return false;
  };
  if (await rebuildsFrom(entries)) return true;
  // The audited clone may not have checked its submodules out.
  const submodules = await submodulesOf(snapshots.project, commit);
  const own = entries.filter(({ path }) => !submodules.some((folder) => isUnder(folder, path)));
  return own.length < entries.length && rebuildsFrom(own);
}

/** What the tree may have been, the cheapest first. A guess is safe, since only the right one has the recorded id. */
async function* guesses(
  snapshots: Snapshots,
  entries: Entry[],
  uncommitted: string,
  checkout: () => Promise<Tree>,
): AsyncGenerator<Tree> {
  const committed = await snapshots.withEntries(undefined, entries);
  const rebuilt = await applyPatch(snapshots, committed, uncommitted, { folder: "" });
  if ("tree" in rebuilt) yield rebuilt.tree;
  yield await checkout();
  if ("conflict" in rebuilt) return;

  // Filtered files come from this clone: as they are checked out, or else as its LFS store has them.
  const changes = await filteredChanges(snapshots, rebuilt.tree, await checkout());
  // One that only today's checkout has was either uncommitted then, or came later.
  const inBoth = changes.filter(({ before, after }) => exists(before) && exists(after));
  const checkedOut = [changes, inBoth].map((some) => some.map(({ after }) => after));
  for (const files of checkedOut) yield await snapshots.withEntries(rebuilt.tree, files);
  const present = new Set(await snapshots.paths(rebuilt.tree));
  const stored = (await withLfsContent(snapshots, entries)).filter(
    ({ path, blob }, at) => present.has(path) && blob !== entries[at]?.blob,
  );
  if (stored.length === 0) return;
  for (const files of [[], ...checkedOut])
    yield await snapshots.withEntries(rebuilt.tree, [...files, ...stored]);
}

async function filteredChanges(snapshots: Snapshots, from: Tree, to: Tree): Promise<Change[]> {
  const changes = await snapshots.changes(from, to);
  const filters = await filtersOf(
    snapshots.project,
    changes.map(({ path }) => path),
  );
  return changes.filter(({ path }) => filters.has(path));
}
