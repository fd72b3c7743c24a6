import { runsPhase } from "../records/plan.ts";
import type { Audit } from "./context.ts";
import { type Finding, holds, isOverruled } from "./finding.ts";
import { challenge } from "./judge/challenge.ts";
import { mergeDuplicates } from "./prove/merge.ts";
import { checkAgainstSuite } from "./prove/suite.ts";
import type { Study } from "./study.ts";

/** Whether models judge the bugs once they are proved. At `quick` the author of each test is the only judge. */
export const hasJudges = ({ run }: Audit): boolean =>
  run.with_model && run.effort !== "quick" && runsPhase(run, "reconcile");

/** Runs the suite against fresh findings, merges them with those that are settled, and has them challenged. */
export async function reconcile(study: Study, settled: Finding[], fresh: Finding[]): Promise<Finding[]> {
  if (fresh.length === 0) return settled;
  const toolchain = await study.toolchain();
  const standing = settled.filter((finding) => !isOverruled(finding));
  const have = new Set(standing.filter(holds).map(({ candidate }) => candidate.fingerprint));
  const checked = await checkAgainstSuite(
    study,
    toolchain,
    fresh.filter(({ candidate }) => !have.has(candidate.fingerprint)),
  );
  // An overruled bug absorbs nothing, or no new report could ever revive it.
  const merged = await mergeDuplicates(study, toolchain, [...standing, ...checked], new Set(standing));
  const present = new Set(merged.map(({ candidate }) => candidate.fingerprint));
  const judged = hasJudges(study) ? await challenge(study, merged) : merged;
  study.onTried?.(judged);
  return [
    ...judged,
    ...settled.filter((finding) => isOverruled(finding) && !present.has(finding.candidate.fingerprint)),
  ];
}
