import { z } from "zod";
import type { AuditRun } from "../../records/audit.ts";
import type { Bug } from "../../records/bug.ts";
import type { Audit } from "../context.ts";

interface Reported {
  candidate: { fingerprint: string };
  duplicates: { fingerprint: string }[];
}

/** Bug numbers by fingerprint. */
const Assigned = z.record(z.string(), z.int());

export const bugNumber = (id: string): number => Number(id.slice("BUG-".length));
export const bugId = (number: number): string => `BUG-${String(number).padStart(3, "0")}`;

/** The fingerprints of all the reports of one bug. */
export const printsOf = (bug: Bug): string[] =>
  [bug, ...bug.duplicates].map(({ fingerprint }) => fingerprint);

/** The ids that were given before this run, by fingerprint. */
export function earlierIds({
  seeds,
  earlier_contradictions,
  set_aside,
  earlier,
}: AuditRun): Map<string, string> {
  const known = [...seeds, ...earlier_contradictions, ...[...set_aside, ...earlier].map(({ bug }) => bug)];
  return new Map(known.flatMap(({ fingerprint, id }) => (id ? [[fingerprint, id]] : [])));
}

/** Gives new bugs the next numbers, in the given order. A number is never changed or used again. */
export function assignIds({ engine, run }: Audit, bugs: Reported[]): string[] {
  const earlier = Object.fromEntries([...earlierIds(run)].map(([print, id]) => [print, bugNumber(id)]));
  // The committed results outrank the ledger: they may have come from another clone.
  const taken = new Set(Object.values(earlier));
  const merged = (entries: Record<string, number>[]): Record<string, number> => ({
    ...Object.fromEntries(entries.flatMap(Object.entries).filter(([, number]) => !taken.has(number))),
    ...earlier,
  });
  const numberOf = (
    { candidate, duplicates }: Reported,
    numbers: Record<string, number>,
  ): number | undefined => {
    // A new report that took in an earlier bug goes on under that bug's id.
    const inherited = duplicates.filter(
      ({ fingerprint }) => !bugs.some((bug) => bug.candidate.fingerprint === fingerprint),
    );
    return [candidate, ...inherited].map(({ fingerprint }) => numbers[fingerprint]).find(Boolean);
  };

  const entries = engine.ledger("bug-ids", Assigned, (decided) => {
    const numbers = merged(decided);
    const highest = Math.max(run.highest_bug_number, ...Object.values(numbers));
    const unnumbered = bugs.filter((bug) => numberOf(bug, numbers) === undefined);
    if (unnumbered.length === 0) return undefined;
    return Object.fromEntries(
      unnumbered.map(({ candidate }, at) => [candidate.fingerprint, highest + at + 1]),
    );
  });
  const numbers = merged(entries);
  return bugs.map((bug) => bugId(numberOf(bug, numbers) as number));
}
