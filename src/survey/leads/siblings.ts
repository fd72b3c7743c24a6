import { posix } from "node:path";
import { groupBy, sum, unique, uniqueBy } from "../../records/collections.ts";
import type { Definition } from "../outline.ts";
import { brief, briefList, placeOf, type Weighed } from "./source.ts";

export interface Operation extends Definition {
  path: string;
  /** Its lines of code, without comments. */
  size: number;
}

const OPPOSITES = new Map(
  [
    ...[
      "encode decode",
      "serialize deserialize",
      "serialise deserialise",
      "marshal unmarshal",
      "pack unpack",
    ],
    ...["encrypt decrypt", "compress decompress", "escape unescape", "quote unquote", "parse stringify"],
    ...[
      "dump load",
      "dumps loads",
      "save load",
      "open close",
      "acquire release",
      "lock unlock",
      "start stop",
    ],
    ...[
      "connect disconnect",
      "register unregister",
      "subscribe unsubscribe",
      "attach detach",
      "setup teardown",
    ],
    ...[
      "enable disable",
      "suspend resume",
      "freeze restore",
      "alloc free",
      "mount unmount",
      "install uninstall",
    ],
  ].map((pair) => pair.split(" ") as [string, string]),
);
/** Every class has these, so sharing them says nothing. */
const COMMONPLACE =
  /^(__\w+__|constructor|init|new|main|run|default|from|fmt|drop|clone|eq|hash|equals|hashCode|toString|String|Error)$/;
/** Shorter functions have no room to differ. */
const FEWEST_LINES = 6;
/** More implementations than this are a framework's plug-ins, which nobody compares in pairs. */
const MOST_IMPLEMENTATIONS = 5;

const sizeOf = ({ size }: Operation): number => size;
const wordsOf = (name: string): string[] =>
  name.split(/_|(?<=[a-z\d])(?=[A-Z])/).map((word) => word.toLowerCase());
const homeOf = ({ path, owner }: Operation): string => `${path} ${owner}`;
const named = ({ owner, name, path, start }: Operation): string =>
  `${brief(owner ? `${owner}.${name}` : name)} (${placeOf(path, start)})`;

export const isComparable = ({ owner, size }: Operation): boolean =>
  owner !== undefined && size >= FEWEST_LINES;

/** Code that does one job twice, or does and undoes it, and so should agree. */
export const siblingLeads = (operations: Operation[]): Weighed[] => [
  ...implementations(operations),
  ...counterparts(operations),
];

/** A lead in each file concerned, because each may be in another unit. */
const leadsAt = (places: Operation[], text: string, weight: number): Weighed[] =>
  uniqueBy(places, ({ path }) => path)
    .reverse()
    .map(({ path, start }) => ({
      kind: "sibling",
      path,
      line: start,
      text,
      weight,
    }));

/** Classes, or files, that have several functions of the same names. */
function implementations(operations: Operation[]): Weighed[] {
  // C has no classes: `pci_reset` and `mmio_reset` are one operation.
  const jobOf = ({ path, name }: Operation): string =>
    path.endsWith(".c") ? name.replace(/^[a-z\d]+_/, "*_") : name;
  const namesakes = groupBy(
    operations.filter(({ name }) => !COMMONPLACE.test(name)),
    (operation) => `${posix.extname(operation.path)} ${operation.owner === ""} ${jobOf(operation)}`,
  );
  const shared = [...namesakes.values()]
    // Of several overloads, the last has the body.
    .map((group) => uniqueBy(group.toReversed(), homeOf).reverse())
    .filter(({ length }) => length >= 2 && length <= MOST_IMPLEMENTATIONS);
  return [...groupBy(shared, (group) => group.map(homeOf).join("\n")).values()].flatMap((jobs) => {
    const substance = (group: Operation[]): number => Math.min(...group.map(sizeOf));
    const [largest = []] = jobs.sort((a, b) => substance(b) - substance(a));
    if (jobs.length < 2 || sum(jobs.map(substance)) < 5 * FEWEST_LINES) return [];
    const homes = largest.map(({ owner, path, start }) =>
      owner ? `${brief(owner)} (${placeOf(path, start)})` : placeOf(path, start),
    );
    const names = jobs.flatMap((group) => unique(group.map(({ name }) => name)).join(" / "));
    return leadsAt(
      largest,
      `${homes.join(", ")} each implement ${briefList(names, 4)}.`,
      sum(jobs.map(substance)),
    );
  });
}

function counterparts(operations: Operation[]): Weighed[] {
  const keyOf = ({ path, owner }: Operation, words: string[]): string =>
    `${posix.dirname(path)} ${owner} ${words}`;
  const byWords = groupBy(operations, (operation) => keyOf(operation, wordsOf(operation.name)));
  return [...byWords.values()].flatMap(([operation]) => {
    if (!operation) return [];
    const words = wordsOf(operation.name);
    const plain = words.filter((word) => word !== "sync" && word !== "async");
    const twins =
      plain.length < words.length ? [plain, words.map((word) => word.replace(/^sync$/, "async"))] : [];
    const opposite = words.map((word) => OPPOSITES.get(word) ?? word);
    const wanted = [
      ...twins.map((twin) => [twin, "should behave as"] as const),
      [opposite, "is undone by"] as const,
    ];
    return wanted.flatMap(([other, relation]) => {
      const found = `${other}` === `${words}` ? [] : (byWords.get(keyOf(operation, [...other])) ?? []);
      const match =
        found.find(({ path }) => path === operation.path) ?? (found.length === 1 ? found[0] : undefined);
      if (!match) return [];
      const text = `${named(operation)} ${relation} ${named(match)}.`;
      return leadsAt(unique([operation, match]), text, sizeOf(operation) + sizeOf(match));
    });
  });
}
