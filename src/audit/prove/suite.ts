import { z } from "zod";
import { checkSuite } from "../../proof/prove.ts";
import { groupBy } from "../../records/collections.ts";
import { SuiteCheck } from "../../records/receipt.ts";
import type { Audit } from "../context.ts";
import { type Claimed, type Finding, isClaimed } from "../finding.ts";
import type { Toolchain } from "../survey.ts";
import { repairClaims } from "./prove.ts";

/** Runs the project's suite against all fixes. One that breaks it goes back to a model once, with the failure. */
export async function checkAgainstSuite(
  audit: Audit,
  toolchain: Toolchain,
  findings: Finding[],
): Promise<Finding[]> {
  const checked = await runPool(audit, toolchain, findings);
  const isBroken = (finding: Finding): finding is Claimed =>
    isClaimed(finding) && finding.suite?.outcome === "broken";
  if (!audit.run.with_model) return checked;
  const batches = [...groupBy(checked.filter(isBroken), ({ batch }) => batch)];
  const repaired = await Promise.all(
    batches.map(([batch, failed]) => repairClaims(audit, toolchain, batch, failed)),
  );
  return [
    ...checked.filter((finding) => !isBroken(finding)),
    ...(await runPool(audit, toolchain, repaired.flat())),
  ];
}

async function runPool(audit: Audit, toolchain: Toolchain, findings: Finding[]): Promise<Finding[]> {
  const pool = findings.filter(isClaimed).filter(({ trial }) => trial.outcome === "red-then-green");
  if (pool.length === 0) return findings;
  const checks = await audit.engine.step({
    key: {
      kind: "suite",
      version: 1,
      path: "",
      inputs: [audit.run.snapshot.tree, pool.map(({ claim }) => claim), toolchain.fingerprint],
    },
    title: `Running the project's suite against ${pool.length === 1 ? "the fix" : `${pool.length} fixes`}`,
    schema: z.array(SuiteCheck.nullable()),
    runsTests: true,
    work: async () => checkSuite(await audit.lab(), pool),
    isFailure: (results) => results.some((check) => check?.outcome === "not-run"),
    summarise: (results) =>
      `Fixes that keep the suite passing: ${results.filter((check) => check?.outcome === "kept").length} of ${results.length}.`,
  });
  const suites = new Map<Finding, SuiteCheck | null>(
    pool.map((finding, at) => [finding, checks[at] ?? null]),
  );
  const checked = findings.map((finding) =>
    suites.has(finding) ? { ...finding, suite: suites.get(finding) ?? null } : finding,
  );
  audit.onTried?.(checked);
  return checked;
}
