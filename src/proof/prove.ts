import { sha256 } from "../records/hash.ts";
import type { Receipt, SuiteCheck, Symptom, Trial } from "../records/receipt.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { applyClaim, type Claim, type Patches } from "./claim.ts";
import type { Lab } from "./lab.ts";
import type { Contender } from "./pool-members.ts";
import { untried } from "./proceedings.ts";
import { SuiteChecker } from "./suite-check.ts";
import { tryClaim } from "./trial.ts";

export async function tryPatches(lab: Lab, patches: Patches): Promise<Trial> {
  const claim = await applyClaim(lab.snapshots, lab.base, patches);
  return "problem" in claim ? untried("rejected", claim.problem) : tryClaim(lab, claim);
}

/** Runs the suite for the claims that went red, then green. The others get null. */
export async function checkSuite(
  lab: Lab,
  tried: { claim: Claim | Patches; trial: Trial }[],
): Promise<(SuiteCheck | null)[]> {
  const contenders = new Map<number, Contender>();
  for (const [at, { claim: given, trial }] of tried.entries()) {
    if (trial.outcome !== "red-then-green") continue;
    const claim = "red" in given ? given : await applyClaim(lab.snapshots, lab.base, given);
    if ("red" in claim && claim.green)
      contenders.set(at, {
        claim: { ...claim, green: claim.green },
        revisedTests: trial.revised_tests,
        testFiles: trial.tests.map(({ file }) => file),
      });
  }
  const checks = await new SuiteChecker(lab).check([...contenders.values()]);
  const byIndex = new Map([...contenders.keys()].map((at, nth) => [at, checks[nth]]));
  return tried.map((_, at) => byIndex.get(at) ?? null);
}

/** The whole proof of each claim: red, green, and one shared run of the suite. */
export async function proveAll(lab: Lab, claims: Patches[]): Promise<Receipt[]> {
  const tried = await Promise.all(
    claims.map(async (claim) => ({ claim, trial: await tryPatches(lab, claim) })),
  );
  const checks = await checkSuite(lab, tried);
  return tried.map(({ claim, trial }, at) =>
    receiptFor(claim, trial, checks[at] ?? null, lab.base, lab.settings.sandbox.name),
  );
}

/** The one place that says `proven`. */
export function receiptFor(
  claim: { test: string | Buffer; fix?: string | Buffer; symptom: Symptom },
  { outcome, flaky: _flaky, unshown: _unshown, ...trial }: Trial,
  suite: SuiteCheck | null,
  tree: Tree,
  sandbox: string,
): Receipt {
  const ruling = (): Pick<Receipt, "verdict" | "reason"> => {
    if (outcome !== "red-then-green") return { verdict: outcome, reason: trial.reason };
    if (suite?.outcome === "kept") return { verdict: "proven", reason: `${trial.reason} ${suite.reason}` };
    return {
      verdict: suite?.outcome === "broken" ? "rejected" : "not-run",
      reason: suite?.reason ?? "The suite did not run.",
    };
  };
  return {
    ...trial,
    ...ruling(),
    symptom: claim.symptom,
    tree,
    test_patch_sha256: sha256(claim.test),
    fix_patch_sha256: claim.fix === undefined ? null : sha256(claim.fix),
    sandbox,
    suite,
  };
}
