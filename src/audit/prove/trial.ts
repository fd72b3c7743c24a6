import type { StepSpec } from "../../engine/step.ts";
import { tryPatches } from "../../proof/prove.ts";
import { type StoredClaim, Trial } from "../../records/receipt.ts";
import type { Audit } from "../context.ts";
import type { Toolchain } from "../survey.ts";

export function trialStep(
  audit: Audit,
  toolchain: Toolchain,
  claim: StoredClaim,
  title: string,
): StepSpec<Trial> {
  return {
    key: {
      kind: "trial",
      version: 1,
      path: "",
      inputs: [audit.run.snapshot.tree, claim, toolchain.fingerprint],
    },
    title: `Red and green: ${title}`,
    schema: Trial,
    runsTests: true,
    work: async () => tryPatches(await audit.lab(), claim),
    isFailure: ({ outcome, flaky }) => flaky || outcome === "not-run",
    summarise: ({ outcome }) => `${outcome.replaceAll("-", " ")}: ${title}`,
  };
}

/** Tries a claim that may be older than the snapshot. Where its fix no longer fits, its test may still stand. */
export async function retryClaim(
  audit: Audit,
  toolchain: Toolchain,
  claim: StoredClaim,
  title: string,
): Promise<{ claim: StoredClaim; trial: Trial }> {
  const trial = await audit.engine.step(trialStep(audit, toolchain, claim, title));
  if (trial.outcome !== "rejected" || trial.flaky || claim.fix === undefined) return { claim, trial };
  const testAlone = { test: claim.test, symptom: claim.symptom };
  return { claim: testAlone, trial: await audit.engine.step(trialStep(audit, toolchain, testAlone, title)) };
}
