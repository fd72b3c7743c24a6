import type { Bug } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import type { Dispositions } from "../../records/disposition.ts";
import { fingerprint } from "../../records/hash.ts";
import { listSome } from "../../records/text.ts";
import { printsOf } from "../conclude/bug-ids.ts";
import { knownBugs } from "../results/read.ts";
import { highestOf, type Side } from "./renumber.ts";

/**
 * The host's results with the guest's bugs and decisions, once their ids are distinct. A receipt holds only for
 * the code that it ran on, so the guest's bugs are dormant until the next audit proves them again.
 */
export function combine(host: Side, guest: Side, base: Side | undefined): Side & { added: string[] } {
  const { record } = host.results;
  const hostIds = new Set(knownBugs(host.results).map(({ id }) => id));
  // One that the base had and the host has not, the host saw go.
  const inBase = new Set(base && knownBugs(base.results).flatMap(printsOf));
  const isAdded = (bug: Bug): boolean => !hostIds.has(bug.id) && !inBase.has(bug.fingerprint);
  const dormant = [...guest.results.bugs, ...guest.results.dormant]
    .filter(({ bug }) => isAdded(bug))
    .map(({ bug, claim }) => ({ bug: { ...bug, req_id: null }, claim }));
  const contradictions = guest.results.contradictions
    .filter(isAdded)
    .map((bug) => ({ ...bug, req_id: null }));
  const hidden = guest.results.record.private.filter((id) => !base?.results.record.private.includes(id));
  const added = unique([
    ...dormant.map(({ bug }) => bug.id),
    ...contradictions.map(({ id }) => id),
    ...hidden,
  ]).sort();
  const waiting = dormant.map(({ bug }) => bug.id);
  const remark = `Merged from another branch, and kept in dormant.json until the next audit proves them on the merged code: ${listSome(waiting, 50)}.`;
  // Under the id of either run, that run's store would write its own results over these.
  const id = `${record.run.id.replace(/-merged-\w+$/, "")}-merged-${fingerprint([record, guest.results.record]).slice(0, 4)}`;
  return {
    added,
    dispositions: laterOf(host.dispositions, guest.dispositions),
    results: {
      ...host.results,
      dormant: [...host.results.dormant, ...dormant],
      contradictions: [...host.results.contradictions, ...contradictions],
      record: {
        ...record,
        run: { ...record.run, id },
        remarks: [...record.remarks, ...(waiting.length ? [remark] : [])],
        private: unique([...record.private, ...hidden]),
        joined: [...(record.joined ?? []), ...contradictions.map(({ id }) => id)],
        highest_bug_number: Math.max(highestOf(host), highestOf(guest)),
      },
    },
  };
}

/** A release can't be taken back, so it outlasts a later decision. */
function laterOf(one: Dispositions, other: Dispositions): Dispositions {
  return Object.fromEntries(
    Object.keys({ ...one, ...other }).map((id) => {
      const [a = {}, b = {}] = [one[id], other[id]];
      const later = !a.disposition || (b.decided_at ?? "") > (a.decided_at ?? "") ? b : a;
      return [id, { ...later, released_at: a.released_at ?? b.released_at }];
    }),
  );
}
