import { oneLine, printable } from "./text.ts";

const longestBacktickRun = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);

/** A code block that nothing inside it can close. */
export function fence(text: string, language = ""): string {
  const shown = printable(text).replace(/\n$/, "");
  const bar = "`".repeat(Math.max(3, longestBacktickRun(shown) + 1));
  return `${bar}${language}\n${shown}\n${bar}`;
}

export function code(text: string): string {
  const shown = oneLine(text);
  const bar = "`".repeat(longestBacktickRun(shown) + 1);
  return bar.length > 1 ? `${bar} ${shown} ${bar}` : `${bar}${shown}${bar}`;
}

/** Outside text as one line that stays text: it keeps its code spans, and can start no link, tag or heading. */
export const prose = (text: string): string =>
  oneLine(text)
    .replace(/(?<!`)`[^`]+`(?!`)|[\\`*_[\]<&~]/g, (match) => (match.length > 1 ? match : `\\${match}`))
    .replace(/^[#>=]|^[+-](?![\p{L}\p{N}])|(?<=^\d+)[.)](?!\S)/u, "\\$&");

/** Cells are Markdown already. */
export const table = (head: string[], rows: (string | number)[][]): string =>
  [head, head.map(() => "-"), ...rows]
    .map((cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

/** Blocks with a blank line between them. Absent ones are left out. */
export const blocks = (...parts: (string | false | null | undefined)[]): string =>
  `${parts
    .filter(Boolean)
    .map((part) => String(part).trimEnd())
    .join("\n\n")}\n`;

export const bullets = (items: (string | false | null | undefined)[]): string =>
  items
    .filter(Boolean)
    .map((item) => `- ${item}`)
    .join("\n");
