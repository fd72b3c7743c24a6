import { z } from "zod";
import { fill } from "../../engine/template.ts";
import { groupBy, unique } from "../../records/collections.ts";
import type { CitationReview, Review } from "../../records/dossier.ts";
import { blocks, code, fence } from "../../records/markdown.ts";
import type { Requirement } from "../../records/requirement.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { codeInputs, nameCode, requirementInputs, summariesOf } from "../search/briefing.ts";
import { Name, Text } from "../search/checker.ts";
import { search } from "../search/search.ts";
import { nameOf, type Study } from "../study.ts";
import task from "./council.md?raw";
import angles from "./council-angles.md?raw";
import { ReviewAnswer, type Subject } from "./review.ts";

/** Each seat is a role, and so may have its own model. Where they share one, their angles keep them apart. */
export const SEATS = ["council-1", "council-2", "council-3"] as const;

const CouncilAnswer = ReviewAnswer.extend({
  citations: z.array(
    z.object({
      requirement: Name,
      verdict: z.enum(["supports", "overreaches", "unclear"]),
      notes: Text.nullish().describe("Unless it supports"),
    }),
  ),
});

/** Three independent audits of an area. No vote is taken: whatever one of them finds goes to a test. */
export function convene(study: Study, { area, requirements, known }: Subject): Promise<Partial<Review>>[] {
  if (requirements.length === 0) return [];
  const cited = requirements.filter(({ citation }) => citation);
  const ids = cited.map(({ id }) => id);
  const excerpts = describeCitations(cited);
  return SEATS.map(async (seat, at) => {
    const { search: found, rest } = await search(study, {
      key: {
        kind: "council",
        version: 1,
        path: `${area.id} (${at + 1})`,
        inputs: [
          codeInputs(study, area),
          requirementInputs(requirements),
          cited.map(({ citation }) => citation?.citation_excerpt),
        ],
      },
      title: `Audit ${nameOf(area)} from seat ${at + 1} of the council`,
      role: seat,
      source: seat,
      place: area.id,
      schema: CouncilAnswer,
      material: () => ({
        code: nameCode(area),
        requirements: summariesOf(requirements),
        known,
        more: { "The citations": excerpts },
      }),
      task: fill(task, { angle: angles.split("\n")[at] ?? "" }),
      checkRest({ citations }) {
        const refused = oneForEach(
          "judgement of the citation",
          ids,
          citations.map(({ requirement }) => requirement),
        );
        const reviews = citations
          .filter(({ requirement }) => ids.includes(requirement))
          .map(({ requirement, verdict, notes }) => ({
            req_id: requirement,
            reviewer: seat,
            verdict,
            notes: notes ?? "",
          }));
        return refused.length ? { refused } : { value: reviews, dropped: [] };
      },
    });
    return { searches: [found], citations: rest };
  });
}

/** Excerpts often overlap, so each line of a document is shown once. */
function describeCitations(cited: Requirement[]): string {
  const citations = cited.flatMap(({ id, citation }) => (citation ? [{ id, ...citation }] : []));
  const documents = [...groupBy(citations, ({ document }) => document)].map(([document, inDocument]) => {
    const excerpts = inDocument
      .toSorted((a, b) => a.line - b.line)
      .map(({ id, line, citation_excerpt }) => ({ id, line, texts: citation_excerpt.split("\n") }));
    const lines = unique(
      excerpts.flatMap(({ line, texts }) => texts.map((text, at) => `${line + at}|${text}`)),
    );
    const ranges = excerpts.map(({ id, line, texts }) => `${id} ${line}-${line + texts.length - 1}`);
    return blocks(
      `The lines of ${code(document)} that each cites: ${ranges.join(", ")}.`,
      fence(lines.join("\n")),
    );
  });
  return documents.join("\n");
}

/** A requirement loses its citation, and becomes merely inferred, when two seats find that it overreaches. */
export function afterCouncil(requirements: Requirement[], reviews: CitationReview[]): Requirement[] {
  const objections = groupBy(
    reviews.filter(({ verdict }) => verdict === "overreaches"),
    ({ req_id }) => req_id,
  );
  return requirements.map((requirement) =>
    (objections.get(requirement.id)?.length ?? 0) < 2
      ? requirement
      : { ...requirement, tier: 5, citation: undefined, source_type: "code-derived" },
  );
}
