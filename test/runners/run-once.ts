import { readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { expect } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { proveAll } from "../../src/proof/prove.ts";
import { proveRange, readRange } from "../../src/proof/range.ts";
import { sidedChanges } from "../../src/proof/sides.ts";
import { cached } from "../../src/records/collections.ts";
import { suiteId } from "../../src/runners/suites.ts";
import { withParser } from "../../src/survey/syntax.ts";
import { applyPatch } from "../../src/workspace/git/patches.ts";
import { sandbox } from "../support/needs.ts";
import { commit, type Edits, git, makePatches } from "../support/project.ts";

const labs = new Map();

/**
 * One lab for each project, which really runs each tree and selection, but only once, and in one workspace.
 * A proof's repeats are the same code for every runner, and test/proof/ has them run in full.
 */
const labOf = (dir: string, settings: object) =>
  cached(labs, JSON.stringify([dir, settings]), async () => {
    const context = await openContext(dir, { sandbox, ...settings });
    const lab = await openLab(context, await context.snapshots.take());
    const [withBench, inTurn, runs] = [lab.withBench.bind(lab), pLimit(1), new Map()];
    const remembering = (bench) => ({
      ...bench,
      run(tree, selections, deadlineMs) {
        const key = JSON.stringify([tree, selections.map(({ suite, files }) => [suiteId(suite), files])]);
        return cached(runs, key, () => bench.run(tree, selections, deadlineMs));
      },
    });
    lab.withBench = (work) => inTurn(() => withBench((bench) => work(remembering(bench))));
    return lab;
  });

/** A whole proof, without the runs that repeat another. The project must not change between calls. */
export async function proveOnce(
  dir: string,
  claim: { test: Edits; fix?: Edits; symptom?: string },
  settings = {},
) {
  const series = claim.fix ? [claim.test, claim.fix] : [claim.test];
  const [test, fix] = makePatches(dir, ...series).map((file) => readFileSync(file));
  const [receipt] = await proveAll(await labOf(dir, settings), [
    { test, fix, symptom: claim.symptom ?? "failure" },
  ]);
  return receipt;
}

/** The same, for one commit with these edits on top of the project. */
export async function proveCommitOnce(dir: string, edits: Edits, settings = {}) {
  git(dir, "checkout", "-qB", "change");
  commit(dir, "Fix a bug", edits);
  git(dir, "checkout", "-q", "main");
  const lab = await labOf(dir, settings);
  return proveRange(lab, await readRange(lab.snapshots, "main..change"), "failure");
}

/** A project for checks that need less than a proof. Each call applies its edits to the project as it is. */
export async function openProject(dir: string, settings = {}) {
  const lab = await labOf(dir, settings);
  const { snapshots, base } = lab;
  const treeWith = async (edits: Edits) => {
    if (Object.keys(edits).length === 0) return base;
    const applied = await applyPatch(snapshots, base, readFileSync(makePatches(dir, edits)[0]));
    if ("conflict" in applied) throw new Error(applied.conflict);
    return applied.tree;
  };
  return {
    /** One run of some files, or of the suite that `anchor` is in. Outcomes are a status or a kind of failure. */
    run: (edits: Edits, { files = undefined, anchor = Object.keys(edits)[0], probe = false } = {}) =>
      lab.withBench(async (bench) => {
        const tree = await treeWith(edits);
        const suite = (await bench.suitesAt(tree)).suiteFor(anchor);
        if (probe) expect(await bench.probe(suite)).toHaveProperty("version");
        const run = await bench.run(tree, [{ suite, files }], 200_000);
        const named = run.results.map((result) => [result.name || result.file, result]);
        const outcomes = named.map(([name, { status, failure }]) => [name, failure?.kind ?? status]);
        return { ...run, byName: Object.fromEntries(named), outcomes: Object.fromEntries(outcomes) };
      }),
    /** Which halves of a claim these edits belong to. */
    async sides(edits: Edits) {
      const changes = await sidedChanges(snapshots, lab.settings.runners, base, await treeWith(edits));
      return ["tests", "product"].filter((side) => changes.some((change) => change[side])).join(" and ");
    },
  };
}

/** The heart of a proof in 3 runs: for a variant of a project whose runner has a whole proof elsewhere. */
export async function expectRedThenGreen(dir: string, claim: { test: Edits; fix: Edits }, settings = {}) {
  const { run } = await openProject(dir, settings);
  const files = Object.keys(claim.test);
  const red = await run(claim.test, { files, probe: true });
  expect(red.results).toMatchObject([{ file: files[0], status: "failed", failure: { kind: "assertion" } }]);
  const suite = await run({ ...claim.test, ...claim.fix });
  expect(suite.results.filter(({ status }) => status !== "passed")).toEqual([]);
  expect(suite.results.map(({ id }) => id)).toContain(red.results[0].id);
  return suite.results.map(({ name }) => name);
}

export const guarded = (runner, path: string, source: string, names: string[]) =>
  withParser(path, (parse) => runner.guard(source, { names, reason: 'BUG-001: "open"' }, parse));

export const fixture = (name: string) => join(import.meta.dirname, "../fixtures", name);

export const append = (lines: string) => (text: string) => `${text}\n${lines}\n`;

/** Makes a project when it is first asked for, so that its claims share a probe and a baseline. */
export function shared(make: () => string) {
  let dir: string | undefined;
  return () => {
    dir ??= make();
    return dir;
  };
}
