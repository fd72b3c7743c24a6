import { Severity } from "../../records/bug.ts";
import type { Claimed } from "../finding.ts";
import { byPlace } from "../prove/prove.ts";

/** Each signal only breaks the ties of those before it. */
const SIGNALS: ((bug: Claimed) => number | boolean)[] = [
  // The one judgement made with all the bugs in view.
  ({ impact = 0 }) => impact,
  ({ candidate, judgement }) => -Severity.options.indexOf((judgement ?? candidate).severity),
  // A maintainer once wrote the old expectation down, so the bug is open to argument.
  ({ trial }) => trial.revised_tests.length === 0,
  ({ candidate }) => candidate.intent !== null,
  ({ claim }) => claim.fix !== undefined,
  ({ duplicates }) => duplicates.length,
];

export function byImportance(a: Claimed, b: Claimed): number {
  const difference = SIGNALS.map((signal) => Number(signal(b)) - Number(signal(a))).find(Boolean);
  return (
    difference ??
    (byPlace(a.candidate, b.candidate) || a.candidate.fingerprint.localeCompare(b.candidate.fingerprint))
  );
}
