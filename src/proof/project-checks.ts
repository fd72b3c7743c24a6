import { join } from "node:path";
import { unique } from "../records/collections.ts";
import { clip } from "../records/text.ts";
import { type ProjectCheck, projectChecks } from "../runners/project-checks.ts";
import { diagnosticsIn } from "../survey/leads/diagnostics.ts";
import { ancestorsOf } from "../workspace/files.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { newComplaints } from "./complaints.ts";
import type { Lab } from "./lab.ts";

export interface CheckResult {
  name: string;
  /** By themselves, `failed-before` and `not-run` say nothing against the change. */
  outcome: "passed" | "failed" | "failed-before" | "not-run";
  output: string;
  /** Of a check that failed before too: the complaints that came with the change. */
  added?: string[];
}

interface CheckRun {
  exitCode: number | null;
  output: string;
  /** It was stopped, at its deadline or for its output, before it gave a verdict. */
  isCutShort: boolean;
}

const STOPPED = {
  "timed-out": "It ran past its deadline.",
  "output-limit": "It was stopped for writing too much.",
};
const SHELL_LACKS_COMMAND = 127;
const NOT_INSTALLED =
  /not found|No such file or directory|could not be started|no such (sub)?command|is not installed/i;

// A tool that complains of a line has run, whatever the complaint says.
const lacksTool = ({ exitCode, output }: CheckRun): boolean =>
  exitCode === SHELL_LACKS_COMMAND || (NOT_INSTALLED.test(output) && diagnosticsIn(output).length === 0);

const failedByItself = ({ exitCode, isCutShort }: CheckRun): boolean => exitCode !== 0 && !isCutShort;

export function outcomeOf(after: CheckRun, before?: CheckRun): CheckResult["outcome"] {
  if (after.exitCode === 0) return "passed";
  if (before?.exitCode === 0) return "failed";
  return after.isCutShort || before?.isCutShort || lacksTool(after) ? "not-run" : "failed-before";
}

/**
 * Runs the project's own formatter, linter and type check on a changed tree. Returns that tree with the
 * formatter's changes, kept only in the changed files, and only in those that were well formatted before.
 */
export function applyProjectChecks(
  lab: Lab,
  changedTree: Tree,
): Promise<{ tree: Tree; results: CheckResult[] }> {
  const { snapshots, base, confined } = lab;
  return lab.withBench(async (bench) => {
    const { workspace } = bench;
    const changed = new Set((await snapshots.changes(base, changedTree)).map(({ path }) => path));
    const { files } = await bench.suitesAt(changedTree);
    const checks = unique([...changed].flatMap(ancestorsOf)).flatMap((dir) =>
      projectChecks({
        pkg: files.packageAt(dir),
        cwd: join(confined.rootFor(workspace), dir),
        cache: workspace.cache,
      }).map((check) => ({ ...check, dir })),
    );
    const run = async (tree: Tree, check: ProjectCheck & { dir: string }): Promise<CheckRun> => {
      await confined.checkOut(workspace, tree);
      const result = await confined.run(workspace, check, {
        dir: check.dir,
        deadlineMs: 1000 * lab.settings.suiteTimeoutSeconds,
      });
      const output = confined.clean(workspace, `${result.stdout}\n${result.stderr}`).trim();
      return result.ending === "timed-out" || result.ending === "output-limit"
        ? { exitCode: null, output: `${STOPPED[result.ending]}\n${output}`.trim(), isCutShort: true }
        : { exitCode: result.exitCode, output, isCutShort: false };
    };
    const rewritten = async (tree: Tree): ReturnType<typeof snapshots.changes> =>
      (await snapshots.changes(tree, await workspace.capture(tree, confined.supplies))).filter(({ path }) =>
        changed.has(path),
      );

    let tree = changedTree;
    const results: CheckResult[] = [];
    for (const check of checks.toSorted((a, b) => Number(b.formats ?? false) - Number(a.formats ?? false))) {
      const after = await run(tree, check);
      const { output } = after;
      const passed = after.exitCode === 0;
      // A formatter that was stopped may have written half a file.
      const formatted = check.formats && !after.isCutShort ? await rewritten(tree) : [];
      const before = passed && formatted.length === 0 ? undefined : await run(base, check);
      if (formatted.length && !before?.isCutShort) {
        const untidy = new Set((await rewritten(base)).map(({ path }) => path));
        tree = await snapshots.withEntries(
          tree,
          formatted.filter(({ path }) => !untidy.has(path)).map(({ after }) => after),
        );
      }
      const outcome = outcomeOf(after, before);
      // A formatter lists the files that it has read.
      const isComparable = before && failedByItself(before) && failedByItself(after) && !check.formats;
      results.push({
        name: check.dir ? `${check.name} in ${check.dir}` : check.name,
        outcome,
        output: passed ? "" : clip(output, 3000),
        added: isComparable ? newComplaints(before.output, output, { dir: check.dir, changed }) : undefined,
      });
    }
    return { tree, results };
  });
}
