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

export const allPassed = ({ outcomes }: NamedRun): boolean =>
  outcomes.length > 0 && outcomes.every(({ status }) => status === "passed");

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
    const matching = run.results.filter(
      (result) => result.file === file && (result.name === name || result.name === ""),
    );
    return (
      matching.find(({ status }) => status !== "passed") ?? matching[0] ?? { status: "missing" as const }
    );
  });
  return { run, outcomes };
}
