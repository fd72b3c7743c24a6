import { isUtf8 } from "node:buffer";
import type { Trial } from "../records/receipt.ts";
import { withParser } from "../survey/syntax.ts";
import { exists, type Tree } from "../workspace/snapshots.ts";
import type { Lab } from "./lab.ts";

/** Marks a bug's tests as expected to fail or skipped, so that they can be merged before the fix. */
export async function guardTests(
  lab: Lab,
  from: Tree,
  withTests: Tree,
  tests: Trial["tests"],
  reason: string,
): Promise<Tree> {
  const { snapshots } = lab;
  // A case that was added to a data file fails in a test file that did not change.
  const present = new Set(await snapshots.paths(from));
  const named = tests.map(({ file }) => file).filter((file) => present.has(file));
  const changes = await snapshots.changes(await snapshots.without(from, named), withTests);
  const guardable = await lab.withBench(async (bench) => {
    const suites = await bench.suitesAt(withTests);
    return changes.flatMap(({ after: entry }) => {
      const guard = exists(entry) && suites.suiteRunning(entry.path)?.runner.guard;
      return guard ? [{ entry, guard }] : [];
    });
  });
  // Some runners report a test under its package and not its file.
  const homeless = tests.filter(({ file }) => !guardable.some(({ entry }) => entry.path === file));
  const entries = guardable.map(async ({ entry, guard }) => {
    const names = [...tests.filter(({ file }) => file === entry.path), ...homeless].map(({ name }) => name);
    if (names.length === 0) return [];
    const bytes = await snapshots.read(entry);
    const encoding = isUtf8(bytes) ? "utf8" : "latin1";
    const source = bytes.toString(encoding);
    const guarded = await withParser(entry.path, (parse) => guard(source, { names, reason }, parse));
    return guarded === source ? [] : [await snapshots.rewrite(entry, Buffer.from(guarded, encoding))];
  });
  return snapshots.withEntries(withTests, (await Promise.all(entries)).flat());
}
