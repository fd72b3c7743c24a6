import type { Unproven } from "../../records/bug.ts";
import type { Audit } from "../context.ts";
import { hasJudges } from "../reconcile.ts";
import { isStillThere } from "../results/spec-replay.ts";

/**
 * What an earlier challenge rejected, where this run holds no challenge of its own. It reuses the answers that
 * reported and proved those candidates, so they would otherwise come back as bugs.
 */
export function standingRulings(audit: Audit): Unproven[] {
  if (hasJudges(audit) || !audit.run.with_seeds) return [];
  return audit.run.overruled.filter(({ location, intent }) =>
    [location, intent].every((words) => !words || isStillThere(words, audit.read)),
  );
}
