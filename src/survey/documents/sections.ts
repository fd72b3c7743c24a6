import MarkdownIt from "markdown-it";
import { countWhile } from "../../records/collections.ts";
import { oneLine } from "../../records/text.ts";

/** How converted text shows what its format had. */
export const HEADING_MARK = "§ ";
export const pageMark = (page: number): string => `[page ${page}]`;
const PAGE_MARK = /^\[page (\d+)\]$/;

/** `2.4.1 Title`, `A.2. Title` and an RFC's `3.  Title`, but no entry of a table of contents. */
const NUMBERED =
  /^(?:(?:\d+|[A-Z])(?:\.\d+)+\.? +|(?:\d+|Appendix [A-Z])\. {2})\p{Lu}(?!.*\. ?\. ?\.).{0,100}$/u;
const ADORNMENT = /^([=\-~^"'#*+`])\1{2,}\s*$/;
const TITLE_LIMIT = 200;

/** Where a document's sections and pages begin, by line from 1. */
export interface Landmarks {
  headings: { line: number; title: string }[];
  pages: { line: number; page: number }[];
}

export function landmarksOf(path: string, text: string): Landmarks {
  const lines = text.split("\n");
  const headings = /\.(md|markdown|mdx)$/i.test(path) ? markdownHeadings(text) : plainHeadings(lines);
  return {
    headings: headings.map(({ line, title }) => ({ line, title: oneLine(title).slice(0, TITLE_LIMIT) })),
    pages: pagesOf(path, lines),
  };
}

export const placeOf = (
  { headings, pages }: Landmarks,
  line: number,
): { section?: string; page?: number } => ({
  section: headings[countWhile(headings, (heading) => heading.line <= line) - 1]?.title || undefined,
  page: pages[countWhile(pages, (page) => page.line <= line) - 1]?.page,
});

let blockParser: InstanceType<typeof MarkdownIt> | undefined;

function markdownHeadings(text: string): Landmarks["headings"] {
  // The closing line of front matter would underline a heading.
  const body = text.replace(/^---\n.*?\n---\n/s, (matter) => matter.replace(/[^\n]/g, ""));
  blockParser ??= new MarkdownIt().disable("inline");
  const tokens = blockParser.parse(body, {});
  return tokens.flatMap(({ type, map }, at) =>
    type === "heading_open" && map ? { line: map[0] + 1, title: tokens[at + 1]?.content ?? "" } : [],
  );
}

function plainHeadings(lines: string[]): Landmarks["headings"] {
  return lines.flatMap((text, at) => {
    const line = at + 1;
    if (text.startsWith(HEADING_MARK)) return { line, title: text.slice(HEADING_MARK.length) };
    const [above = "", below = ""] = [lines[at - 1], lines[at + 1]];
    const isUnderlined =
      /[\p{L}\p{N}]/u.test(text) && ADORNMENT.test(below) && (!above.trim() || above === below);
    return isUnderlined || NUMBERED.test(text) ? { line, title: text } : [];
  });
}

function pagesOf(path: string, lines: string[]): Landmarks["pages"] {
  if (/\.pdf$/i.test(path)) {
    return lines.flatMap((text, at) => {
      const page = text.match(PAGE_MARK)?.[1];
      return page ? { line: at + 1, page: Number(page) } : [];
    });
  }
  // RFCs and the output of pdftotext end each page with a form feed.
  const feeds = lines.flatMap((text, at) => (text.match(/\f/g) ?? []).map(() => at + 1));
  return feeds.length ? [1, ...feeds].map((line, at) => ({ line, page: at + 1 })) : [];
}
