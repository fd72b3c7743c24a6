import { blocks, bullets } from "../../records/markdown.ts";
import { checkCi } from "../delivery/ci.ts";
import type { Job } from "../job.ts";
import { outerLoop } from "../review/outer-loop.ts";
import { resultsLoop } from "../review/results-loop.ts";
import { INTEGRATION_PANEL } from "../review/reviewers.ts";
import { buildFixes, fixForFailures, fixForFindings, isFix } from "./fixes.ts";
import { phaseSubject } from "./implement.ts";
import { showReceipts } from "./receipts.ts";
import { failuresIn, rerun, showRun, suitesAtHead, tally, unmetReceipts } from "./suite.ts";

/** The Integrate step. Each task held on its own base; this asks whether they hold together. */
export async function integrate(job: Job): Promise<void> {
  await reviewIntegration(job);
  await checkCi(job, () => reviewIntegration(job));
}

export async function reviewIntegration(job: Job): Promise<void> {
  let suite = await checkMerged(job);
  await outerLoop(job, {
    source: "integration",
    question: "The tasks are merged and reviewed together. Go on?",
    panel: INTEGRATION_PANEL,
    reviewsUnasked: true,
    subject: () => phaseSubject(job, "the merged tasks"),
    evidence: () => blocks(suite, showReceipts(job.phase.built.filter(isFix))),
    inherited: [],
    async fix(findings, comment, round) {
      const open = await buildFixes(job, "integration", round, [fixForFindings(findings)], comment);
      suite = await checkMerged(job);
      return open;
    },
  });
}

/** Returns the suite's tally. */
async function checkMerged(job: Job): Promise<string> {
  const { knownFailures } = job.phase;
  const results = await resultsLoop(job, {
    source: "merge",
    question: "Some tests don't pass, or don't run, once the tasks are merged. What now?",
    async run() {
      const run = await suitesAtHead(job);
      const [failures, lost] = [failuresIn(run, knownFailures), unmetReceipts(job, run)];
      return {
        tally: tally(run),
        shown: blocks(showRun(run, knownFailures), bullets(lost)),
        passUnasked: failures.length + lost.length + run.problems.length === 0,
        accept: { name: "accept", does: "go on regardless" },
        actions: {
          fix: failures.length > 0 && {
            does: "make a fix task of the failures",
            take: (comment: string, round: number) =>
              buildFixes(
                job,
                "merge",
                round,
                [fixForFailures("Make the merged tasks pass", failures)],
                comment,
              ),
          },
          rerun: rerun(job),
        },
      };
    },
  });
  return results.tally;
}
