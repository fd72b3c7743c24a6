// The commands that Markdown pages show.
import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

const tokensOf = (page: string) => new MarkdownIt().parse(readFileSync(page, "utf8"), {});

/** The lines of each block of shell commands. */
export const blocksIn = (page: string) =>
  tokensOf(page)
    .filter(({ type, info }) => type === "fence" && /^(sh|bash|console)$/.test(info))
    .map(({ content }) => content.replaceAll("\\\n", " ").split("\n").filter(Boolean));

export const codeSpansIn = (page: string) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .filter(({ type }) => type === "code_inline")
    .map(({ content }) => content);
