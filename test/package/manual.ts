// The commands and links that Markdown pages show.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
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

/** Links and images that stay in the repository, each from its root. */
export const linksIn = (page: string) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((target) => !/^\w+:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split("#");
      return { page, path: path ? posix.join(posix.dirname(page), path) : page, anchor };
    });

/** As GitHub names them. */
export const anchorsIn = (page: string) =>
  tokensOf(page)
    .filter((_, at, tokens) => tokens[at - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
