import MiniSearch from "minisearch";
import { groupBy, unique } from "../../records/collections.ts";
import { filesOfPatch } from "../../records/patch.ts";
import type { Span } from "../../records/survey.ts";
import type { Claimed } from "../finding.ts";

/** Each pair costs a test run, so a bug is tried only against this many others. */
const LOOKALIKES_PER_BUG = 6;
/** Being in the same lines counts for this many times as much as words alone. */
const SAME_PLACE = 3;
const DIFF_CONTEXT = 3;
const TELLING_WORDS = 30;
/** A word that more bugs use tells little, and looking it up would compare each bug with all the others. */
const MOST_BUGS_PER_WORD = 25;

/** Ordered pairs of a bug with a fix, and another that reads like it or lies in the same lines. */
export function lookalikePairs(bugs: Claimed[]): [fixer: Claimed, other: Claimed][] {
  const texts = bugs.map(({ candidate: { title, actual, reproduction } }, id) => ({
    id,
    title,
    text: `${actual} ${reproduction}`,
  }));
  const index = new MiniSearch<(typeof texts)[number]>({ fields: ["title", "text"] });
  index.addAll(texts);
  const tokenize: (text: string) => string[] = MiniSearch.getDefault("tokenize");
  const wordsOf = texts.map(({ title, text }) => unique(tokenize(`${title} ${text}`.toLowerCase())));
  const uses = groupBy(wordsOf.flat(), (word) => word);
  const places = bugs.map(placesOf);
  const byFile = groupBy(
    places.flatMap((spans, id) => spans.map((span) => ({ ...span, id }))),
    ({ path }) => path,
  );

  const pairs = new Map<string, [Claimed, Claimed]>();
  for (const [id, words] of wordsOf.entries()) {
    const overlapping = (places[id] ?? []).flatMap(({ path, start, end }) =>
      (byFile.get(path) ?? [])
        .filter((other) => other.start <= end + 1 && start <= other.end + 1)
        .map((other) => other.id),
    );
    const nearby = new Set(overlapping);
    const telling = words.filter((word) => (uses.get(word)?.length ?? 0) <= MOST_BUGS_PER_WORD);
    const similar = index.search(telling.slice(0, TELLING_WORDS).join(" "), {
      boost: { title: 2 },
      boostDocument: (other) => (nearby.has(other) ? SAME_PLACE : 1),
    });
    const ranked = new Set<number>([...similar.map((found) => found.id), ...nearby]);
    ranked.delete(id);
    for (const other of [...ranked].slice(0, LOOKALIKES_PER_BUG)) {
      const [a, b] = [bugs[id] as Claimed, bugs[other] as Claimed];
      pairs.set(`${id} ${other}`, [a, b]).set(`${other} ${id}`, [b, a]);
    }
  }
  // One lucky run says nothing about an intermittent failure.
  return [...pairs.values()].filter(
    ([fixer, other]) => fixer.claim.fix !== undefined && other.claim.symptom !== "intermittent",
  );
}

function placesOf({ candidate: { location }, claim }: Claimed): Span[] {
  const changed = filesOfPatch(claim.fix ?? "").flatMap(({ oldFileName = "", hunks }) =>
    hunks.map(({ oldStart, oldLines }) => {
      const [start, end] = [oldStart + DIFF_CONTEXT, oldStart + oldLines - 1 - DIFF_CONTEXT];
      return {
        path: oldFileName.replace(/^a\//, ""),
        start: Math.min(start, end),
        end: Math.max(start, end),
      };
    }),
  );
  return [{ path: location.path, start: location.line, end: location.line }, ...changed];
}
