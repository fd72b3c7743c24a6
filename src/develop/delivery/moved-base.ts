import { z } from "zod";
import { Snapshot } from "../../records/audit.ts";
import { blocks, code, fence } from "../../records/markdown.ts";
import { importCommit, resolveCommit } from "../../workspace/git/commits.ts";
import { Git } from "../../workspace/git/git.ts";
import { hasMergedNewerBase } from "../folder/branches.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { carry, keep } from "../trees.ts";

const Move = z.object({
  base: Snapshot,
  log: z.string(),
  /** The run's branch has merged it once, so code on the older base would undo it. */
  wasMerged: z.boolean(),
  merged: z.union([z.object({ tree: z.string() }), z.object({ conflict: z.string() })]),
});
type Move = z.infer<typeof Move>;

/** Offers to take in what the base branch has gained. True if the code has changed. */
export async function offerUpdate(job: Job, occasion: unknown): Promise<boolean> {
  const { move } = await job.engine.step({
    key: job.key("base", "", [occasion, job.phase.head]),
    title: "Looking at the base branch",
    schema: z.object({ move: Move.optional() }),
    work: async () => ({ move: await findMove(job) }),
  });
  if (!move) return false;
  const { base, log, merged, wasMerged } = move;
  const { choice } = await gate(job, {
    place: "moved base",
    about: base,
    question: `${job.run.base_branch} has moved since this run began. Take in its changes?`,
    shown: blocks(
      fence(log),
      "conflict" in merged && `They conflict with this phase's: ${code(merged.conflict)}`,
    ),
    choices: {
      update: "tree" in merged && { does: "merge them, and run every test again" },
      keep: !(wasMerged && "tree" in merged) && { does: "stay on the older base, and merge later yourself" },
    },
    also: ["stop"],
  });
  if (choice === "keep" || "conflict" in merged) return false;
  job.phase.commit(merged.tree, `Merge ${job.run.base_branch}`, base);
  return true;
}

async function findMove(job: Job): Promise<Move | undefined> {
  const { snapshots, run, phase } = job;
  const { start, head } = phase;
  const commit = run.base_branch && (await resolveCommit(snapshots.project, `refs/heads/${run.base_branch}`));
  if (!commit || commit === head.base.commit) return undefined;
  const base = { commit, tree: await importCommit(snapshots, commit) };
  // Earlier phases go first and apart, because the base may have gained just those.
  const middle = head.base === start.base ? start.tree : head.tree;
  const earlier = await carry(snapshots, head.base.tree, middle, base.tree);
  const merged = "tree" in earlier ? await carry(snapshots, middle, head.tree, earlier.tree) : earlier;
  // Nothing that could change a test's result is new.
  if ("tree" in merged && merged.tree === head.tree) return undefined;
  await keep(job, base.tree, base);
  if ("tree" in merged) await keep(job, merged.tree, base);

  const git = Git.inFolder(snapshots.project.root);
  const range = head.base.commit ? `${head.base.commit}..${commit}` : commit;
  return {
    base,
    merged,
    wasMerged: hasMergedNewerBase(job),
    log: await git.text(["log", "--no-show-signature", "--format=%h %s", "-20", range]),
  };
}
