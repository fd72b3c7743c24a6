import { z } from "zod";
import type { Lab } from "../../proof/lab.ts";
import { SuiteChecker } from "../../proof/suite-check.ts";
import { unique } from "../../records/collections.ts";
import { blocks, bullets, code, prose } from "../../records/markdown.ts";
import { clip, count, oneLine } from "../../records/text.ts";
import type { TestRun } from "../../runners/execute.ts";
import { suiteId } from "../../runners/suites.ts";
import { toRepositoryPath } from "../../workspace/project.ts";
import { ServiceDown } from "../../workspace/sandbox/endpoints.ts";
import type { Job } from "../job.ts";
import type { Action } from "../review/results-loop.ts";

const Outcome = z.object({
  id: z.string(),
  file: z.string(),
  /** Empty where the file failed as a whole. */
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** Every suite of the project, run once. */
export const SuiteRun = z.object({
  outcomes: z.array(Outcome),
  /** Why a suite could not run. */
  problems: z.array(z.string()),
  /** How to write and run a test with the runners that were found. */
  advice: z.array(z.string()),
});
export type SuiteRun = z.infer<typeof SuiteRun>;

const FAILURES_SHOWN = 30;

export const outcomesOf = ({ results }: TestRun): Outcome[] =>
  results.map(({ id, file, name, status, failure }) => ({
    id,
    file,
    name,
    status,
    message: failure && clip(oneLine(failure.message), 400),
  }));

export async function runSuites(lab: Lab): Promise<SuiteRun> {
  const checker = new SuiteChecker(lab);
  // Every suite of the project could notice a change at its top.
  const suites = await checker.suitesAffectedBy([toRepositoryPath(lab.snapshots.project, "any")]);
  const all: SuiteRun = {
    outcomes: [],
    problems: [],
    advice: unique(suites.map(({ runner }) => runner.advice)),
  };
  for (const suite of suites) {
    const run = await checker.baseline(suite).catch((error) => {
      if (error instanceof ServiceDown) return { problem: error.message };
      throw error;
    });
    if ("problem" in run) all.problems.push(run.problem);
    else if (run.timedOut)
      all.problems.push(`${suiteId(suite)} ran past its deadline. Raise suiteTimeoutSeconds.`);
    else all.outcomes = all.outcomes.concat(outcomesOf(run));
  }
  return all;
}

/** Runs the suites on the phase's code as it now is, unless that has been done. */
export function suitesAtHead(job: Job): Promise<SuiteRun> {
  const { tree } = job.phase.head;
  return job.engine.step({
    key: job.key("suites", "", [tree, job.phase.round("rerun")]),
    title: "Running the suite",
    schema: SuiteRun,
    runsTests: true,
    work: async () => runSuites(await job.workshop.labAt(tree)),
    summarise: tally,
  });
}

export const rerun = (job: Job): Action => ({
  does: "run the tests again",
  take: async () => job.phase.nextRound("rerun"),
});

export const failuresIn = ({ outcomes }: SuiteRun, known: string[] = []): Outcome[] =>
  outcomes.filter(({ id, status }) => status === "failed" && !known.includes(id));

/** Says of each of these tests that did not run and pass what became of it. */
export function unmet(tests: { file: string; name: string }[], outcomes: Outcome[]): string[] {
  return tests.flatMap(({ file, name }) => {
    const own = outcomes.filter((other) => other.file === file && (name === "" || other.name === name));
    const inFile = own.length ? own : outcomes.filter((other) => other.file === file && other.name === "");
    const bad = inFile.find(({ status }) => status === "failed" || (name !== "" && status === "skipped"));
    if (bad) return `${bad.id}: ${bad.message ?? bad.status}`;
    return inFile.length ? [] : `${file} > ${name}: did not run`;
  });
}

export function tally(run: SuiteRun): string {
  const passed = run.outcomes.filter(({ status }) => status === "passed").length;
  return `The suite: ${count(passed, "test")} passed, ${failuresIn(run).length} failed.`;
}

export const showFailures = (failures: Outcome[]): string =>
  bullets([
    ...failures.slice(0, FAILURES_SHOWN).map(({ id, message = "" }) => `${code(id)}: ${prose(message)}`),
    failures.length > FAILURES_SHOWN && `and ${failures.length - FAILURES_SHOWN} more`,
  ]);

export const showRun = (run: SuiteRun, known: string[] = []): string =>
  blocks(
    `${tally(run)}${known.length ? " Those that failed before this phase are not listed." : ""}`,
    showFailures(failuresIn(run, known)),
    bullets(run.problems.map((problem) => `Not run: ${prose(problem)}`)),
  );

/** The tests that finished tasks rest on, and that this run skipped or never reached. Failures are listed anyway. */
export function unmetReceipts({ phase: { built } }: Job, run: SuiteRun): string[] {
  const dropped = built.flatMap(({ proof }) => proof.dropped);
  const listed = [...dropped, ...failuresIn(run).map(({ id }) => id)];
  const tests = built.flatMap(({ proof }) => proof.trial?.tests ?? []);
  return unmet(
    tests.filter(({ file, name }) => !listed.includes(`${file} > ${name}`)),
    run.outcomes,
  ).map(prose);
}
