import type { Quotation } from "../../records/bug.ts";
import { rangeOf } from "../../records/quotes.ts";
import { clip } from "../../records/text.ts";
import type { Excerpt } from "./page-data.ts";

/** A minified file's neighbouring "line" can be megabytes. */
const LONGEST_LINE = 400;

/** The quotation as its file spaces it, with `margin` lines on each side. */
export function excerptOf(
  { path, line, quote }: Quotation,
  lines: string[] | undefined,
  margin: number,
): Excerpt {
  const alone = { path, line, firstLine: line, before: "", quote, after: "" };
  if (!lines || line < 1) return alone;
  const words = quote.split(/\s+/).filter(Boolean);
  // A quote may have been given without its line breaks, so each word could be on a line of its own.
  const rest = lines.slice(line - 1, line + 2 * words.length + margin).join("\n");
  const found = rangeOf(rest, { line: 1, quote });
  if (!found) return alone;

  const firstLine = Math.max(1, line - margin);
  const shortened = (some: string[]): string => some.map((text) => clip(text, LONGEST_LINE)).join("\n");
  return {
    path,
    line,
    firstLine,
    before: shortened([...lines.slice(firstLine - 1, line - 1), rest.slice(0, found.start)]),
    quote: rest.slice(found.start, found.end),
    after: shortened(rest.slice(found.end).split("\n", margin + 1)).trimEnd(),
  };
}
