import { cached, evenBatches } from "../records/collections.ts";
import { cannotRun } from "../records/failure.ts";
import type { StoredClaim, Trial } from "../records/receipt.ts";
import { applyPatch, poolPatches } from "../workspace/git/patches.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { paceOf } from "./deadlines.ts";
import type { Lab } from "./lab.ts";
import { allPassed, type NamedRun, runTests } from "./named-tests.ts";

/**
 * Which of some fixes turn another bug's tests green, each by itself. Few do, so the fixes that fit together
 * are tried together, and a pool is taken apart only if it changes how the tests end: one fix may undo what another cures.
 */
export async function curesAmong(
  lab: Lab,
  fixes: string[],
  other: StoredClaim,
  tests: Trial["tests"],
  healthyMs?: number,
): Promise<boolean[]> {
  const red = await applyPatch(lab.snapshots, lab.base, other.test);
  // One lucky run says nothing about an intermittent failure.
  if ("conflict" in red || other.symptom === "intermittent") return fixes.map(() => false);

  const run = async (tree: Tree): Promise<NamedRun> => {
    const named = await runTests(lab, tree, tests, paceOf(other.symptom, healthyMs));
    if ("problem" in named) throw cannotRun(named.problem);
    return named;
  };
  const unfixed = new Map<number, Promise<NamedRun>>();
  const runUnfixed = (nth: number): Promise<NamedRun> => cached(unfixed, nth, () => run(red.tree));
  const endsOtherwise = async (named: NamedRun): Promise<boolean> => {
    const first = await runUnfixed(1);
    if (endingOf(named, "kind") !== endingOf(first, "kind")) return true;
    const usual = endingOf(first, "message");
    // A message that holds a time or a random name differs in every run, and so tells nothing.
    return endingOf(named, "message") !== usual && endingOf(await runUnfixed(2), "message") === usual;
  };

  const curing = new Set<string>();
  const search = async (some: string[]): Promise<void> => {
    // A fix's context may hold its own inline test, which is not here.
    const { tree, pool, conflicting } = await poolPatches(lab.snapshots, red.tree, some, (fix) => fix, {
      merge: true,
    });
    if (pool.length === 0) return;
    const named = await run(tree);
    if (pool.length === 1) {
      if (allPassed(named)) curing.add(pool[0] as string);
    } else if (allPassed(named) || (await endsOtherwise(named))) {
      // Halving pays only in a large pool.
      for (const part of evenBatches(pool, pool.length > 4 ? Math.ceil(pool.length / 2) : 1))
        await search(part);
    }
    if (conflicting.length > 0) await search(conflicting);
  };
  if (fixes.length > 0) await search(fixes);
  return fixes.map((fix) => curing.has(fix));
}

/** Without line numbers, which any fix may move. */
const endingOf = ({ run, outcomes }: NamedRun, detail: "kind" | "message"): string =>
  JSON.stringify([
    run.timedOut,
    outcomes.map((outcome) => ("failure" in outcome && outcome.failure?.[detail]) || outcome.status),
  ]).replace(/:\d+/g, "");
