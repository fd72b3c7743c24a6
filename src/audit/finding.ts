import type { Bug, Candidate, Challenge, Group, Severity, SpecChange, Unproven } from "../records/bug.ts";
import type { StoredClaim, SuiteCheck, Trial } from "../records/receipt.ts";

interface Reported {
  candidate: Candidate;
  /** The order that it was proved in, or would be. */
  batch: string;
  duplicates: Bug["duplicates"];
}

/** A candidate with a test, and what running that test showed. */
export interface Claimed extends Reported {
  claim: StoredClaim;
  /** What the fix does, in its author's words. */
  explanation: string;
  trial: Trial;
  suite: SuiteCheck | null;
  judgement?: Judgement;
  /** Why it was due a challenge and got none. */
  unheard?: string;
  /** From 1 to 5, once it is triaged. */
  impact?: number;
  group?: Group;
}

/** What came of a challenge. */
export interface Judgement {
  challenge: Challenge;
  severity: Severity;
  disposition: "code-fix" | "spec-fix" | "upstream-spec-issue";
  spec_change: SpecChange | null;
  revival?: string;
}

/** A candidate that got no test. */
interface Unclaimed extends Reported {
  status: Unproven["status"];
  reason: string;
  revival?: string;
}

export type Finding = Claimed | Unclaimed;

export const isClaimed = (finding: Finding): finding is Claimed => "claim" in finding;

/** Whether the runs bear it out: proven, or at least reproduced. */
export const holds = (finding: Finding): finding is Claimed =>
  isClaimed(finding) && (finding.trial.outcome === "reproduced" || finding.suite?.outcome === "kept");

export const isOverruled = (finding: Finding): boolean =>
  isClaimed(finding) && finding.judgement?.challenge.verdict === "REJECTED";

/** Whether it will be reported as a bug. */
export const stands = (finding: Finding): finding is Claimed => holds(finding) && !isOverruled(finding);

export const asDuplicate = ({
  fingerprint,
  title,
  location,
  source,
  security,
}: Candidate): Bug["duplicates"][number] => ({ fingerprint, source, title, location, security });
