import { z } from "zod";
import type { Candidate, Quotation, Source } from "../../records/bug.ts";
import type { Review } from "../../records/dossier.ts";
import type { Requirement } from "../../records/requirement.ts";
import { type Known, labelOf } from "../search/briefing.ts";
import { Extras, fingerprintOf, Name } from "../search/checker.ts";
import { searchAnswer } from "../search/search.ts";
import type { Area } from "../study.ts";

export const NO_REVIEW: Review = {
  searches: [],
  verdicts: [],
  cells: [],
  consistency: [],
  citations: [],
  tests: [],
  links: [],
};

/** What every reviewer of an area starts from. */
export interface Subject {
  area: Area;
  requirements: Requirement[];
  known: Known[];
}

/** The answer of a reviewer who has the requirements. */
export const ReviewAnswer = searchAnswer({ requirement: Extras.shape.requirement });

export const Causes = z.array(Name).max(50).describe("The names of reported bugs that are the cause");

export const linksOf = (known: Known[], requirement: string, labels: string[]): Review["links"] =>
  known
    .filter((bug) => labels.includes(labelOf(bug)))
    .map(({ fingerprint }) => ({ fingerprint, requirement }));

/** A failure that no report accounts for is still tried, so that nothing is lost between a verdict and a test. */
export function candidateFor(
  requirement: Requirement,
  source: Source,
  location: Quotation,
  actual: string,
  summary = `Not met: ${requirement.title}`,
): Candidate {
  const { id, conditions, citation } = requirement;
  return {
    fingerprint: fingerprintOf(location, summary),
    title: summary,
    severity: "MEDIUM",
    location,
    intent: citation
      ? { path: citation.document, line: citation.line, quote: citation.citation_excerpt }
      : null,
    expected: conditions.join(" "),
    actual,
    reproduction: actual,
    source,
    security: requirement.category === "security-propagation",
    requirement: id,
  };
}
