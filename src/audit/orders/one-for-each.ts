import { groupBy } from "../../records/collections.ts";
import { listSome } from "../../records/text.ts";

/** Why a list of names is not the wanted one: nothing may be skipped, doubled or lumped into a range. */
export function oneForEach(noun: string, wanted: string[], given: string[]): string[] {
  const counts = groupBy(given, (name) => name);
  const missing = wanted.filter((name) => !counts.has(name));
  const repeated = wanted.filter((name) => (counts.get(name)?.length ?? 0) > 1);
  return [
    ...(missing.length ? [`There is no ${noun} for ${listSome(missing, 50)}. Give one for each.`] : []),
    ...(repeated.length ? [`There is more than one ${noun} for ${listSome(repeated, 50)}. Keep one.`] : []),
  ];
}
