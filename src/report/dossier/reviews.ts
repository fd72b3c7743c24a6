import type { Source } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import { blocks, code, prose, table } from "../../records/markdown.ts";
import { place } from "../bug.ts";
import { type Dossier, type Fates, renderSearch } from "./dossier.ts";
import { renderGrids } from "./grid.ts";

const isSeat = (source: Source): boolean => source.startsWith("council-");

const from = ({ searches }: Dossier, source: Source, fates: Fates): string[] =>
  searches.filter((search) => search.source === source).map((search) => renderSearch(search, fates));

export function renderCodeReview(dossier: Dossier, fates: Fates): string {
  const { verdicts, consistency } = dossier.review;
  return blocks(
    "# Code review",
    "Three passes, each in a context of its own. These are a model's words: [the coverage matrix](../COVERAGE_MATRIX.md) says where a run overruled them.",
    "## Pass 1: structure",
    ...from(dossier, "structural-review", fates),
    "## Pass 2: requirements",
    table(
      ["Requirement", "Verdict", "Where", "Why"],
      verdicts.map(({ requirement, verdict, location, reason }) => [
        requirement,
        verdict,
        location ? place(location) : "",
        prose(reason),
      ]),
    ),
    ...renderGrids(dossier, fates),
    ...from(dossier, "requirement-review", fates),
    "## Pass 3: consistency",
    consistency.length === 0
      ? "No two requirements were compared."
      : table(
          ["Constraint", "Requirements", "They agree", "Why"],
          consistency.map(({ constraint, requirements, consistent, reason }) => [
            code(constraint),
            requirements.join(", "),
            consistent ? "yes" : "no",
            prose(reason),
          ]),
        ),
    ...from(dossier, "consistency-review", fates),
  );
}

/** A file for each seat, and one that says what the tests made of their findings. */
export function renderCouncil(dossier: Dossier, fates: Fates): Record<string, string> {
  const seats = unique(dossier.searches.map(({ source }) => source).filter(isSeat));
  const rows = dossier.bugs.flatMap(({ bug }) => {
    const finders = unique([bug, ...bug.duplicates].map(({ source }) => source));
    const council = finders.filter(isSeat);
    return council.length
      ? [
          [
            `${bug.id} ${prose(bug.title)}`,
            `${council.length} of ${seats.length}`,
            finders.filter((source) => !isSeat(source)).join(", "),
            bug.verdict,
          ],
        ]
      : [];
  });
  return {
    ...Object.fromEntries(
      seats.map((seat) => [
        `spec_audits/${seat}.md`,
        blocks(`# Spec audit: ${seat}`, "## Findings", ...from(dossier, seat, fates)),
      ]),
    ),
    "spec_audits/triage.md": blocks(
      "# Spec audit: triage",
      "No vote was taken. Each finding went to a test, however few seats made it. Each seat's own file lists those that did not hold.",
      rows.length
        ? table(["Bug", "Seats that found it", "Also found by", "Verdict"], rows)
        : "No finding of the council became a bug.",
    ),
  };
}
