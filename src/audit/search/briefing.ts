import type { Candidate } from "../../records/bug.ts";
import { uniqueBy } from "../../records/collections.ts";
import { blocks, bullets, code, fence } from "../../records/markdown.ts";
import type { Requirement } from "../../records/requirement.ts";
import { listSome, oneLine } from "../../records/text.ts";
import { excerpt } from "../orders/excerpts.ts";
import { contains, type Place, type Study } from "../study.ts";
import opening from "./briefing.md?raw";

/** What an order's reader is given. The orders about one place share their first parts, which providers cache. */
export interface Material {
  documents?: string;
  code?: string;
  requirements?: Requirement[];
  known?: Known[];
  leads?: string;
  /** Further sections, by their headings. */
  more?: Record<string, string>;
}

export type Known = Pick<Candidate, "fingerprint" | "title" | "location">;

export function briefing(material: Material, ...task: string[]): string {
  const { documents, code, requirements, known, leads, more } = material;
  const reported = { "Already reported": known?.length ? fence(known.map(describeKnown).join("\n")) : "" };
  const sections = Object.entries({
    // It is all that the reviewers of an area have in common. A unit's readers have the documents.
    ...(documents === undefined && reported),
    "What the project promises": documents,
    "The code": code,
    "The requirements": requirements?.length ? fence(requirements.map(describe).join("\n")) : "",
    ...reported,
    "Leads from static analysis, which may be wrong": leads && fence(leads),
    ...more,
  });
  return blocks(opening, ...sections.map(([heading, text]) => text && `## ${heading}\n\n${text}`), ...task);
}

export const showCode = (study: Study, { spans }: Place): string =>
  spans.map((span) => excerpt(study, span)).join("\n\n");

/** For a reader who needs only parts of the code, and has it in a workspace. */
export const nameCode = ({ spans, tests }: Place): string =>
  bullets([
    ...spans.map(({ path, start, end }) => `${code(path)}, lines ${start} to ${end}`),
    tests.length > 0 && `Its tests: ${listSome(tests.map(code), 12)}`,
  ]);

/** The code as a key holds it: without line numbers, so that an edit elsewhere in the file reopens nothing. */
export const codeInputs = (study: Study, { spans }: Place): unknown =>
  spans.map((span) => [span.path, study.digestOf(span)]);

/** Conditions are most of a requirement's text, and the second pass goes through them. Others need only the gist. */
export const summariesOf = (requirements: Requirement[]): Requirement[] =>
  requirements.map((requirement) => ({ ...requirement, conditions: [] }));

/** Requirements as a key holds them. */
export const requirementInputs = (requirements: Requirement[]): unknown =>
  requirements.map(({ id, title, conditions }) => [id, title, conditions]);

/** What this run and earlier ones have reported in a place. It is background, and no part of a key. */
export function knownIn({ run }: Study, place: Place, candidates: Candidate[]): Known[] {
  const earlier = run.earlier
    .filter(({ bug }) => place.files.includes(bug.file))
    .map(({ bug }) => ({ ...bug, location: { path: bug.file, line: bug.line, quote: bug.quote } }));
  const known = [...earlier, ...candidates.filter(({ location }) => contains(place, location))];
  return uniqueBy(known, ({ fingerprint }) => fingerprint);
}

/** A name that stays the same whatever else is listed. */
export const labelOf = ({ fingerprint }: Pick<Known, "fingerprint">): string => `K${fingerprint.slice(0, 6)}`;

const describeKnown = (known: Known): string =>
  `${labelOf(known)} ${known.location.path}:${known.location.line} ${known.title}`;

function describe({ id, title, conditions, references: [first] }: Requirement): string {
  const where = first ? ` (${first.path}:${first.line})` : "";
  return [`${id} ${title}${where}`, ...conditions.map((condition) => `- ${oneLine(condition)}`)].join("\n");
}
