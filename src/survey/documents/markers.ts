import type { Edition } from "../../records/survey.ts";
import { oneLine } from "../../records/text.ts";

/** What a document says of itself. */
interface Markers extends Edition {
  tier?: string;
  superseded: boolean;
}

/** Lines that are not blank. There is room for a title and front matter. */
const HEAD_LINES = 20;
const HEAD_CHARACTERS = 8000;
const VALUE_LIMIT = 300;

/** `qpb-tier: 2`, alone on its line, in any kind of comment or in none. */
const MARKER = /^[\s<!\-#./*;%[(]*(?:qpb|proofbook)-([a-z]+)\s*(?::\s*(.*))?(?:-->)?$/i;
/** `Version: 1.1`, as front matter, a list, a table or a title page has it. */
const FIELD = /^(?:[-*|] |#+ |§ |:)?[*_]*(version|date|url|retrieved|status)[*_]*\s*(?:[:|][*_]*\s*(.*))?$/i;
const TIER_FOLDER = /(?:^|\/)tier[-_ ]?(\d)\//i;

/** A folder can stand for a marker, since no line can be added to a PDF. `texts` are the file as written and as read. */
export function markersOf(path: string, ...texts: string[]): Markers {
  const heads = texts.map(headOf);
  const marked = new Map(heads.flatMap((head) => pairsIn(head, MARKER)).reverse());
  const fields = new Map(heads.flatMap((head) => pairsIn(head, FIELD, { valueBelow: true })).reverse());
  const stated = (name: string, shape: RegExp): string | undefined =>
    marked.get(name) || (shape.test(fields.get(name) ?? "") ? fields.get(name) : undefined);
  return {
    tier: marked.get("tier") ?? path.match(TIER_FOLDER)?.[1],
    superseded:
      !/^(no|false)$/i.test(marked.get("superseded") ?? "no") ||
      /^\P{L}*super[sc]eded\b/iu.test(marked.get("status") ?? fields.get("status") ?? "") ||
      /(^|\/)superseded\//i.test(path),
    version: stated("version", /^v?\d\S*$/i),
    date: stated("date", /^.{0,20}\d{4}.{0,20}$/),
    url: stated("url", /^https?:\/\/\S+$/),
    retrieved: stated("retrieved", /^.{0,20}\d{4}.{0,20}$/),
  };
}

/** It ends at the first code block, where a marker is only an example. */
function headOf(text: string): string[] {
  const [prose = ""] = text.slice(0, HEAD_CHARACTERS).split(/^(?:```|~~~[^~])/m);
  return prose
    .split(/[\r\n]/)
    .map((line) => line.slice(0, VALUE_LIMIT).trimEnd())
    .filter(Boolean)
    .slice(0, HEAD_LINES);
}

function pairsIn(head: string[], pattern: RegExp, { valueBelow = false } = {}): [string, string][] {
  return head.flatMap((line, at): [string, string][] => {
    const [, name, beside] = line.match(pattern) ?? [];
    if (!name) return [];
    // A decision record has "Status" as a heading, which may be underlined.
    const below = valueBelow ? head.slice(at + 1).find((next) => /[\p{L}\p{N}]/u.test(next)) : undefined;
    const value = oneLine(beside || below || "")
      .replace(/\s*(-->|\*\/|\|)$/, "")
      .replace(/^["'<](.*)["'>]$/, "$1");
    return [[name.toLowerCase(), value]];
  });
}
