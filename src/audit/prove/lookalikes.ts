import MiniSearch from "minisearch";
import { z } from "zod";
import { groupBy, unique } from "../../records/collections.ts";
import { filesOfPatch } from "../../records/patch.ts";
import type { Span } from "../../records/survey.ts";
import type { Audit } from "../context.ts";
import type { Claimed } from "../finding.ts";

/** Each pair costs a test run, so a bug is tried only against this many others. */
const LOOKALIKES_PER_BUG = 6;
/** Being in the same lines counts for this many times as much as words alone. */
const SAME_PLACE = 3;
const DIFF_CONTEXT = 3;
const TELLING_WORDS = 30;
/** A word that more bugs use tells little, and looking it up would compare each bug with all the others. */
const MOST_BUGS_PER_WORD = 25;

/** All that bugs are compared by. `id` is the bug's place in its list. */
interface Likeness {
  id: number;
  title: string;
  text: string;
  location: Claimed["candidate"]["location"];
  fix?: string;
}

/** For each bug, the others that are most like it. */
const Lookalikes = z.array(z.array(z.number()));

/** Ordered pairs of a bug with a fix, and another that reads like it or lies in the same lines. */
export async function lookalikePairs(
  { engine }: Audit,
  bugs: Claimed[],
): Promise<[fixer: Claimed, other: Claimed][]> {
  if (bugs.length < 2) return [];
  const texts = bugs.map(({ candidate: { title, actual, reproduction, location }, claim: { fix } }, id) => ({
    id,
    title,
    text: `${actual} ${reproduction}`,
    location,
    fix,
  }));
  // A step, so that a replay builds no index.
  const lookalikes = await engine.step({
    key: { kind: "lookalikes", version: 1, path: "", inputs: texts },
    title: "Looking for duplicates",
    schema: Lookalikes,
    work: async () => lookalikesAmong(texts),
  });
  const pairs = new Map<string, [Claimed, Claimed]>();
  for (const [id, others] of lookalikes.entries()) {
    for (const other of others) {
      const [a, b] = [bugs[id] as Claimed, bugs[other] as Claimed];
      pairs.set(`${id} ${other}`, [a, b]).set(`${other} ${id}`, [b, a]);
    }
  }
  return [...pairs.values()].filter(([fixer]) => fixer.claim.fix !== undefined);
}

function lookalikesAmong(texts: Likeness[]): number[][] {
  const index = new MiniSearch<Likeness>({ fields: ["title", "text"] });
  index.addAll(texts);
  const tokenize: (text: string) => string[] = MiniSearch.getDefault("tokenize");
  const wordsOf = texts.map(({ title, text }) => unique(tokenize(`${title} ${text}`.toLowerCase())));
  const uses = groupBy(wordsOf.flat(), (word) => word);
  const places = texts.map(placesOf);
  const byFile = groupBy(
    places.flatMap((spans, id) => spans.map((span) => ({ ...span, id }))),
    ({ path }) => path,
  );

  return wordsOf.map((words, id) => {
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
    return [...ranked].slice(0, LOOKALIKES_PER_BUG);
  });
}

function placesOf({ location, fix = "" }: Likeness): Span[] {
  const changed = filesOfPatch(fix).flatMap(({ oldFileName = "", hunks }) =>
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
