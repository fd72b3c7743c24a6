import { unique } from "../records/collections.ts";
import type { Trial } from "../records/receipt.ts";
import { listSome } from "../records/text.ts";
import { installHint, type TestResult, type TestRun } from "../runners/execute.ts";
import type { SuiteMap } from "../runners/suites.ts";
import { isUnder } from "../workspace/files.ts";
import { ServiceDown } from "../workspace/sandbox/endpoints.ts";
import { exists } from "../workspace/snapshots.ts";
import type { Claim } from "./claim.ts";
import { addedLines, type Edit, editsOf } from "./edits.ts";
import { readsSource, withComments } from "./inspection.ts";
import type { Bench, Lab, Selection } from "./lab.ts";
import { newNamesOf } from "./new-symbols.ts";
import { Proceedings, Ruling } from "./proceedings.ts";
import { blockage, describeFailure, judgeRed, type RedContext } from "./red.ts";
import { repeat } from "./repeats.ts";
import { breachOfRoles } from "./rules.ts";
import { selectFiles } from "./selection.ts";
import { sidedChanges, sideOf } from "./sides.ts";
import { tampering } from "./tampering.ts";
import { failedIn, firstNotPassed, newIn, passedIn, type Witnesses } from "./witnesses.ts";

/** Runs a claim red and green. The suite is not its business: see `suite-check.ts`. */
export async function tryClaim(lab: Lab, claim: Claim): Promise<Trial> {
  const { snapshots, base, settings, confined } = lab;
  const test = await editsOf(snapshots, await sidedChanges(snapshots, settings.runners, base, claim.red));
  const fix = claim.green
    ? await editsOf(snapshots, await sidedChanges(snapshots, settings.runners, claim.red, claim.green))
    : undefined;
  return lab.withBench(async (bench) => {
    const court = new Proceedings(lab, bench, claim);
    try {
      const breach =
        (claim.isRange ? undefined : breachOfRoles(test, fix, confined.supplies)) ??
        (await tampering(fix ?? [], claim));
      if (breach) throw new Ruling("rejected", breach);
      // A range may also change the tests of a neighbouring package, which are not this project's claim.
      const own = test.filter(({ path }) => !claim.isRange || isUnder(snapshots.project.prefix, path));
      await hear(court, bench, own, fix ?? []);
      return claim.green
        ? court.close("red-then-green", "The test is red without the fix and green with it, every time.")
        : court.close("reproduced", "The test is red every time. No fix was given.");
    } catch (error) {
      if (error instanceof Ruling) return court.close(error.outcome, error.message, error.flaky);
      if (error instanceof ServiceDown) return court.close("not-run", error.message);
      throw error;
    }
  });
}

async function hear(court: Proceedings, bench: Bench, test: Edit[], fix: Edit[]): Promise<void> {
  const { lab, claim } = court;
  const { snapshots } = lab;
  const suites = await bench.suitesAt(claim.red);
  const selections = selectTests(suites, test, fix);
  const productFiles = claim.green
    ? fix.map(({ path }) => path)
    : suites.files.paths.filter((path) => sideOf(snapshots.project, path) === "product");
  await court.open(selections);

  const before = await court.runBefore(test);
  // A hang is timed against the green run, so that one goes first.
  const early = claim.symptom === "hang" && claim.green ? await court.run("green", claim.green) : undefined;
  const context: RedContext = {
    symptom: claim.symptom,
    newNames: await newNamesOf(snapshots, lab.base, test, fix),
    withheld: lab.confined.supplies.withheld,
    testText: test.flatMap(addedLines).join("\n"),
    isProduct: (path) => sideOf(snapshots.project, path) === "product",
  };
  const red = await court.firstRed(before);
  const green = early ?? (claim.green ? await court.run("green", claim.green) : undefined);
  await requireDependencies(bench, claim, selections, green ?? red);
  const witnesses = findWitnesses(court, context, { before, red, green });
  court.witnessedBy(witnesses, before, red, green);
  if (green) requireGreen(court, context, witnesses, before, green);
  else court.requireNoneDropped(before, red);

  await repeat(court, witnesses);
  const reading = readsSource(test, productFiles);
  if (reading)
    throw new Ruling(
      "inspected",
      `The test reads the source (\`${reading}\`). Call the code and assert on what it does.`,
    );
  if (claim.green) await probeWithComments(court, witnesses, fix, claim.green);
}

function selectTests(suites: SuiteMap, test: Edit[], fix: Edit[]): Selection[] {
  const changed = test.filter(({ tests, after }) => tests && exists(after)).map(({ path }) => path);
  const selections = selectFiles(
    suites,
    changed,
    fix.map(({ path }) => path),
  );
  if (selections.length > 0 || changed.length === 0) return selections;
  throw new Ruling(
    "not-run",
    `No known runner runs ${listSome(changed)}. Set testCommand in proofbook.json to a command that writes JUnit XML or TAP.`,
  );
}

