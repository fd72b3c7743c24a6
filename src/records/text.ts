import { stripVTControlCharacters } from "node:util";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { countWhile } from "./collections.ts";

/** Text as editors save it: a byte order mark is honoured and dropped, and lines end in LF. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes).replaceAll("\r\n", "\n");

const CONTROL = /[\p{Cc}\u202a-\u202e\u2066-\u2069](?<![\n\t])/gu;

/** Text from a repository or a model, with nothing left in it that a terminal would act on. */
export const printable = (text: string): string => stripVTControlCharacters(text).replace(CONTROL, "");

/** JSON that means the same and is safe to print. `JSON.stringify` escapes only the first 32 controls. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(
    CONTROL,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ").trim();

const LONGEST_MARK = 32;

/** Keeps both ends of a long text: runners put the cause first and the summary last. */
export function clip(text: string, limit: number): string {
  // So that a text is cut once, and its mark keeps the true count.
  if (text.length <= limit + LONGEST_MARK) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)} […${text.length - 2 * half} characters cut…] ${text.slice(-half)}`;
}

/** Gives the line of any offset in a text. */
export function lineFinder(text: string, firstLine = 1): (offset: number) => number {
  let breaks: number[] | undefined;
  return (offset) => {
    breaks ??= [...text.matchAll(/\n/g)].map(({ index }) => index);
    return firstLine + countWhile(breaks, (at) => at < offset);
  };
}

/** `RegExp.escape`, which Node 20 lacks. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export function listSome(items: readonly string[], limit = 3): string {
  const shown = items.slice(0, limit).join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** `20270101T093000Z`, which sorts by time and suits any file system. */
export const compactTime = (time: Date): string => time.toISOString().replace(/[-:]|\.\d+/g, "");
