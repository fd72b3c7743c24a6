import { sum } from "../../records/collections.ts";
import { sha256 } from "../../records/hash.ts";

export interface Weighed {
  size: number;
  /** Stays the same under small edits. */
  name: string;
}

/**
 * Cuts a list into runs of at most `limit`, keeping its order. Each cut falls near the middle, where a name's
 * hash is lowest: filling batches in turn would let one edit shift all later ones, and reopen their orders.
 */
export function inBatches<T>(items: T[], weigh: (item: T) => Weighed, limit: number): T[][] {
  const halve = (part: { item: T; size: number; hash: string }[]): T[][] => {
    const total = sum(part.map(({ size }) => size));
    if (total <= limit || part.length === 1) return [part.map(({ item }) => item)];
    let before = 0;
    const cuts = part.slice(1).map(({ hash }, at) => {
      before += part[at]?.size ?? 0;
      return { at: at + 1, hash, offCentre: Math.max(Math.abs(before / total - 0.5), 0.15) };
    });
    const { at } = cuts.reduce((best, cut) =>
      (cut.offCentre - best.offCentre || (cut.hash < best.hash ? -1 : 1)) < 0 ? cut : best,
    );
    return [...halve(part.slice(0, at)), ...halve(part.slice(at))];
  };
  const weighed = items.map((item) => {
    const { size, name } = weigh(item);
    return { item, size, hash: sha256(name) };
  });
  return items.length ? halve(weighed) : [];
}
