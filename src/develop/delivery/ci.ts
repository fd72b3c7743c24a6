import { z } from "zod";
import { blocks, bullets, code, fence, prose } from "../../records/markdown.ts";
import { buildFixes } from "../build/fixes.ts";
import { commitToDeliver } from "../folder/branches.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { resultsLoop } from "../review/results-loop.ts";
import { deliveryBranch, privacyWarning } from "./deliver.ts";
import { CiRun, ciRunsOf, findForge, outside, push } from "./forge.ts";

/** Pushes, if the user agrees, and puts what CI says to them. `afterFix` runs before each further push. */
export async function checkCi(job: Job, afterFix: () => Promise<void>): Promise<void> {
  const { remote, hasGh, hasCi } = await findForge(job, "ci");
  if (!remote || !hasGh || !hasCi) return;
  const branch = deliveryBranch(job);
  const { choice } = await gate(job, {
    place: "push for CI",
    question: "Push the branch, to see what CI says?",
    shown: blocks(
      `The project has workflows. This would push ${code(branch)} to ${code(remote)}.`,
      privacyWarning(job),
    ),
    choices: { push: { does: "push, and wait for CI" }, skip: { does: "go on without CI" } },
    also: ["stop"],
  });
  if (choice === "skip") return;

  let pushes = 0;
  await resultsLoop(job, {
    source: "ci",
    question: "CI has not passed. What now?",
    async run() {
      const pushed = await outside(job, "Pushing the branch", pushes, z.string(), async () => {
        const commit = await commitToDeliver(job);
        await push(job, remote, commit, branch);
        return commit;
      });
      if ("problem" in pushed) pushes++;
      const looked =
        "problem" in pushed
          ? pushed
          : await outside(job, "Waiting for CI", job.phase.round("ci"), z.array(CiRun), () =>
              ciRunsOf(job, remote, branch, pushed.value),
            );
      const runs = "value" in looked ? looked.value : [];
      const failed = runs.filter(({ state }) => state === "failed");
      const fixes = failed.map(({ name, log }) => ({
        title: `Make the check ${prose(name)} pass`,
        description: blocks("It fails in CI, which printed:", fence(log)),
      }));
      return {
        shown: "problem" in looked ? prose(looked.problem) : showRuns(runs),
        passUnasked: runs.length > 0 && runs.every(({ state }) => state === "passed"),
        accept: { name: "accept", does: "go on regardless" },
        actions: {
          check: { does: "look again", take: async () => {} },
          fix: fixes.length > 0 && {
            does: "make a fix task for each failed check, and push again once they are integrated",
            take: (comment, round) => buildFixes(job, "ci", round, fixes, comment).then(afterFix),
          },
        },
      };
    },
  });
}

function showRuns(runs: CiRun[]): string {
  if (runs.length === 0)
    return "No workflow has started for this commit. Some start only for a pull request.";
  return blocks(
    bullets(runs.map(({ name, state, url }) => `${prose(name)}: ${state} (${prose(url)})`)),
    ...runs.map(({ log }) => log && fence(log.slice(-1500))),
  );
}
