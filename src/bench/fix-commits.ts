import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { deadlineFor } from "../proof/deadlines.ts";
import type { Lab } from "../proof/lab.ts";
import { selectFiles } from "../proof/selection.ts";
import { badInput, cannotRun } from "../records/failure.ts";
import type { Trial } from "../records/receipt.ts";
import type { TestResult } from "../runners/execute.ts";
import type { Git } from "../workspace/git/git.ts";
import { applyPatch } from "../workspace/git/patches.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { withTestsOf } from "./referee.ts";
import { benchHome, cloneInto } from "./releases.ts";

export interface FixCommit {
  commit: string;
  parent: string;
  subject: string;
  /** Its patch, for each file that it adds or changes. */
  patches: Map<string, string>;
}

/** The named commits of a repository, oldest first. */
export async function readFixCommits(repository: string, revisions: string[]): Promise<FixCommit[]> {
  mkdirSync(benchHome(), { recursive: true });
  const folder = mkdtempSync(join(benchHome(), "clone-"));
  try {
    const git = await cloneInto(folder, repository);
    const fixes = new Map<string, FixCommit & { depth: number }>();
    for (const revision of revisions) {
      const [commit, parent] = await Promise.all(
        ["^{commit}", "^"].map((to) => git.ask(["rev-parse", "--verify", "--end-of-options", revision + to])),
      );
      if (!commit || !parent)
        throw badInput(`${repository} has no commit "${revision}" with a parent. Check what --fix names.`);
      fixes.set(commit, {
        commit,
        parent,
        subject: await git.text(["log", "-1", "--format=%s", commit]),
        patches: await patchesOf(git, parent, commit),
        depth: Number(await git.text(["rev-list", "--count", commit])),
      });
    }
    return [...fixes.values()].sort((a, b) => a.depth - b.depth);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function patchesOf(git: Git, parent: string, commit: string): Promise<FixCommit["patches"]> {
  const diff = ["--literal-pathspecs", "diff-tree", "-r", "--diff-filter=d"];
  const patches = new Map<string, string>();
  for (const path of await git.list([...diff, "-z", "--name-only", parent, commit]))
    patches.set(path, (await git.bytes([...diff, "-p", "--binary", parent, commit, "--", path])).toString());
  return patches;
}

/** The later release's tests in some files that fail on the old code, and pass with `fix` or else on their own. */
export async function testsTurnedGreen(
  { old, later }: { old: Lab; later: Lab },
  files: string[],
  fix?: string,
): Promise<Trial["tests"]> {
  const red = await withTestsOf(later, old, old.base);
  const green = fix === undefined ? undefined : await applyPatch(old.snapshots, red, fix);
  if (green && "conflict" in green) return [];
  const [before, after] = await Promise.all([
    resultsOf(old, red, files),
    green ? resultsOf(old, green.tree, files) : resultsOf(later, later.base, files),
  ]);
  const passing = new Set(after.filter(({ status }) => status === "passed").map(({ id }) => id));
  // A test that does not even load on the old code needs a new feature, which no fix of a bug would bring.
  return before
    .filter(({ id, status, failure }) => status === "failed" && failure?.kind !== "load" && passing.has(id))
    .map(({ file, name }) => ({ file, name }));
}

function resultsOf(lab: Lab, tree: Tree, files: string[]): Promise<TestResult[]> {
  return lab.withBench(async (bench) => {
    const selections = selectFiles(await bench.suitesAt(tree), files);
    for (const { suite } of selections) {
      const probe = await bench.probe(suite);
      if ("problem" in probe)
        throw cannotRun(`${probe.problem} For Python, name packages with --requirement.`);
    }
    const run = await bench.run(tree, selections, deadlineFor(lab, selections));
    if (run.timedOut) throw cannotRun("The fix's tests ran past their deadline. Raise it with --timeout.");
    return run.results;
  });
}
