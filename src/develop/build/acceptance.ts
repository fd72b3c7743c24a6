import { groupBy, unique } from "../../records/collections.ts";
import { blocks, bullets, code, prose, table } from "../../records/markdown.ts";
import { deliver } from "../delivery/deliver.ts";
import type { Criterion } from "../documents/plan.ts";
import type { Job } from "../job.ts";
import { part } from "../orders.ts";
import { merged, showFindings } from "../review/findings.ts";
import { type Action, resultsLoop } from "../review/results-loop.ts";
import { type Coverage, coverCriteria, criteriaOf } from "./coverage.ts";
import { buildFixes, type Fix, fixForFailures, isFix } from "./fixes.ts";
import { reviewIntegration } from "./integrate.ts";
import { showReceipts } from "./receipts.ts";
import {
  failuresIn,
  type Outcome,
  rerun,
  type SuiteRun,
  showRun,
  suitesAtHead,
  unmetReceipts,
} from "./suite.ts";

interface Verdict {
  criterion: Criterion;
  result: "passed" | "failed" | "not run" | "no test";
  /** Its tests, or why it has none. */
  shown: string;
  failures: Outcome[];
}

/** The Test step: acceptance tests, and then the phase's delivery. Any change to the code runs them again. */
export async function acceptAndDeliver(job: Job): Promise<void> {
  const { phase } = job;
  let coverage = await coverCriteria(job);
  const fixing = (does: string, fixes: Fix[]): Action => ({
    does,
    async take(comment, round) {
      const open = await buildFixes(job, "test", round, fixes, comment);
      coverage = { ...coverage, findings: merged([...coverage.findings, ...open]) };
      if (fixes.some(({ pipeline }) => pipeline === "full")) await reviewIntegration(job);
    },
  });

  while (!phase.delivery) {
    phase.ticked = [];
    const { verdicts, summary } = await resultsLoop(job, {
      source: "test",
      question: "Do these tests cover the criteria, and do you accept the results?",
      async run() {
        const run = await suitesAtHead(job);
        const verdicts = criteriaOf(job).map((criterion) => judge(criterion, coverage, run));
        const fixes = fixesFor(job, verdicts, run);
        const lost = unmetReceipts(job, run);
        const isAllMet =
          fixes.length + lost.length + run.problems.length === 0 &&
          verdicts.every(({ result }) => result === "passed");
        const summary = blocks(showVerdicts(verdicts), showRun(run, phase.knownFailures), bullets(lost));
        const routes = fixes.map(({ title, pipeline }) => `${title} (${pipeline})`).join("; ");
        const mayEscalate = job.config.route === "full" && fixes.some(({ pipeline }) => pipeline === "quick");
        return {
          verdicts,
          summary,
          shown: blocks(
            summary,
            showReceipts(phase.built.filter(isFix)),
            part("Open findings", showFindings(coverage.findings)),
          ),
          accept: isAllMet
            ? { name: "approve", does: "tick the criteria, and go on" }
            : { name: "accept", does: "tick only those that passed, and go on regardless" },
          actions: {
            fix: fixes.length > 0 && fixing(`make fix tasks: ${routes}`, fixes),
            "fix-full":
              mayEscalate &&
              fixing(
                "the same, with the integration reviews after all of them",
                fixes.map((fix) => ({ ...fix, pipeline: "full" })),
              ),
            more: {
              does: "have the tests extended or corrected",
              asks: "What should they cover?",
              async take(wish: string) {
                coverage = await coverCriteria(job, coverage, wish);
              },
            },
            rerun: !isAllMet && rerun(job),
          },
        };
      },
    });
    phase.ticked = verdicts.filter(({ result }) => result === "passed").map(({ criterion }) => criterion.id);
    phase.delivery = await deliver(job, summary);
  }
}

/** Only the run decides. Nothing that a model says, or writes in the plan, can tick a criterion. */
function judge(criterion: Criterion, { mappings }: Coverage, { outcomes }: SuiteRun): Verdict {
  const { tests = [], note = "" } = mappings.find((mapping) => mapping.criterion === criterion.id) ?? {};
  if (tests.length === 0) return { criterion, result: "no test", shown: prose(note), failures: [] };
  const own = tests.map((test) => outcomes.find(({ id }) => id === test));
  const failures = own.flatMap((outcome) => (outcome?.status === "failed" ? outcome : []));
  const result = failures.length
    ? "failed"
    : own.every((outcome) => outcome?.status === "passed")
      ? "passed"
      : "not run";
  return { criterion, result, shown: tests.map(code).join(", "), failures };
}

const showVerdicts = (verdicts: Verdict[]): string =>
  table(
    ["Criterion", "Result", "Tests"],
    verdicts.map(({ criterion: { id, words }, result, shown }) => [`${id}: ${prose(words)}`, result, shown]),
  );

/** A failure within one task's criteria takes the short way back. Any other may span tasks, and is reviewed so. */
function fixesFor(job: Job, verdicts: Verdict[], run: SuiteRun): Fix[] {
  const ownerOf = (failure: Outcome): string | undefined => {
    const owners = unique(
      verdicts.filter(({ failures }) => failures.includes(failure)).map(({ criterion }) => criterion.task),
    );
    return owners.length === 1 ? owners[0] : undefined;
  };
  return [...groupBy(failuresIn(run, job.phase.knownFailures), ownerOf)].map(([owner, failures]) => ({
    ...fixForFailures(owner ? `Meet the expectations of ${owner}` : "Meet the acceptance criteria", failures),
    pipeline: owner ? "quick" : job.config.route,
  }));
}
