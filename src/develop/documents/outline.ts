import MarkdownIt from "markdown-it";
import { parseDocument } from "yaml";
import { countWhile } from "../../records/collections.ts";

/** A heading with all that is under it, or a list item with all that is in it. Lines count from 0. */
export interface Piece {
  /** The heading's words, or the item's first paragraph. */
  text: string;
  start: number;
  end: number;
  /** A heading's level, or how deep an item is nested. */
  depth: number;
  /** Of an item in a numbered list, as it is written. */
  number?: number;
}

export interface Outline {
  lines: string[];
  sections: Piece[];
  items: Piece[];
}

const FRONT_MATTER = /^---[ \t]*\n(?:(.*?)\n)??---[ \t]*(?:\n|$)/s;
/** The YAML parser compares each key with all before it. */
const LONGEST_HEADER = 10_000;
const markdown = new MarkdownIt().disable("inline");

export function splitFrontMatter(text: string): { header: string; body: string } {
  const [whole = "", header = ""] = text.match(FRONT_MATTER) ?? [];
  return { header, body: text.slice(whole.length) };
}

/** An error stands for YAML that can't be read. */
export function frontMatterOf(text: string): unknown {
  const { header } = splitFrontMatter(text);
  if (header.length > LONGEST_HEADER) return new Error(`it is over ${LONGEST_HEADER} characters`);
  const document = parseDocument(header);
  const [error] = document.errors;
  if (error) return new Error(error.message.split("\n")[0]);
  try {
    return document.toJS() ?? {};
  } catch (unresolved) {
    return unresolved;
  }
}

export function outlineOf(text: string): Outline {
  const lines = text.split("\n");
  // Blanked and not cut, so that line numbers stay those of the file.
  const tokens = markdown.parse(
    text.replace(FRONT_MATTER, (header) => header.replace(/[^\n]/g, "")),
    {},
  );
  const outline: Outline = { lines, sections: [], items: [] };
  const open: Piece[] = [];
  for (const [at, { type, map, tag, level, info }] of tokens.entries()) {
    const [start = 0, end = 0] = map ?? [];
    if (type === "heading_open" && level === 0) {
      const section = {
        text: tokens[at + 1]?.content ?? "",
        start,
        end: lines.length,
        depth: Number(tag[1]),
      };
      while ((open.at(-1)?.depth ?? 0) >= section.depth) (open.pop() as Piece).end = start;
      open.push(section);
      outline.sections.push(section);
    } else if (type === "list_item_open") {
      const first = tokens[at + 1]?.type === "paragraph_open" ? (tokens[at + 2]?.content ?? "") : "";
      const number = info ? Number(info) : undefined;
      outline.items.push({ text: first.replace(/\s+/g, " "), start, end, depth: level, number });
    }
  }
  return outline;
}

export const textOf = ({ lines }: Outline, { start, end }: Piece): string =>
  lines.slice(start, end).join("\n").trim();

/** The outermost list items inside a piece. */
export function itemsIn({ items }: Outline, { start, end }: Piece): Piece[] {
  const before = (line: number): number => countWhile(items, (item) => item.start < line);
  const inside = items.slice(before(start + 1), before(end));
  return inside.filter(({ depth }) => depth === inside[0]?.depth);
}

/** What is written under a label, be that a heading or a bullet such as `**Label:** words`. */
export function fieldOf(outline: Outline, label: string): { text: string; items: Piece[] } | undefined {
  const labelled = new RegExp(`^[*_]*${label}[*_]*(:[*_]*|$)`, "i");
  const item = outline.items.find(({ text }) => labelled.test(text));
  const piece = item ?? outline.sections.find(({ text }) => labelled.test(text));
  if (!piece) return undefined;
  const items = itemsIn(outline, piece);
  const own = outline.lines.slice(piece.start + 1, items[0]?.start ?? piece.end).join(" ");
  return { text: (item ? item.text.replace(labelled, "") : own).trim(), items };
}
