import { evenBatches } from "../records/collections.ts";
import type { StoredClaim, Trial } from "../records/receipt.ts";
import { applyPatch, type Pool, poolPatches } from "../workspace/git/patches.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { paceOf } from "./deadlines.ts";
import type { Lab } from "./lab.ts";
import { allPassed, runTests } from "./named-tests.ts";

/**
 * Which of some fixes turn another bug's tests green, each by itself. Few do, so the fixes that fit together
 * are tried together, and only a pool that goes green is taken apart.
 */
export async function curesAmong(
  lab: Lab,
  fixes: string[],
  other: StoredClaim,
  tests: Trial["tests"],
  healthyMs?: number,
): Promise<boolean[]> {
  const red = await applyPatch(lab.snapshots, lab.base, other.test);
  if ("conflict" in red) return fixes.map(() => false);

  const isGreen = async (tree: Tree): Promise<boolean> => {
    const run = await runTests(lab, tree, tests, paceOf(other.symptom, healthyMs));
    return "outcomes" in run && allPassed(run);
  };

  const pooling = (some: string[]): Promise<Pool<string>> =>
    poolPatches(lab.snapshots, red.tree, some, (fix) => fix);
  const curing = new Set<string>();
  const takeApart = async (green: string[]): Promise<void> => {
    if (green.length === 1) curing.add(green[0] as string);
    else {
      // Halving pays only in a large pool.
      for (const part of evenBatches(green, green.length > 4 ? Math.ceil(green.length / 2) : 1))
        if (await isGreen((await pooling(part)).tree)) await takeApart(part);
    }
  };
  for (let left = fixes; left.length > 0; ) {
    const { tree, pool, conflicting } = await pooling(left);
    if (pool.length === 0) break;
    if (await isGreen(tree)) await takeApart(pool);
    left = conflicting;
  }
  return fixes.map((fix) => curing.has(fix));
}
