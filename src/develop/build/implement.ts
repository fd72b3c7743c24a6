import { blocks, code } from "../../records/markdown.ts";
import { requireReviewSettings } from "../artifacts/configure.ts";
import { specificationsOf } from "../documents/plan.ts";
import type { Job } from "../job.ts";
import { part, quoted } from "../orders.ts";
import { subjectOf } from "../review/code.ts";
import { merged } from "../review/findings.ts";
import { outerLoop } from "../review/outer-loop.ts";
import { resultsLoop } from "../review/results-loop.ts";
import { batchPanel } from "../review/reviewers.ts";
import type { Subject } from "../review/round.ts";
import { buildBatch } from "./batch.ts";
import { background } from "./briefing.ts";
import { buildFixes, fixForFailures, fixForFindings } from "./fixes.ts";
import { showReceipts } from "./receipts.ts";
import { plannedTasks } from "./schedule.ts";
import { failuresIn, rerun, showRun, suitesAtHead } from "./suite.ts";

/** The Implement step: the baseline, the tasks, and the batch gate. */
export async function implement(job: Job): Promise<void> {
  const { phase } = job;
  await requireReviewSettings(job);
  await checkBaseline(job);
  await buildBatch(job, plannedTasks(job));
  await outerLoop(job, {
    source: "batch",
    question: "The tasks are built. Go on?",
    panel: batchPanel(job.config),
    reviewsUnasked: false,
    subject: () => phaseSubject(job, "the batch of tasks"),
    evidence: () =>
      blocks(
        showReceipts(phase.built),
        `The code is on ${code(job.branch("main"))}. Reviews and test output are in ${code(`${job.folder}/reviews/tasks`)}.`,
      ),
    inherited: merged(phase.built.flatMap(({ findings }) => findings)),
    fix: (findings, comment, round) => buildFixes(job, "batch", round, [fixForFindings(findings)], comment),
  });
}

async function checkBaseline(job: Job): Promise<void> {
  await resultsLoop(job, {
    source: "baseline",
    question: "The suite is not green, and no task has touched it yet. What now?",
    async run() {
      const run = await suitesAtHead(job);
      const failures = failuresIn(run);
      job.phase.advice = run.advice;
      job.phase.knownFailures = failures.map(({ id }) => id);
      return {
        shown: showRun(run),
        passUnasked: failures.length + run.problems.length === 0,
        accept: { name: "proceed", does: "go on; these tests will guard nothing" },
        actions: {
          fix: failures.length > 0 && {
            does: "fix them first, in a task that all others build on",
            take: (comment, round) =>
              buildFixes(job, "baseline", round, [fixForFailures("Make the suite pass", failures)], comment),
          },
          rerun: rerun(job),
        },
      };
    },
  });
}

/** All that the phase has changed. */
export function phaseSubject(job: Job, name: string): Promise<Subject> {
  const { origin, head, built } = job.phase;
  const specifications = specificationsOf(built.map(({ task }) => task));
  return subjectOf(job, {
    name,
    from: origin,
    to: head.tree,
    inputs: specifications,
    background: () => blocks(background(job), part("The tasks", quoted(specifications))),
  });
}
