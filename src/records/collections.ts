export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** The first item of each key, in order. */
export const uniqueBy = <T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] =>
  [...groupBy(items, keyOf).values()].map(([first]) => first as T);

export const sum = (amounts: readonly number[]): number => amounts.reduce((total, n) => total + n, 0);

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Computes a value at most once per key. */
export function cached<K, V>(cache: Map<K, V>, key: K, compute: () => V): V {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as V;
}

/** How many items at the start of a sorted list pass the test, found by halving. */
export function countWhile<T>(items: ArrayLike<T>, passes: (item: T) => boolean): number {
  let [from, to] = [0, items.length];
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (passes(items[middle] as T)) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** Joins records whose every field is a list. */
export const addUp = <T extends object>(empty: T, parts: Partial<T>[]): T =>
  Object.fromEntries(
    Object.keys(empty).map((field) => [field, parts.flatMap((part) => part[field as keyof T] ?? [])]),
  ) as T;

/** As few batches as will hold the items, in order, and of nearly one size. */
export function evenBatches<T>(items: readonly T[], size: number): T[][] {
  const batchCount = Math.ceil(items.length / size);
  const batches = groupBy(items.entries(), ([at]) => Math.floor((at * batchCount) / items.length));
  return [...batches.values()].map((batch) => batch.map(([, item]) => item));
}
