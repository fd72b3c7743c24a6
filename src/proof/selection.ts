import { groupBy, unique } from "../records/collections.ts";
import type { TestRun } from "../runners/execute.ts";
import { distinctSuites, type SuiteMap, suiteId } from "../runners/suites.ts";
import type { Tree } from "../workspace/snapshots.ts";
import type { Lab, Selection } from "./lab.ts";

const DEFAULT_DEADLINE_SECONDS = 60;

/** Those of the files that hold tests. Where none does, they are test data, and whole suites must run. */
export function selectFiles(suites: SuiteMap, paths: string[], related: string[] = []): Selection[] {
  const running = unique(paths).flatMap((path) => {
    const suite = suites.suiteRunning(path);
    return suite ? [{ suite, path }] : [];
  });
  if (running.length === 0) {
    return distinctSuites([...paths, ...related].flatMap((path) => suites.suiteFor(path) ?? [])).map(
      (suite) => ({ suite }),
    );
  }
  const bySuite = groupBy(running, ({ suite }) => suiteId(suite));
  return distinctSuites(running.map(({ suite }) => suite)).map((suite) => ({
    suite,
    files: bySuite.get(suiteId(suite))?.map(({ path }) => path),
  }));
}

export function deadlineFor({ settings }: Lab, selections: Selection[]): number {
  const defaults = selections.map(({ suite }) => suite.runner.deadlineSeconds ?? 0);
  return 1000 * (settings.testTimeoutSeconds ?? Math.max(DEFAULT_DEADLINE_SECONDS, ...defaults));
}

/** Runs some test files once on a tree, unless one of their runners can't run. */
export function runFiles(
  lab: Lab,
  tree: Tree,
  files: string[],
  withinMs = Infinity,
): Promise<TestRun | { problem: string }> {
  return lab.withBench(async (bench) => {
    const selections = selectFiles(await bench.suitesAt(tree), files);
    for (const { suite } of selections) {
      const probe = await bench.probe(suite);
      if ("problem" in probe) return probe;
    }
    return bench.run(tree, selections, Math.min(withinMs, deadlineFor(lab, selections)));
  });
}
