import { filesOfPatch } from "../records/patch.ts";
import type { StoredClaim, Trial } from "../records/receipt.ts";
import type { RecheckStatus } from "../records/recheck.ts";
import { count } from "../records/text.ts";
import { applyPatch, filesAddedBy } from "../workspace/git/patches.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { usualDuration } from "./deadlines.ts";
import type { Lab } from "./lab.ts";
import { type NamedRun, runTests } from "./named-tests.ts";
import { judgeRed } from "./red.ts";
import { INTERMITTENT_RUNS, REPEATS } from "./repeats.ts";
import { sideOf } from "./sides.ts";
import { describeFailure } from "./witnesses.ts";

export interface Rechecked {
  status: RecheckStatus;
  evidence: string;
  /** The runner itself failed, so nothing was learnt. */
  notRun?: boolean;
}

/** Runs a bug's test on the lab's base. The fix patch plays no part, so a fix written differently counts. */
export async function recheckClaim(
  lab: Lab,
  claim: StoredClaim,
  { tests, executions }: Pick<Trial, "tests" | "executions">,
): Promise<Rechecked> {
  const tree = await withRecordedTest(lab, claim.test);
  if (!tree) return { status: "INCONCLUSIVE", evidence: "The test no longer fits the project's test files." };
  const isIntermittent = claim.symptom === "intermittent";
  const runs: Rechecked[] = [];
  while (runs.length < (isIntermittent ? INTERMITTENT_RUNS : REPEATS)) {
    const named = await runTests(lab, tree, tests, { usualMs: usualDuration(executions) });
    if ("problem" in named) return { status: "INCONCLUSIVE", evidence: named.problem, notRun: true };
    const judged = judge(lab, claim, named);
    // One hang has cost a whole deadline, and one intermittent failure is all there is to see.
    if (
      judged.status === "INCONCLUSIVE" ||
      named.run.timedOut ||
      (isIntermittent && judged.status !== "FIXED")
    )
      return judged;
    if (runs.some(({ status }) => status !== judged.status))
      return { status: "INCONCLUSIVE", evidence: "The test gives different results from run to run." };
    runs.push(judged);
  }
  const { status, evidence } = runs[0] as Rechecked;
  return { status, evidence: `In ${runs.length} of ${runs.length} runs, ${evidence}` };
}

/** The test as it was proved, even where the project has since taken it in, guarded it or weakened it. */
async function withRecordedTest({ snapshots, base }: Lab, patch: string): Promise<Tree | undefined> {
  const applied = await applyPatch(
    snapshots,
    await snapshots.without(base, filesAddedBy(snapshots, patch)),
    patch,
  );
  if ("tree" in applied) return applied.tree;
  // A test that went into an existing file may be there already. Its older form would pass with the bug.
  const added = filesOfPatch(patch).map(({ newFileName = "", hunks }) => ({
    path: newFileName.replace(/^b\//, ""),
    lines: hunks.flatMap(({ lines }) =>
      lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1)),
    ),
  }));
  const present = await snapshots.readFiles(
    base,
    added.map(({ path }) => path),
  );
  const isThere = added.every(({ path, lines }) => {
    const text = unformatted(present.get(path)?.toString() ?? "");
    return lines.every((line) => text.includes(unformatted(line)));
  });
  return isThere ? base : undefined;
}

const unformatted = (code: string): string => code.replace(/[\s"'`,;]/g, "");

function judge(lab: Lab, { symptom, test }: StoredClaim, { run, outcomes }: NamedRun): Rechecked {
  const inconclusive = (evidence: string): Rechecked => ({ status: "INCONCLUSIVE", evidence });
  if (run.timedOut)
    return symptom === "hang"
      ? { status: "STILL_OPEN", evidence: "The test still hangs." }
      : inconclusive("The test ran past its deadline.");
  if (outcomes.length === 0 || outcomes.some(({ status }) => status === "missing" || status === "skipped")) {
    return inconclusive("The test is skipped, or no longer fits the project's test files.");
  }
  const context = {
    symptom,
    newNames: { all: [], used: [] },
    testText: test,
    withheld: lab.confined.supplies.withheld,
    isProduct: (path: string) => sideOf(lab.snapshots.project, path) === "product",
  };
  const failures = outcomes.flatMap((outcome) => (outcome.status === "failed" ? [outcome] : []));
  for (const failure of failures) {
    const redness = judgeRed(failure, context);
    if (redness.is !== "red") return inconclusive(redness.reason);
  }
  const [first] = failures;
  if (!first)
    return {
      status: "FIXED",
      evidence: `its ${outcomes.length === 1 ? "test passes" : `${outcomes.length} tests pass`}.`,
    };
  const passing = outcomes.length - failures.length;
  return {
    status: passing ? "PARTIALLY_FIXED" : "STILL_OPEN",
    evidence: `${passing ? `${count(passing, "test")} of ${outcomes.length} pass, but ` : ""}${describeFailure(first)} fails.`,
  };
}
