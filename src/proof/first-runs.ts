import { unique } from "../records/collections.ts";
import { listSome } from "../records/text.ts";
import type { TestResult, TestRun } from "../runners/execute.ts";
import { blockage } from "./blockage.ts";
import { type Proceedings, Ruling } from "./proceedings.ts";
import { judgeRed, type RedContext, usesNewName } from "./red.ts";
import {
  failedIn,
  firstNotPassed,
  freshFailures,
  idsOf,
  newIn,
  passedIn,
  type Witnesses,
} from "./witnesses.ts";

/** The selected files on the base, with the test patch, and with the fix too. */
export interface FirstRuns {
  before: TestRun;
  red: TestRun;
  green?: TestRun;
}

const GREEN_TIMED_OUT = "With the fix the tests ran past their deadline.";

/** A test that a range renames, and that fails as it did, was failing before. */
export function withRenamedFailures(before: TestRun, green: TestRun): TestRun {
  const gone = new Set(newIn(before, green).map(({ failure }) => failure?.message));
  const renamed = newIn(green, before).filter(({ failure }) => failure && gone.has(failure.message));
  return { ...before, results: [...before.results, ...renamed] };
}

/** Decides which failures without the fix are red. One that was there before the test patch shows nothing. */
export function findWitnesses(court: Proceedings, context: RedContext, runs: FirstRuns): Witnesses {
  const { before, red, green } = runs;
  if (red.timedOut) return witnessesOfHang(court, context, runs);
  if (green?.timedOut) throw new Ruling("rejected", GREEN_TIMED_OUT, true);
  const added = newIn(green ?? red, before).filter(({ name, status }) => name !== "" && status !== "skipped");
  const judged = freshFailures(before, red).map((result) => ({ result, redness: judgeRed(result, context) }));
  const having = (is: string): TestResult[] =>
    judged.filter(({ redness }) => redness.is === is).map(({ result }) => result);
  const reasonOf = (is: string): string | undefined =>
    judged.flatMap(({ redness }) => (redness.is === is && "reason" in redness ? [redness.reason] : []))[0];

  if (having("red").length > 0) return witnessesOf(having("red"), runs);
  if (having("missing").length > 0 && court.claim.isRange && added.length > 0) {
    court.isFeature = true;
    return witnessesOf(having("missing"), runs);
  }
  const blocked = reasonOf("blocked");
  // A fix that only swallows the error of a missing service has fixed nothing that was shown.
  if (blocked)
    throw new Ruling(green && !firstNotPassed(having("blocked"), green) ? "rejected" : "not-run", blocked);
  // A range that renames a function leaves its tests missing the new name.
  const changed = court.claim.isRange ? having("not-red") : judged;
  if (changed.length === 0 && freshFailures(before, green ?? red).length === 0)
    court.unshown = added.length ? "new-tests-pass" : "no-new-test";
  throw new Ruling(
    "rejected",
    reasonOf("missing") ?? reasonOf("not-red") ?? court.whyNothingFailed(before, red, context),
  );
}

function witnessesOfHang(court: Proceedings, { newNames }: RedContext, runs: FirstRuns): Witnesses {
  const { before, green } = runs;
  if (before.timedOut)
    throw new Ruling(
      "rejected",
      "These tests ran past their deadline before the test patch too. Put your test in a file of its own.",
      true,
    );
  if (court.claim.symptom !== "hang")
    throw new Ruling(
      "rejected",
      "Without the fix the tests ran past their deadline. If the bug is a hang, declare that symptom; if they are slow, raise --timeout.",
      true,
    );
  const [needed] = newNames.used;
  if (needed && !court.claim.isRange) throw new Ruling("rejected", usesNewName(needed));
  court.isFeature = needed !== undefined;
  // A test that never ends is never named.
  const wholeFiles = court.selectedFiles.map((file) => ({
    id: file,
    file,
    name: "",
    status: "failed" as const,
  }));
  return { signs: [], tests: green ? standIns({ ...runs, green }, true) : wholeFiles, bystanders: [] };
}

function witnessesOf(failures: TestResult[], runs: FirstRuns): Witnesses {
  const { before, red, green } = runs;
  const fresh = new Set(newIn(red, before));
  const passing = idsOf(passedIn(green ?? before));
  const isBystander = (sign: TestResult): boolean => !fresh.has(sign) && passing.has(sign.id);
  const bystanders = failures.some((sign) => fresh.has(sign)) ? failures.filter(isBystander) : [];
  const signs = failures.filter((sign) => !bystanders.includes(sign));
  const tests = signs.flatMap((sign) => {
    if (sign.name !== "" || !green) return [sign];
    return standIns({ ...runs, green }, sign.failure?.kind === "crash" || sign.failure?.kind === "timeout");
  });
  return { signs, tests: unique(tests), bystanders };
}

/**
 * Where a whole file failed, the new tests that it would have run stand for it, or with none the old ones.
 * If it was cut short, the culprit may be a test that skips itself once fixed.
 */
function standIns({ before, red, green }: Required<FirstRuns>, wasCutShort: boolean): TestResult[] {
  const alwaysSkipped = idsOf(red.results.filter(({ status }) => status === "skipped"));
  const added = newIn(green, before).filter(
    ({ id, name, status }) =>
      name !== "" && (status !== "skipped" || (wasCutShort && !alwaysSkipped.has(id))),
  );
  return added.length > 0 ? added : passedIn(green);
}

export function requireGreen(
  context: RedContext,
  witnesses: Witnesses,
  before: TestRun,
  green: TestRun,
): void {
  if (green.timedOut) throw new Ruling("rejected", GREEN_TIMED_OUT, true);
  if (witnesses.tests.length === 0) throw new Ruling("rejected", "With the fix no new test ran and passed.");
  const fresh = freshFailures(before, green).filter((result) => !blockage(result, context));
  // A test that passed before is the suite's to judge, which tells a broken one from a flaky one.
  const known = idsOf(passedIn(before));
  const problem = firstNotPassed([...witnesses.tests, ...fresh.filter(({ id }) => !known.has(id))], green);
  if (!problem) return;
  const own = new Set(witnesses.tests.flatMap(({ id, file }) => [id, file]));
  const blocked = failedIn(green)
    .filter(({ id }) => own.has(id))
    .map((result) => blockage(result, context))
    .find(Boolean);
  throw new Ruling(blocked ? "not-run" : "rejected", blocked ?? `With the fix, ${problem}.`);
}

/** With no fix there is no suite run, which would otherwise notice. `deleted` are files that held tests. */
export function requireNoneDropped({ before, red }: FirstRuns, deleted: string[]): void {
  const wasCutShort = red.timedOut || failedIn(red).some(({ failure }) => failure?.kind === "crash");
  const ran = idsOf(red.results.filter(({ status }) => status !== "skipped"));
  const lost = wasCutShort ? [] : passedIn(before).filter(({ id }) => !ran.has(id));
  const dropped = [...deleted, ...lost.map(({ id }) => id)];
  if (dropped.length > 0)
    throw new Ruling("rejected", `The test patch removes ${listSome(dropped)}. Keep the existing tests.`);
}
