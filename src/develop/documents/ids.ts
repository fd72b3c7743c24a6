import { groupBy, unique } from "../../records/collections.ts";
import { type Outline, outlineOf, type Piece } from "./outline.ts";

/** A part of a document that has an id. */
export interface Keyed extends Piece {
  id: string;
}

const RESEARCH_TYPES = ["codebase", "web", "hybrid"] as const;

export interface Question extends Keyed {
  type?: (typeof RESEARCH_TYPES)[number];
  /** Without its tag and its goals: all that a researcher may see. */
  words: string;
  goals: string[];
}

export interface Assignment {
  goal: string;
  phase: number;
}

const ID = /\b[A-Z]{1,3}\d+\b/g;
const STARTS_WITH_ID = /^[*_]*([a-z]{1,3})0*([1-9]\d*|0)[*_]*\s*(?:[-—–:.]|$)/i;
const GOALS_AT_END = /(?<!\s)\s*\(((?:G\d+[\s,]*)+)\)\s*$/i;

export const twoDigits = (number: number): string => String(number).padStart(2, "0");

const idsIn = (text: string): string[] => unique(text.toUpperCase().match(ID) ?? []);

/** The sections that are headed `G1 — name`, `Q2: words` or the like. */
export function keyedSections(outline: Outline): Keyed[] {
  const keyed: Keyed[] = [];
  for (const section of outline.sections) {
    const [, letters, number] = section.text.match(STARTS_WITH_ID) ?? [];
    const isNested = section.start < (keyed.at(-1)?.end ?? 0);
    if (letters && section.depth > 1 && !isNested)
      keyed.push({ ...section, id: letters.toUpperCase() + number });
  }
  return keyed;
}

export const sectionIds = (text = ""): string[] => keyedSections(outlineOf(text)).map(({ id }) => id);

/** A numbered list of `1. [codebase] The question? (G1, G2)`. */
export function questionsIn({ items }: Outline): Question[] {
  return items
    .filter(({ number, depth }) => number !== undefined && depth === 1)
    .map((item) => {
      const [tag = "", type = ""] = item.text.match(/^[*_`]*\[(\w+)\][*_`]*\s*/) ?? [];
      return {
        ...item,
        id: `Q${item.number}`,
        type: RESEARCH_TYPES.find((known) => known === type.toLowerCase()),
        words: item.text.slice(tag.length).replace(GOALS_AT_END, ""),
        goals: idsIn(item.text.match(GOALS_AT_END)?.[1] ?? ""),
      };
    });
}

/** The rows of a roadmap's table: a goal, then its phase. */
export const assignmentsIn = (text = ""): Assignment[] =>
  [
    ...text.matchAll(/^(?:[ \t]*\|)?[ \t*`]*([a-z]{1,3}\d+)[ \t*`]*\|[ \t]*(?:phase[ \t]*)?(\d+)[ \t]*\|/gim),
  ].map(([, goal = "", phase]) => ({ goal: goal.toUpperCase(), phase: Number(phase) }));

export const repeatedIn = (ids: string[]): string[] =>
  [...groupBy(ids, (id) => id)].flatMap(([id, uses]) => (uses.length > 1 ? id : []));