async function requireDependencies(
  bench: Bench,
  claim: Claim,
  selections: Selection[],
  run: TestRun,
): Promise<void> {
  const unloaded = failedIn(run).filter(({ failure }) => failure?.kind === "load");
  if (unloaded.length === 0) return;
  const { files } = await bench.suitesAt(claim.green ?? claim.red);
  for (const { suite } of selections) {
    const pkg = files.packageAt(suite.dir);
    const lacking = unloaded.find(({ failure }) =>
      suite.runner.lacksDependency?.(failure?.message ?? "", pkg),
    );
    if (lacking)
      throw new Ruling(
        "not-run",
        `${describeFailure(lacking)} lacks a dependency. ${installHint(files, suite)}`,
      );
  }
}

interface FirstRuns {
  before: TestRun;
  red: TestRun;
  green?: TestRun;
}

/** Decides which failures without the fix are red. One that was there before the test patch shows nothing. */
function findWitnesses(
  court: Proceedings,
  context: RedContext,
  { before, red, green }: FirstRuns,
): Witnesses {
  const { claim } = court;
  const added = newIn(green ?? red, before).filter(({ name, status }) => name !== "" && status !== "skipped");
  if (red.timedOut) {
    if (claim.symptom === "hang" && !before.timedOut)
      return { signs: [], tests: added.length || !green ? added : passedIn(green) };
    throw new Ruling(
      "rejected",
      "Without the fix the tests ran past their deadline. If the bug is a hang, declare that symptom; if they are slow, raise --timeout.",
      true,
    );
  }
  const judged = court
    .freshFailures(before, red)
    .map((result) => ({ result, redness: judgeRed(result, context) }));
  const having = (is: string): TestResult[] =>
    judged.filter(({ redness }) => redness.is === is).map(({ result }) => result);
  const reasonOf = (is: string): string | undefined =>
    judged.flatMap(({ redness }) => (redness.is === is && "reason" in redness ? [redness.reason] : []))[0];

  let signs = having("red");
  if (signs.length === 0 && claim.isRange && added.length > 0) {
    signs = having("missing");
    court.isFeature = signs.length > 0;
  }
  if (signs.length > 0) {
    // Where a whole file failed, the tests that it would have run stand for it.
    const tests = signs.flatMap((sign) => (sign.name !== "" ? [sign] : green ? added : [sign]));
    return { signs, tests: unique(tests) };
  }
  const blocked = reasonOf("blocked");
  // A fix that only swallows the error of a missing service has fixed nothing that was shown.
  if (blocked)
    throw new Ruling(green && !firstNotPassed(having("blocked"), green) ? "rejected" : "not-run", blocked);
  if (court.freshFailures(before, green ?? red).length === 0)
    court.unshown = added.length ? "new-tests-pass" : "no-new-test";
  throw new Ruling(
    "rejected",
    reasonOf("missing") ?? reasonOf("not-red") ?? court.whyNothingFailed(before, red, context),
  );
}

function requireGreen(
  court: Proceedings,
  context: RedContext,
  witnesses: Witnesses,
  before: TestRun,
  green: TestRun,
): void {
  if (green.timedOut) throw new Ruling("rejected", "With the fix the tests ran past their deadline.", true);
  if (witnesses.tests.length === 0) throw new Ruling("rejected", "With the fix no new test ran and passed.");
  const fresh = court.freshFailures(before, green).filter((result) => !blockage(result, context));
  // A test that passed before is the suite's to judge, which tells a broken one from a flaky one.
  const known = new Set(passedIn(before).map(({ id }) => id));
  const problem = firstNotPassed([...witnesses.tests, ...fresh.filter(({ id }) => !known.has(id))], green);
  if (problem) {
    const blocked = green.results.map((result) => blockage(result, context)).find(Boolean);
    throw new Ruling(blocked ? "not-run" : "rejected", blocked ?? `With the fix, ${problem}.`);
  }
}

async function probeWithComments(
  court: Proceedings,
  witnesses: Witnesses,
  fix: Edit[],
  green: string,
): Promise<void> {
  const { snapshots } = court.lab;
  const advice = "so it looks at source text or files. Call the code and assert on what it does.";
  const greenProbe = await court.run(
    "green-with-comments",
    await withComments(snapshots, green, fix, "green"),
  );
  const ids = new Set(witnesses.tests.map(({ id }) => id));
  // A probe that can't build decides nothing.
  if (failedIn(greenProbe).some(({ id, failure }) => ids.has(id) && failure?.kind !== "load")) {
    throw new Ruling("inspected", `The test fails when the removed lines come back as comments, ${advice}`);
  }
  if (court.claim.symptom === "intermittent") return;
  const redProbe = await court.run(
    "red-with-comments",
    await withComments(snapshots, court.claim.red, fix, "red"),
  );
  const passed = new Set(passedIn(redProbe).map(({ id }) => id));
  if (witnesses.signs.length ? witnesses.signs.every(({ id }) => passed.has(id)) : !redProbe.timedOut) {
    throw new Ruling("inspected", `The test passes when the fix's lines are only comments, ${advice}`);
  }
}
