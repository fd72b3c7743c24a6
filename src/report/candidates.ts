import type { Results } from "../records/audit.ts";
import type { Unproven } from "../records/bug.ts";
import { blocks, bullets, prose } from "../records/markdown.ts";
import { place } from "./bug.ts";

export function renderCandidates({ unproven, dropped }: Pick<Results, "unproven" | "dropped">): string {
  return blocks(
    "# Candidates that were not proved",
    unproven.length + dropped.length
      ? "A model suspected these, but no test shows them, their fix broke the project's suite, or they did not survive a challenge. None counts as a bug."
      : "There are none.",
    unproven.length > 0 && "## Not proved",
    ...unproven.map(renderCandidate),
    dropped.length > 0 &&
      blocks("## Dropped, because their quotes don't match the files", bullets(dropped.map(prose))),
  );
}

const renderCandidate = (candidate: Unproven): string =>
  blocks(
    `### ${prose(candidate.title)}`,
    bullets([
      `**Status:** ${candidate.status}${candidate.was ? ` (was ${candidate.was})` : ""}. ${prose(candidate.reason)}`,
      `**Source:** ${candidate.source}`,
      `**Where:** ${place(candidate.location)}`,
      `**Expected:** ${prose(candidate.expected)}`,
      `**Suspected:** ${prose(candidate.actual)}`,
      candidate.challenge && `**Argued in the challenge:** ${prose(candidate.challenge.counterargument)}`,
      candidate.revival && `**Worth another look if:** ${prose(candidate.revival)}`,
    ]),
  );
