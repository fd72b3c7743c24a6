import { createTwoFilesPatch } from "diff";
import { unique } from "../../records/collections.ts";
import type { Documents } from "../../records/develop.ts";
import { fingerprint, sha256 } from "../../records/hash.ts";
import { blocks, fence } from "../../records/markdown.ts";
import { printable } from "../../records/text.ts";
import { splitFrontMatter } from "./outline.ts";

const DISPLAY_LINE = /^(status|revision)\s*:/i;
const TICKED = /^([ \t]*(?:[-*+]|\d+[.)])\s+)\[x\]/gim;

/** Without what editors change unseen. To Markdown, a no-break space after a dash makes it no list item. */
const plain = (text: string): string =>
  printable(text.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " "))
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trimStart();

/**
 * A file without what only displays the program's own records: its status, its revision and its ticks.
 * This is what gets approved, so writing any of those into a file changes nothing.
 */
export function bare(text: string): string {
  const { header, body } = splitFrontMatter(plain(text));
  const kept = header.split("\n").filter((line) => line.trim() && !DISPLAY_LINE.test(line));
  return blocks(kept.length > 0 && ["---", ...kept, "---"].join("\n"), body.trim().replace(TICKED, "$1[ ]"));
}

export const revisionOf = (text: string): string => `r${sha256(bare(text)).slice(0, 7)}`;

const displayed = (text: string, name: string): string | undefined =>
  splitFrontMatter(plain(text))
    .header.match(new RegExp(`^${name}\\s*:\\s*["']?(\\w+)`, "im"))?.[1]
    ?.toLowerCase();

/** The revision that a file says it is, which after an edit is the one that the edit started from. */
export const statedRevision = (text: string): string | undefined => displayed(text, "revision");
export const saysApproved = (text: string): boolean => displayed(text, "status") === "approved";

/** A file as the user sees it. */
export function withStatus(text: string, status: "draft" | "approved"): string {
  const { header, body } = splitFrontMatter(text);
  const lines = ["---", `status: ${status}`, `revision: ${revisionOf(text)}`, header, "---"];
  return blocks(lines.filter(Boolean).join("\n"), body.trim());
}

export const areSame = (one: Documents, other: Documents): boolean => fingerprint(one) === fingerprint(other);

/** In the order in which they are read: what is for later phases comes last. */
export const inOrder = (files: Documents): Documents =>
  Object.fromEntries(
    Object.entries(files).sort(
      ([a], [b]) =>
        Number(a.startsWith("future-")) - Number(b.startsWith("future-")) ||
        a.localeCompare(b, "en", { numeric: true }),
    ),
  );

export function showDiff(from: Documents, to: Documents): string {
  const changed = unique([...Object.keys(from), ...Object.keys(to)]).filter(
    (path) => from[path] !== to[path],
  );
  const patches = changed.map((path) =>
    createTwoFilesPatch(path, path, from[path] ?? "", to[path] ?? "", "", "", { context: 2 }).replace(
      /^Index: .*\n=+\n/,
      "",
    ),
  );
  return patches.length ? fence(patches.join(""), "diff") : "";
}
