import type { TestResult, TestRun } from "../runners/execute.ts";
import type { Runner } from "../runners/runner.ts";
import { isRunnerConfig } from "../survey/roles.ts";
import { isUnder } from "../workspace/files.ts";
import { exists, type Tree } from "../workspace/snapshots.ts";
import type { Claim } from "./claim.ts";
import type { Lab } from "./lab.ts";
import { sidedChanges, withTestSide } from "./sides.ts";

/** A claim that went red, then green. */
export interface Contender {
  claim: Claim & { green: Tree };
  /** Existing tests whose expectation it changed, and saw red and green. */
  revisedTests: string[];
  /** The files of the tests that it rests on, from the repository's root. */
  testFiles?: string[];
}

/** A change to the base that the suite must survive. */
export interface Member {
  patch: string;
  changed: string[];
  /** Members share a run only if this is equal, so that one's excuse never covers for another. */
  licence: string;
  excuses(test: TestResult, run: TestRun): boolean;
}

/** The ways in which a claim meets the suite. */
export interface Entrant {
  /** Against the project's own tests. */
  plain: Member;
  /** With its edits to those tests, if it has any. They could weaken the very tests that would object to a fix. */
  edited?: Member;
}

/** `used` are the runners of the contenders' own tests. */
export async function entrantOf(lab: Lab, contender: Contender, used: readonly Runner[]): Promise<Entrant> {
  const { snapshots, base, settings } = lab;
  const { claim, revisedTests, testFiles = [] } = contender;
  const testChanges = await sidedChanges(snapshots, settings.runners, base, claim.red);
  const changed = (await snapshots.changes(base, claim.green)).map(({ path }) => path);
  const member = (patch: string, revised: string[] = []): Member => ({
    patch,
    changed,
    licence: JSON.stringify(revised),
    excuses: ({ id }) => revised.includes(id),
  });
  const whole = async (): Promise<Member> => member(await snapshots.diff(base, claim.green, ""));

  if (claim.isRange) {
    // Its red tree has only this project's tests.
    const elsewhere = (await sidedChanges(snapshots, settings.runners, claim.red, claim.green)).filter(
      ({ path, tests }) => tests && !isUnder(snapshots.project.prefix, path),
    );
    const edited = new Set([...testChanges, ...elsewhere].map(({ path }) => path));
    // A range may rename or drop tests: its reviewer sees that.
    const excuses = (test: TestResult, run: TestRun): boolean =>
      edited.has(test.file) &&
      !run.results.some(({ id, status }) => (id === test.id || id === test.file) && status === "failed");
    return { plain: { ...(await whole()), licence: claim.green, excuses } };
  }

  const reachesOldTests = (runners: readonly Runner[]): boolean =>
    testChanges.some(
      ({ path, before }) =>
        exists(before) ||
        isRunnerConfig(path) ||
        runners.some(({ sharesOneProcess, sources }) => sharesOneProcess && sources.test(path)),
    );
  // New files that each run by themselves can't disturb the old tests, and would make every pool slower.
  if (testChanges.every(({ path }) => testFiles.includes(path)) && !reachesOldTests(used))
    return { plain: member(await fixOf(lab, claim.green)) };
  if (!reachesOldTests(settings.runners)) return { plain: await whole() };
  return { plain: member(await fixOf(lab, claim.green), revisedTests), edited: await whole() };
}

/** Built by undoing the test side: the fix's own patch may not apply without the test in the same file. */
async function fixOf({ snapshots, base, settings }: Lab, green: Tree): Promise<string> {
  const undoing = await sidedChanges(snapshots, settings.runners, green, base);
  const oldTests = undoing.filter(({ tests }) => tests);
  return snapshots.diff(base, await withTestSide(snapshots, green, oldTests), "");
}
