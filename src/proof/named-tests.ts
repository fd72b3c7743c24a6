import type { Trial } from "../records/receipt.ts";
import type { TestResult, TestRun } from "../runners/execute.ts";
import type { Tree } from "../workspace/snapshots.ts";
import type { Pace } from "./deadlines.ts";
import type { Lab } from "./lab.ts";
import { runFiles } from "./selection.ts";

export interface NamedRun {
  run: TestRun;
  /** One for each test asked for: its result, its file's failure, or `missing`. */
  outcomes: (TestResult | { status: "missing" })[];
}

export const allPassed = ({ run, outcomes }: NamedRun): boolean =>
  !run.timedOut && outcomes.length > 0 && outcomes.every(({ status }) => status === "passed");

/** Runs the tests that a receipt names, once, on some tree. */
export async function runTests(
  lab: Lab,
  tree: Tree,
  tests: Trial["tests"],
  pace?: Pace,
): Promise<NamedRun | { problem: string }> {
  const run = await runFiles(
    lab,
    tree,
    tests.map(({ file }) => file),
    pace,
  );
  if ("problem" in run) return run;
  const outcomes = tests.map(({ file, name }) => {
    // With no name, it is the whole file that hung or crashed.
    const matching = run.results.filter(
      (result) =>
        result.file === file && (name ? [name, ""].includes(result.name) : result.status !== "skipped"),
    );
    return (
      matching.find(({ status }) => status !== "passed") ?? matching[0] ?? { status: "missing" as const }
    );
  });
  return { run, outcomes };
}
