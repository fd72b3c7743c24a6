import { groupBy, unique } from "../records/collections.ts";
import type { TestRun } from "../runners/execute.ts";
import { distinctSuites, type SuiteMap, suiteId } from "../runners/suites.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { deadlineFor, type Pace } from "./deadlines.ts";
import type { Lab, Selection } from "./lab.ts";

/** Those of the files that hold tests. Where none does, they are test data, and whole suites must run. */
export function selectFiles(suites: SuiteMap, paths: string[], related: string[] = []): Selection[] {
  const running = unique(paths).flatMap((path) => {
    const suite = suites.suiteRunning(path);
    return suite ? [{ suite, path }] : [];
  });
  if (running.length === 0) {
    const ofCode = [...paths, ...related].flatMap((path) => suites.suiteFor(path) ?? []);
    return distinctSuites(ofCode.length ? ofCode : paths.flatMap((path) => suites.suitesAround(path))).map(
      (suite) => ({ suite }),
    );
  }
  const bySuite = groupBy(running, ({ suite }) => suiteId(suite));
  return distinctSuites(running.map(({ suite }) => suite)).map((suite) => ({
    suite,
    files: bySuite.get(suiteId(suite))?.map(({ path }) => path),
  }));
}

/** Runs some test files once on a tree, unless one of their runners can't run. */
export function runFiles(
  lab: Lab,
  tree: Tree,
  files: string[],
  { usualMs, withinMs = Infinity }: Pace = {},
): Promise<TestRun | { problem: string }> {
  return lab.withBench(async (bench) => {
    const selections = selectFiles(await bench.suitesAt(tree), files);
    for (const { suite } of selections) {
      const probe = await bench.probe(suite);
      if ("problem" in probe) return probe;
    }
    return bench.run(tree, selections, Math.min(withinMs, deadlineFor(lab, selections, usualMs)));
  });
}
