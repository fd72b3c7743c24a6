import { readFileSync } from "node:fs";
import { openContext, openLab } from "../../src/app/context.ts";
import { withParser } from "../../src/survey/syntax.ts";
import { applyPatch } from "../../src/workspace/git/patches.ts";
import { sandbox } from "../support/needs.ts";
import { commit, type Edits, git, makePatches } from "../support/project.ts";
import { proveCommits } from "../support/prove.ts";

// The Go and Rust tests each keep to one project, because every new one starts with a cold build cache.

export const append = (text: string) => (old: string) => `${old}\n${text}\n`;

/** One run of a package's suite on an edited tree: its results by id, and each one's outcome in a word. */
export async function runEdited(project: string, runner, dir: string, edits: Edits, files?: string[]) {
  const context = await openContext(project, { sandbox });
  const lab = await openLab(context, await context.snapshots.take());
  const { tree } = await applyPatch(lab.snapshots, lab.base, readFileSync(makePatches(project, edits)[0]));
  const { results } = await lab.withBench(async (bench) => {
    await bench.probe({ runner, dir });
    return bench.run(tree, [{ suite: { runner, dir }, files }], 200_000);
  });
  return {
    results: Object.fromEntries(results.map((result) => [result.name || result.file, result])),
    outcomes: Object.fromEntries(
      results.map(({ name, file, status, failure }) => [name || file, failure?.kind ?? status]),
    ),
  };
}

export async function proveCommit(project: string, edits: Edits, settings = {}) {
  git(project, "checkout", "-qB", "change");
  commit(project, "Fix a bug", edits);
  git(project, "checkout", "-q", "main");
  return proveCommits(project, "main..change", settings);
}

export const guarded = (runner, path: string, source: string, names: string[]) =>
  withParser(path, (parse) => runner.guard(source, { names, reason: 'BUG-001: "open"' }, parse));
