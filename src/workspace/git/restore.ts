import type { Snapshot } from "../../records/audit.ts";
import { type Change, exists, type Snapshots, type Tree } from "../snapshots.ts";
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
  const filtered = (await filteredChanges(snapshots, committed, tree)).map(({ before }) => before);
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
  const committed = await snapshots.withEntries(undefined, entries);
  const rebuilt = await applyPatch(snapshots, committed, uncommitted, { folder: "" });
  if ("tree" in rebuilt && rebuilt.tree === tree) return true;
  const checkout = await snapshots.take();
  if (checkout === tree || "conflict" in rebuilt) return checkout === tree;

  // Filtered files come from this clone: as they are checked out, or else as its LFS store has them.
  const checkedOut = (await filteredChanges(snapshots, rebuilt.tree, checkout)).map(({ after }) => after);
  if ((await snapshots.withEntries(rebuilt.tree, checkedOut)) === tree) return true;
  const stored = (await withLfsContent(snapshots, entries)).filter(
    ({ blob }, at) => blob !== entries[at]?.blob,
  );
  return (await snapshots.withEntries(rebuilt.tree, stored)) === tree;
}

async function filteredChanges(snapshots: Snapshots, from: Tree, to: Tree): Promise<Change[]> {
  const changes = await snapshots.changes(from, to);
  const filters = await filtersOf(
    snapshots.project,
    changes.map(({ path }) => path),
  );
  return changes.filter(({ path }) => filters.has(path));
}
