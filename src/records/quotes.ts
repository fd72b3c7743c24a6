import type { Quotation } from "./bug.ts";
import { cached } from "./collections.ts";
import { clip, escapeRegExp } from "./text.ts";

/** How far off a line number may be before it counts as invented. */
const SLACK = 3;
const SHORTEST_QUOTE = 3;
const STARTS_TRIED = 50;

const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();

/** A text as one line, with where each of its own lines starts in that. */
interface Flattened {
  lines: string[];
  starts: number[];
  flat: string;
}

/** Every pass checks every stored quote again, and most share their file with others. */
const flattened = new Map<string, Flattened>();
const FILES_KEPT = 200;

function flatten(text: string): Flattened {
  const lines = text.split("\n").map(squeeze);
  const starts: number[] = [];
  let flat = "";
  for (const content of lines) {
    starts.push(flat.length);
    if (content) flat += `${content} `;
  }
  return { lines, starts, flat };
}

/** The offsets at which a line starts and ends, if the text has that many. */
function lineAt(text: string, line: number): { start: number; end: number } | undefined {
  for (let [row, start] = [1, 0]; ; row++) {
    const end = text.indexOf("\n", start);
    if (row === line) return { start, end: end < 0 ? text.length : end };
    if (end < 0) return undefined;
    start = end + 1;
  }
}

/** Where a quotation starts, if its words are copied exactly and start on its line. Most are, and need no search. */
function exactStart(text: string, { line, quote }: Omit<Quotation, "path">): number | undefined {
  const { start = 0, end = 0 } = lineAt(text, line) ?? {};
  const at = text.indexOf(quote.trim(), start);
  return at >= 0 && at < end ? at : undefined;
}

export interface Range {
  start: number;
  end: number;
}

/** The offsets of a quotation's words, if they do start on its line. */
export function rangeOf(text: string, { line, quote }: Omit<Quotation, "path">): Range | undefined {
  const exact = quote.trim();
  const onLine = lineAt(text, line);
  if (!onLine || !exact) return undefined;
  const start = exactStart(text, { line, quote });
  if (start !== undefined) return { start, end: start + exact.length };
  const [first = "", ...words] = exact.split(/\s+/);
  for (let at = text.indexOf(first, onLine.start); at >= 0 && at < onLine.end; ) {
    const end = endOfWords(text, at + first.length, words);
    if (end !== undefined) return { start: at, end };
    at = text.indexOf(first, at + 1);
  }
  return undefined;
}

/** Where the words end, if they follow from here. One pattern for all of a long quote would overflow the stack. */
function endOfWords(text: string, from: number, words: string[], gap = /\s+/y): number | undefined {
  gap.lastIndex = from;
  for (const word of words) {
    if (!gap.test(text) || !text.startsWith(word, gap.lastIndex)) return undefined;
    gap.lastIndex += word.length;
  }
  return gap.lastIndex;
}

const GAP_IN_A_COMMENT = /[^\S\n]*(\n[^\S\n]*(\/\/[/!]?|#+|\*|--)[^\S\n]*)+|\s+/y;

/** A comment of several lines, quoted as the sentences that it is, in the file's own spelling. */
function asCommented(text: string, quote: string, line: number): string | undefined {
  const [first = "", ...words] = quote.split(" ");
  const starts = [...text.matchAll(new RegExp(escapeRegExp(first), "g"))].map(({ index }) => index);
  const place = lineAt(text, line)?.start ?? 0;
  for (const start of starts
    .sort((a, b) => Math.abs(a - place) - Math.abs(b - place))
    .slice(0, STARTS_TRIED)) {
    const end = endOfWords(text, start + first.length, words, GAP_IN_A_COMMENT);
    if (end !== undefined) return text.slice(start, end);
  }
  return undefined;
}

/**
 * Finds a quotation in its file, whatever the spacing, line breaks and comment marks, and returns it with its true line.
 * `mayHaveMoved` is for one that was checked on an earlier snapshot.
 */
export function locate(
  quotation: Quotation,
  text: string | undefined,
  mayHaveMoved: boolean,
): Quotation | { problem: string } {
  const { path, line } = quotation;
  if (text === undefined) return { problem: `there is no file ${path}` };
  const quote = squeeze(quotation.quote);
  if (quote.length < SHORTEST_QUOTE)
    return { problem: `the quote from ${path} is too short to identify a place` };

  const exact = { path, line, quote: quotation.quote.trim() };
  if (exactStart(text, exact) !== undefined) return exact;

  if (flattened.size > FILES_KEPT) flattened.clear();
  const { lines, starts, flat } = cached(flattened, text, () => flatten(text));
  const found: number[] = [];
  for (let at = flat.indexOf(quote), row = 0; at >= 0; at = flat.indexOf(quote, at + 1)) {
    while ((starts[row + 1] ?? Infinity) <= at) row++;
    found.push(row + 1);
  }
  const [nearest] = found.sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  if (nearest === undefined) {
    const commented = asCommented(text, quote, line);
    if (commented && squeeze(commented) !== quote)
      return locate({ path, line, quote: commented }, text, mayHaveMoved);

    const actual = lines[line - 1];
    const there =
      actual === undefined
        ? `it has only ${lines.length} lines`
        : `line ${line} reads "${clip(actual, 160)}"`;
    return { problem: `${path} does not contain "${clip(quote, 160)}"; ${there}. Copy the words exactly` };
  }
  if (!mayHaveMoved && Math.abs(nearest - line) > SLACK)
    return { problem: `the quote is at line ${nearest} of ${path}, not at line ${line}` };
  return { ...exact, line: nearest };
}
