import { code, fence } from "../../records/markdown.ts";
import type { Span } from "../../records/survey.ts";

/** An audit, or its library, which also reads converted and git-ignored documents. */
export interface Reader {
  read(path: string): string | undefined;
}

export const linesOf = (reader: Reader, { path, start, end }: Span): string[] =>
  (reader.read(path) ?? "").split("\n", end).slice(start - 1);

/** Repository text as a prompt shows it: numbered, and fenced as data. `label` is Markdown. */
export function excerpt(reader: Reader, span: Span, label?: string): string {
  const numbered = linesOf(reader, span).map((line, at) => `${span.start + at}|${line}`);
  return `${code(span.path)}${label ? ` (${label})` : ""}\n${fence(numbered.join("\n"))}`;
}

/** Joins spans that touch or overlap. They must be in the order of their files. */
export function joinSpans<S extends Span>(spans: S[]): S[] {
  const joined: S[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (last?.path === span.path && span.start <= last.end + 1) last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  return joined;
}
