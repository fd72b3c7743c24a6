import { code, fence } from "../../records/markdown.ts";
import { clip } from "../../records/text.ts";
import type { Audit } from "../context.ts";

const FILES = [
  "AGENTS.md",
  "CLAUDE.md",
  "CONTRIBUTING.md",
  ".github/CONTRIBUTING.md",
  "CONTRIBUTING.rst",
  "CONTRIBUTING",
];
const CHARACTERS_PER_FILE = 6000;

/** The project's own notes on style, as data: the agents that we start load none of them by themselves. */
export function conventionsOf(audit: Audit): string {
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const byText = new Map(FILES.toReversed().map((path) => [audit.read(path)?.trim() ?? "", path]));
  const shown = [...byText].flatMap(([text, path]) =>
    text ? [`${code(path)}\n${fence(clip(text, CHARACTERS_PER_FILE))}`] : [],
  );
  return shown.reverse().join("\n\n") || "It has none written down.";
}
