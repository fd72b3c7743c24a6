import { clip, oneLine } from "../records/text.ts";
import type { TestResult, TestRun } from "../runners/execute.ts";

/** What a claim rests on. */
export interface Witnesses {
  /** The failures that must recur in every red run. With none, the run itself must hang. */
  signs: TestResult[];
  /** The tests that must pass in every green run. */
  tests: TestResult[];
  /** Old tests that went red beside new ones. They may be flaky, so they count only if every run agrees. */
  bystanders: TestResult[];
}

export const describeFailure = ({ id, failure }: TestResult): string =>
  `${id} (${clip(oneLine(failure?.message ?? "no message"), 400)})`;

export const idsOf = (tests: readonly TestResult[]): Set<string> => new Set(tests.map(({ id }) => id));

export const failedIn = (run: TestRun): TestResult[] =>
  run.results.filter(({ status }) => status === "failed");
export const passedIn = (run: TestRun): TestResult[] =>
  run.results.filter(({ status }) => status === "passed");

export function newIn(run: TestRun, earlier: TestRun): TestResult[] {
  const known = idsOf(earlier.results);
  return run.results.filter(({ id }) => !known.has(id));
}

export function freshFailures(before: TestRun, run: TestRun): TestResult[] {
  const old = idsOf(failedIn(before));
  return failedIn(run).filter(({ id }) => !old.has(id));
}

export function isRedAgain({ signs }: Witnesses, run: TestRun): boolean {
  if (signs.length === 0) return run.timedOut;
  const failures = new Map(failedIn(run).map(({ id, failure }) => [id, failure?.kind]));
  return signs.every(({ id, failure }) => failures.has(id) && failures.get(id) === failure?.kind);
}

/** What became of the first of these tests that did not run and pass. Skipped or missing is not green. */
export function firstNotPassed(
  tests: readonly Pick<TestResult, "id" | "file">[],
  run: TestRun,
): string | undefined {
  const results = new Map(run.results.map((result) => [result.id, result]));
  for (const { id, file } of tests) {
    const result = results.get(id) ?? results.get(file) ?? failedIn(run).find(({ name }) => name === "");
    if (!result) return `${id} did not run`;
    if (result.status === "skipped") return `${id} is skipped`;
    if (result.status === "failed") return `${describeFailure(result)} fails`;
  }
  return undefined;
}

/** A process that hangs or dies after its tests have passed is not green either. */
export function whyNotGreen({ signs, tests }: Witnesses, run: TestRun): string | undefined {
  if (run.timedOut) return "the tests ran past their deadline";
  const shown = idsOf(signs);
  return firstNotPassed([...tests, ...failedIn(run).filter(({ id }) => shown.has(id))], run);
}
