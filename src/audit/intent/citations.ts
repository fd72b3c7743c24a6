import { cached } from "../../records/collections.ts";
import { sha256 } from "../../records/hash.ts";
import type { Range } from "../../records/quotes.ts";
import type { Citation } from "../../records/requirement.ts";
import { decodeText, oneLine } from "../../records/text.ts";
import { docComments } from "../../survey/documents/doc-comments.ts";
import { checksumOf, documentBytes } from "../../survey/documents/formats.ts";

const EXCERPT_LINES = 10;
/** A citation counts lines as Python's `splitlines` does, so that the playbook's own verifier finds the same place. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are line breaks there.
const LINE_BREAK = /[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/;

/** From the quotation's line to the next blank one, ten lines at most; but always to the end of the quoted words. */
export function excerptAt(
  text: string,
  { start, end }: Range,
  limit = text.length,
): Pick<Citation, "line" | "citation_excerpt"> {
  const lineOf = (offset: number): number => text.slice(0, offset).split(LINE_BREAK).length;
  const lines = text.split(LINE_BREAK);
  const line = lineOf(start);
  const lastAllowed = Math.min(line - 1 + EXCERPT_LINES, lineOf(limit - 1));
  let last = line;
  while (last < lastAllowed && lines[last]?.trim()) last++;
  return { line, citation_excerpt: lines.slice(line - 1, Math.max(last, lineOf(end))).join("\n") };
}

export const isAtItsLine = ({ line, citation_excerpt }: Citation, text: string): boolean =>
  citation_excerpt.trim() !== "" &&
  text
    .split(LINE_BREAK)
    .slice(line - 1, line - 1 + citation_excerpt.split("\n").length)
    .join("\n") === citation_excerpt;

/** Indentation and line breaks are no part of what a comment says. */
export const commentChecksum = (text: string, { start, end }: Range): string =>
  sha256(oneLine(text.slice(start, end)));

/** The checksums that a citation of this file may rest on. Undefined if the folder lacks the file. */
function checksumsOf(path: string, folder: string): Set<string> | undefined {
  const bytes = documentBytes(folder, path);
  if ("skipped" in bytes) return undefined;
  const text = decodeText(bytes);
  const comments = docComments(path, text).map((comment) => commentChecksum(text, comment));
  return new Set([checksumOf(path, bytes), ...comments]);
}

export function isSameVersion({ document, document_sha256 }: Citation, folder: string): boolean {
  const bytes = documentBytes(folder, document);
  return !("skipped" in bytes) && checksumOf(document, bytes) === document_sha256;
}

/**
 * Makes the function that says whether what a citation rests on has changed: its doc comment, or else its whole
 * document. One that git ignores is missing from every other clone, which says nothing against its citations.
 */
export function stalenessIn(folder: string): (citation: Citation) => boolean {
  const files = new Map<string, Set<string> | undefined>();
  return ({ document, document_sha256, comment_sha256 }) =>
    cached(files, document, () => checksumsOf(document, folder))?.has(comment_sha256 ?? document_sha256) ===
    false;
}
