import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { cached, sum, uniqueBy } from "../../records/collections.ts";
import { fingerprint } from "../../records/hash.ts";
import { type Document, Span, type Survey } from "../../records/survey.ts";
import { CONVERSION } from "../../survey/documents/formats.ts";
import { type Passage, passagesOf } from "../../survey/documents/passages.ts";
import { Shelf } from "../../survey/documents/search.ts";
import type { Audit } from "../context.ts";

/** Characters that one order carries. */
const CITABLE_BUDGET = 24_000;
const BACKGROUND_BUDGET = 3_000;
const BACKGROUND_PASSAGE = 600;

export const Place = Span.extend({ section: z.string().optional(), page: z.int().optional() });
export type Place = z.infer<typeof Place>;

/** The passages chosen for some code. `inputs` stands for the citable ones, whatever their line numbers. */
const Selection = z.object({ places: z.array(Place), inputs: z.string() });
export type Selection = z.infer<typeof Selection>;

/** Every command reads this, and units share most of their passages. So each is listed once, and chosen by number. */
const Selections = z.object({
  places: z.array(Place),
  chosen: z.record(z.string(), z.object({ numbers: z.array(z.number()), inputs: z.string() })),
});
type Selections = z.infer<typeof Selections>;

/** Makes the function that chooses passages. Its choices are stored, so that a replay builds no index. */
export async function passageSelector(
  { engine, run }: Audit,
  { units }: Survey,
  documents: Document[],
  read: (path: string) => string | undefined,
): Promise<(terms: string[]) => Selection> {
  const current = documents.filter(({ superseded }) => !superseded);
  if (current.length === 0) return () => ({ places: [], inputs: inputsOf([], []) });

  const shelfOf = (wanted: number, size?: number): Shelf =>
    new Shelf(
      // A README is often copied into the manual.
      uniqueBy(
        current.flatMap(({ path, tier }) =>
          tier === wanted ? passagesOf(path, read(path) ?? "", size) : [],
        ),
        ({ text }) => text,
      ),
    );
  let shelves: Shelves | undefined;
  const open = (): Shelves => {
    shelves ??= [shelfOf(1), shelfOf(2), shelfOf(4, BACKGROUND_PASSAGE)];
    return shelves;
  };

  const key = { kind: "passages", version: 4, path: "", inputs: [CONVERSION, current] };
  const queries = run.with_model ? units.map(({ files, symbols }) => [...files, ...symbols]) : [];
  const forUnits = await engine.step({
    key: { ...key, inputs: [key.inputs, queries] },
    title: "Searching the documents",
    schema: Selections,
    async work() {
      const { places, chosen }: Selections = { places: [], chosen: {} };
      const listed = new Map<string, number>();
      const numberOf = (place: Place): number =>
        cached(listed, JSON.stringify(place), () => places.push(place) - 1);
      for (const terms of queries) {
        await nextTurn();
        for (const shelf of open()) await shelf.prepare();
        const selection = select(open(), terms);
        chosen[fingerprint(terms)] = { numbers: selection.places.map(numberOf), inputs: selection.inputs };
      }
      return { places, chosen };
    },
  });
  const library = fingerprint(key);
  const remembered = (terms: string[]): Selection =>
    engine.ledger(`passages/${fingerprint([library, terms])}`, Selection, ([earlier]) =>
      earlier ? undefined : select(open(), terms),
    )[0] as Selection;
  return (terms) => {
    const choice = forUnits.chosen[fingerprint(terms)];
    if (!choice) return remembered(terms);
    return {
      places: choice.numbers.map((number) => forUnits.places[number] as Place),
      inputs: choice.inputs,
    };
  };
}

const inputsOf = (...tiers: Passage[][]): string =>
  fingerprint(tiers.map((passages) => passages.map(({ text }) => text)));

type Shelves = [own: Shelf, standards: Shelf, background: Shelf];

function select([own, standards, background]: Shelves, terms: string[]): Selection {
  // A long standard must not crowd out the page where the project says that it departs from it.
  const first = own.allOrAbout(terms, Math.max(CITABLE_BUDGET / 2, CITABLE_BUDGET - standards.size));
  const second = standards.allOrAbout(terms, CITABLE_BUDGET - sum(first.map(({ text }) => text.length)));
  return {
    places: [...first, ...second, ...background.allOrAbout(terms, BACKGROUND_BUDGET)].map((passage) =>
      Place.parse(passage),
    ),
    inputs: inputsOf(first, second),
  };
}
