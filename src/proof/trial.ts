import type { Trial } from "../records/receipt.ts";
import { listSome } from "../records/text.ts";
import { installHint } from "../runners/execute.ts";
import type { SuiteMap } from "../runners/suites.ts";
import { isUnder } from "../workspace/files.ts";
import { ServiceDown } from "../workspace/sandbox/endpoints.ts";
import { exists, type Tree } from "../workspace/snapshots.ts";
import type { Claim } from "./claim.ts";
import { addedLines, type Edit, editsOf } from "./edits.ts";
import {
  type FirstRuns,
  findWitnesses,
  requireGreen,
  requireNoneDropped,
  withRenamedFailures,
} from "./first-runs.ts";
import { withComments } from "./inspection.ts";
import type { Bench, Lab, Selection } from "./lab.ts";
import { newNamesOf } from "./new-symbols.ts";
import { Proceedings, Ruling } from "./proceedings.ts";
import { readsSource } from "./reading.ts";
import type { RedContext } from "./red.ts";
import { repeat, runsToShowAbsence } from "./repeats.ts";
import { breachOfRoles } from "./rules.ts";
import { selectFiles } from "./selection.ts";
import { sidedChanges, sideOf } from "./sides.ts";
import { tampering } from "./tampering.ts";
import { describeFailure, failedIn, freshFailures, idsOf, type Witnesses, whyNotGreen } from "./witnesses.ts";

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
    ? fix.filter(({ product }) => product).map(({ path }) => path)
    : suites.files.paths.filter((path) => sideOf(snapshots.project, path) === "product");
  const deleted = test.flatMap(({ path, after }) =>
    !exists(after) && suites.suiteRunning(path) ? [path] : [],
  );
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
  const runs = { before: claim.isRange && green ? withRenamedFailures(before, green) : before, red, green };
  await requireDependencies(bench, claim, selections, runs);
  const witnesses = findWitnesses(court, context, runs);
  court.witnessedBy(witnesses, before, red);
  if (green) requireGreen(context, witnesses, runs.before, green);
  else requireNoneDropped(runs, deleted);

  await repeat(court, witnesses);
  const reading = readsSource(test, productFiles);
  if (reading)
    throw new Ruling(
      "inspected",
      `The test reads the source (\`${reading}\`). Call the code and assert on what it does.`,
    );
  if (claim.green) await probeWithComments(court, witnesses, { test, fix }, claim.green);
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
  { before, red, green = red }: FirstRuns,
): Promise<void> {
  // A file that did not load before the claim either matters only if nothing else happened.
  const showsSomething = red.timedOut || freshFailures(before, red).length > 0;
  const failures = showsSomething ? freshFailures(before, green) : failedIn(green);
  const unloaded = failures.filter(({ failure }) => failure?.kind === "load");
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

async function probeWithComments(
  court: Proceedings,
  witnesses: Witnesses,
  edits: { test: Edit[]; fix: Edit[] },
  green: Tree,
): Promise<void> {
  const { snapshots } = court.lab;
  const advice = "so it looks at source text or files. Call the code and assert on what it does.";
  const greenProbe = await court.run(
    "green-with-comments",
    await withComments(snapshots, green, edits, "green"),
  );
  const ids = idsOf([...witnesses.tests, ...witnesses.signs]);
  const hangsAgain = witnesses.signs.length === 0 && greenProbe.timedOut;
  // A probe that can't build decides nothing.
  if (hangsAgain || failedIn(greenProbe).some(({ id, failure }) => ids.has(id) && failure?.kind !== "load"))
    throw new Ruling("inspected", `The test fails when the removed lines come back as comments, ${advice}`);

  const commented = await withComments(snapshots, court.claim.red, edits, "red");
  for (let runs = runsToShowAbsence(court); runs > 0; runs--)
    if (whyNotGreen(witnesses, await court.run("red-with-comments", commented))) return;
  throw new Ruling("inspected", `The test passes when the fix's lines are only comments, ${advice}`);
}
