import { type Candidate, loggedTitle } from "../../records/bug.ts";
import { locate } from "../../records/quotes.ts";
import type { Audit } from "../context.ts";
import { type Finding, isClaimed } from "../finding.ts";
import type { Toolchain } from "../survey.ts";
import { retryClaim } from "./trial.ts";

/** Tries an earlier audit's bugs again, so that none is lost because this run's reader passed over it. */
export async function carryOver(audit: Audit, toolchain: Toolchain, found: Finding[]): Promise<Finding[]> {
  const claimedAgain = new Set(found.filter(isClaimed).map(({ candidate }) => candidate.fingerprint));
  const carried = audit.run.earlier.filter(({ bug }) => !claimedAgain.has(bug.fingerprint));
  const findings: Finding[] = await Promise.all(
    carried.map(async ({ bug, claim }) => {
      const location = { path: bug.file, line: bug.line, quote: bug.quote };
      const moved = locate(location, audit.read(bug.file), true);
      const intent = bug.citation && locate(bug.citation, audit.read(bug.citation.path), true);
      const candidate: Candidate = {
        fingerprint: bug.fingerprint,
        title: bug.title,
        severity: bug.severity,
        location: "problem" in moved ? location : moved,
        intent: intent && "problem" in intent ? null : intent,
        expected: bug.documented_intent,
        actual: bug.code_behavior,
        reproduction: bug.reproduction,
        source: bug.source,
        security: bug.security,
        requirement: null,
      };
      // Its test would stay red for ever, though the example that it came from has been corrected.
      if (bug.source === "doc-example" && !candidate.intent) {
        const reason = "The example that it came from has changed.";
        return { candidate, batch: bug.file, duplicates: [], status: "gone" as const, reason };
      }
      const tried = await retryClaim(audit, toolchain, claim, loggedTitle(bug));
      return {
        candidate,
        batch: bug.file,
        duplicates: bug.duplicates,
        explanation: bug.proposed_fix,
        suite: null,
        ...tried,
      };
    }),
  );
  audit.onTried?.(findings);
  return findings;
}
