import { blocks, code, fence, prose } from "../../records/markdown.ts";
import type { Document } from "../../records/survey.ts";
import { isConverted } from "../../survey/documents/formats.ts";
import { excerpt, joinSpans, type Reader } from "../orders/excerpts.ts";
import background from "./background.md?raw";
import type { Place } from "./selection.ts";
import tiers from "./tiers.md?raw";

const SUPERSEDED_NAMED = 12;

/** Passages as a prompt shows them. Each says all that a reader needs, who may have no way to open its document. */
export function showPassages(
  reader: Reader,
  documents: Document[],
  places: Place[],
  commits: string[],
): string {
  const byPath = new Map(documents.map((document) => [document.path, document]));
  const shown = (wanted: (tier: number) => boolean): string[] =>
    joinSpans(places).flatMap((place) => {
      const document = byPath.get(place.path);
      return document && wanted(document.tier) ? excerpt(reader, place, labelOf(document, place)) : [];
    });
  const [citable, notes] = [shown((tier) => tier <= 2), shown((tier) => tier > 2)];
  const superseded = documents
    .filter((document) => document.superseded && !document.private)
    .slice(0, SUPERSEDED_NAMED);
  return blocks(
    citable.length ? tiers : "No document speaks of this code.",
    ...citable,
    superseded.length > 0 &&
      `Superseded, and no longer a promise: ${superseded.map(({ path }) => code(path)).join(", ")}.`,
    notes.length + commits.length > 0 && background,
    ...notes,
    commits.length > 0 && `Recent commits to this code\n${fence(commits.join("\n"))}`,
  ).trimEnd();
}

const labelOf = (document: Document, { section, page }: Place): string =>
  [
    `tier ${document.tier}`,
    document.private && "private",
    document.gathered && "gathered by a model, unverified",
    document.version && `version ${prose(document.version)}`,
    page && `page ${page}`,
    section && `in ${code(section)}`,
    isConverted(document.path) && "converted to text, so quote it by the lines shown here",
  ]
    .filter(Boolean)
    .join("; ");
