import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { sidedChanges } from "../../src/proof/sides.ts";
import { withParser } from "../../src/survey/syntax.ts";
import { applyPatch } from "../../src/workspace/git/patches.ts";
import { sandbox } from "../support/needs.ts";
import { type Edits, makePatches } from "../support/project.ts";

/** A project for checks that need less than a proof. Each call applies its edits to the project as it is. */
export async function openProject(dir: string, settings = {}) {
  const context = await openContext(dir, { sandbox, ...settings });
  const { snapshots, runners } = context;
  const base = await snapshots.take();
  const lab = await openLab(context, base);
  const treeWith = async (edits: Edits) => {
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
        const outcomes = run.results.map(({ name, file, status, failure }) => [
          name || file,
          failure?.kind ?? status,
        ]);
        return { ...run, outcomes: Object.fromEntries(outcomes) };
      }),
    /** Which halves of a claim these edits belong to. */
    async sides(edits: Edits) {
      const changes = await sidedChanges(snapshots, runners, base, await treeWith(edits));
      return ["tests", "product"].filter((side) => changes.some((change) => change[side])).join(" and ");
    },
  };
}

/** The heart of a proof in 3 runs, not 13: for a variant of a project whose runner has a whole proof elsewhere. */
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
  withParser(path, (parse) => runner.guard(source, { names, reason: "BUG-001: not fixed yet" }, parse));

export const fixture = (name: string) => join(import.meta.dirname, "../fixtures", name);

export const append = (lines: string) => (text: string) => `${text}${lines}\n`;
