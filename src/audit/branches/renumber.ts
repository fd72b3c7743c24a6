import type { Results } from "../../records/audit.ts";
import type { Bug } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import type { Dispositions } from "../../records/disposition.ts";
import { badInput } from "../../records/failure.ts";
import { bugId, bugNumber, printsOf } from "../conclude/bug-ids.ts";
import { knownBugs } from "../results/read.ts";

/** One branch's results, with its private bugs if this clone has them. */
export interface Side {
  results: Results;
  dispositions: Dispositions;
}

/** New ids by old ones. */
type Renaming = Map<string, string>;

const idsOf = ({ results, dispositions }: Side): string[] =>
  unique([
    ...knownBugs(results).map(({ id }) => id),
    ...results.record.private,
    ...Object.keys(dispositions),
  ]).sort((a, b) => bugNumber(a) - bugNumber(b));

export const highestOf = (side: Side): number =>
  Math.max(side.results.record.highest_bug_number, ...idsOf(side).map(bugNumber));

/** Its only copy is in another clone, which would not know it under a new id. */
const isPinned = ({ results }: Side, id: string): boolean =>
  results.record.private.includes(id) && !knownBugs(results).some((bug) => bug.id === id);

/**
 * Gives each bug of two branches one id, and no id to two bugs. Numbers up to `shared` were given before the
 * branches parted. Where later ones collide, the guest's bug moves.
 */
export function renumber(host: Side, guest: Side, shared: number): Record<"host" | "guest", Renaming> {
  const renamings = { host: new Map<string, string>(), guest: new Map<string, string>() };
  const hostIds = new Map(
    knownBugs(host.results).flatMap((bug) => printsOf(bug).map((print) => [print, bug.id])),
  );
  const twins = new Map(
    knownBugs(guest.results).map((bug) => [
      bug.id,
      printsOf(bug)
        .map((print) => hostIds.get(print))
        .find(Boolean),
    ]),
  );
  const hostHighest = highestOf(host);
  let highest = Math.max(hostHighest, highestOf(guest));
  for (const id of idsOf(guest)) {
    if (twins.get(id) || bugNumber(id) <= shared || bugNumber(id) > hostHighest) continue;
    if (isPinned(guest, id) && isPinned(host, id))
      throw badInput(
        `Each branch has a private ${id}, and this clone holds neither. Merge in a clone that holds one of them.`,
      );
    renamings[isPinned(guest, id) ? "host" : "guest"].set(id, bugId(++highest));
  }
  for (const [id, twin] of twins) {
    const final = twin && (renamings.host.get(twin) ?? twin);
    if (final && final !== id) renamings.guest.set(id, final);
  }
  return renamings;
}

export function renamed({ results, dispositions }: Side, renaming: Renaming): Side {
  const rename = (id: string): string => renaming.get(id) ?? id;
  const renameBug = (bug: Bug): Bug => ({ ...bug, id: rename(bug.id) });
  const { record, bugs, dormant, contradictions, unproven } = results;
  return {
    dispositions: Object.fromEntries(Object.entries(dispositions).map(([id, entry]) => [rename(id), entry])),
    results: {
      ...results,
      record: { ...record, private: record.private.map(rename), joined: record.joined?.map(rename) },
      bugs: bugs.map((entry) => ({ ...entry, bug: renameBug(entry.bug) })),
      dormant: dormant.map((entry) => ({ ...entry, bug: renameBug(entry.bug) })),
      contradictions: contradictions.map(renameBug),
      unproven: unproven.map((candidate) => ({ ...candidate, was: candidate.was && rename(candidate.was) })),
    },
  };
}
