import type { Symptom } from "../records/receipt.ts";
import { applyPatch } from "../workspace/git/patches.ts";
import type { Snapshots, Tree } from "../workspace/snapshots.ts";

/** A claim as people write it. */
export interface Patches {
  test: string | Buffer;
  fix?: string | Buffer;
  symptom: Symptom;
  /** They were not taken from one of our workspaces. */
  isForeign?: boolean;
}

/** A claim as the program tries it: the base with the test, and the base with the test and the fix. */
export interface Claim {
  red: Tree;
  green?: Tree;
  symptom: Symptom;
  /** It comes from commits, which may add a feature, or rename and drop tests, in plain view of a reviewer. */
  isRange?: boolean;
}

export async function applyClaim(
  snapshots: Snapshots,
  base: Tree,
  patches: Patches,
): Promise<Claim | { problem: string }> {
  const { isForeign } = patches;
  const red = await applyPatch(snapshots, base, patches.test, { isForeign });
  if ("conflict" in red) return { problem: `The test patch does not apply: ${red.conflict}` };
  if (patches.fix === undefined) return { red: red.tree, symptom: patches.symptom };
  const green = await applyPatch(snapshots, red.tree, patches.fix, { isForeign });
  if ("conflict" in green) return { problem: `The fix does not apply: ${green.conflict}` };
  return { red: red.tree, green: green.tree, symptom: patches.symptom };
}
