import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { Snapshot } from "../records/audit.ts";
import { cannotRun } from "../records/failure.ts";
import { decodeText } from "../records/text.ts";
import { importCommit, resolveCommit } from "../workspace/git/commits.ts";
import { applyPatch } from "../workspace/git/patches.ts";
import { toProjectPath } from "../workspace/project.ts";
import { exists, type Snapshots, type Tree } from "../workspace/snapshots.ts";
import type { Job, Workshop } from "./job.ts";

/** How to make a tree again. The snapshots are a cache, and a run may outlive them. */
const Recipe = z.object({ tree: z.string(), base: Snapshot, patch: z.string() });
const recipesOf = ({ store }: Workshop) => store.log("trees", Recipe);

const LARGEST_SHOWN = 500_000;

/** Every tree that a step returns goes through here. */
export async function keep(job: Job, tree: Tree, base = job.phase.head.base): Promise<Tree> {
  recipesOf(job.workshop).append({ tree, base, patch: await job.snapshots.diff(base.tree, tree, "") });
  return tree;
}

export async function restoreTrees(workshop: Workshop): Promise<void> {
  const { snapshots, run } = workshop;
  for (const { tree, base, patch } of [
    { ...run.base, base: run.base, patch: "" },
    ...recipesOf(workshop).all(),
  ]) {
    if (await snapshots.has(tree)) continue;
    if (base.commit && !(await resolveCommit(snapshots.project, base.commit)))
      throw cannotRun(
        `The run ${run.id} was built on commit ${base.commit}, which is gone. Fetch it and try again.`,
      );
    await applyPatch(snapshots, await treeOf(snapshots, base.commit), patch, { folder: "" });
  }
}

/** A repository with no commit yet has no files. */
export const treeOf = (snapshots: Snapshots, commit: string | null): Promise<Tree> =>
  commit ? importCommit(snapshots, commit) : snapshots.withEntries(undefined, []);

/** Makes on `onto` the change that led from one tree to another. */
export async function carry(
  snapshots: Snapshots,
  from: Tree,
  to: Tree,
  onto: Tree,
): ReturnType<typeof applyPatch> {
  if (from === onto) return { tree: to };
  // Git won't create a file that is there already, even with the same content.
  const differing = new Set((await snapshots.changes(onto, to)).map(({ path }) => path));
  const made = (await snapshots.changes(from, to)).filter(({ path }) => !differing.has(path));
  const rest = await snapshots.diff(
    await snapshots.withEntries(
      from,
      made.map(({ after }) => after),
    ),
    to,
    "",
  );
  return applyPatch(snapshots, onto, rest, { folder: "", merge: true });
}

const Difference = z.object({
  patch: z.string(),
  /** Each changed file as it now is, or as it was before it was deleted; empty unless it is text. */
  texts: z.record(z.string(), z.string()),
});
type Difference = z.infer<typeof Difference>;

export function differenceOf(job: Job, from: Tree, to: Tree): Promise<Difference> {
  const { snapshots } = job;
  return job.engine.step({
    key: job.key("difference", "", [from, to]),
    title: "Reading the changes",
    schema: Difference,
    async work() {
      const texts: Difference["texts"] = {};
      for (const { path, before, after } of await snapshots.changes(from, to)) {
        const bytes = await snapshots.read(exists(after) ? after : before);
        const isText = bytes.length <= LARGEST_SHOWN && isUtf8(bytes);
        texts[toProjectPath(snapshots.project, path)] = isText ? decodeText(bytes) : "";
      }
      return { patch: await snapshots.diff(from, to), texts };
    },
  });
}
