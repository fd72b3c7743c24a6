import { isDemoted, type Unproven } from "../../records/bug.ts";
import { type Finding, isClaimed } from "../finding.ts";

const REVIVALS: Record<Unproven["status"], string> = {
  withdrawn: "A run that shows the behaviour, and a promise that it breaks.",
  challenged: "A promise or standard that the ruling overlooked.",
  rejected: "A test that is red every time, and a fix that keeps the suite.",
  inspected: "A test that calls the code instead of reading it.",
  "not-run": "A test runner that works here.",
  gone: "Its test going red again.",
};

/** Why a finding is no bug, and what would revive it. Undefined for one that stands, or may yet. */
export function unprovenOf(finding: Finding): Unproven | undefined {
  const failure = failureOf(finding);
  return (
    failure && { ...finding.candidate, ...failure, revival: failure.revival ?? REVIVALS[failure.status] }
  );
}

export const demotedAmong = (findings: Finding[]): Unproven[] =>
  findings.flatMap((finding) => unprovenOf(finding) ?? []).filter(isDemoted);

function failureOf(
  finding: Finding,
): Pick<Unproven, "status" | "reason" | "revival" | "challenge"> | undefined {
  if (!isClaimed(finding))
    return { status: finding.status, reason: finding.reason, revival: finding.revival };
  const { trial, suite, judgement } = finding;
  if (judgement?.challenge.verdict === "REJECTED") {
    const { challenge, revival } = judgement;
    return { status: "challenged", reason: challenge.ruling, revival, challenge };
  }
  if (trial.unshown === "new-tests-pass")
    return { status: "gone", reason: "Its test was red on an earlier snapshot, and passes now." };
  if (trial.outcome !== "red-then-green" && trial.outcome !== "reproduced")
    return { status: trial.outcome, reason: trial.reason };
  if (!suite || suite.outcome === "kept") return undefined;
  return { status: suite.outcome === "broken" ? "rejected" : "not-run", reason: suite.reason };
}
