import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import type { RequirementVerdict, Review } from "../../records/dossier.ts";
import { blocks } from "../../records/markdown.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { codeInputs, requirementInputs, showCode } from "../search/briefing.ts";
import { Name, Quoted, Text } from "../search/checker.ts";
import { search, searchAnswer } from "../search/search.ts";
import { nameOf, type Study } from "../study.ts";
import fillGrids from "./grid.md?raw";
import { accountFor, checkGrids, Filled, showGrids } from "./grid.ts";
import { Causes, candidateFor, linksOf, ReviewAnswer, type Subject } from "./review.ts";
import structure from "./structure.md?raw";
import verify from "./verify.md?raw";

const StructureAnswer = searchAnswer({});

/** The first pass. It sees no requirement, and is not told of other passes, or it would leave things to them. */
export async function reviewStructure(study: Study, { area, known }: Subject): Promise<Partial<Review>> {
  const { search: found } = await search(study, {
    key: { kind: "review-structure", version: 1, path: area.id, inputs: codeInputs(study, area) },
    title: `Review the structure of ${nameOf(area)}`,
    source: "structural-review",
    place: area.id,
    schema: StructureAnswer,
    material: () => ({
      code: showCode(study, area),
      known,
      leads: study.leads.about(area.spans, ["enumeration", "analyser"]),
    }),
    task: structure,
  });
  return { searches: [found] };
}

const VerifyAnswer = ReviewAnswer.extend({
  verdicts: z.array(
    z.object({
      requirement: Name,
      verdict: z.enum(["SATISFIED", "VIOLATED", "NOT_ASSESSABLE"]),
      location: Quoted,
      reason: Text,
      causes: Causes.nullish(),
    }),
  ),
  cells: z.array(Filled).max(5000).nullish(),
});
type Verdicts = Pick<Review, "verdicts" | "links">;

/** The second pass: a verdict for each requirement, and for each cell of its grid. */
export async function reviewRequirements(study: Study, subject: Subject): Promise<Partial<Review>> {
  const { area, requirements, known } = subject;
  if (requirements.length === 0) return {};
  const grids = showGrids(requirements);
  const { search: found, rest } = await search(study, {
    key: {
      kind: "review-requirements",
      version: 1,
      path: area.id,
      inputs: [codeInputs(study, area), requirementInputs(requirements), grids],
    },
    title: `Verify the requirements of ${nameOf(area)}`,
    source: "requirement-review",
    place: area.id,
    schema: VerifyAnswer,
    material: () => ({ code: showCode(study, area), requirements, known, more: { Grids: grids } }),
    task: blocks(verify, grids && fillGrids),
    checkRest(answer, { reused }): Checked<Verdicts & { filled: Filled[] }> {
      const verdicts = checkVerdicts(study, subject, answer.verdicts, reused);
      const filled = checkGrids(study, requirements, answer.cells ?? [], reused);
      if ("refused" in verdicts || "refused" in filled)
        return { refused: [verdicts, filled].flatMap((part) => ("refused" in part ? part.refused : [])) };
      return { ...verdicts, value: { ...verdicts.value, filled: filled.value } };
    },
  });
  if (!rest) return { searches: [found] };
  const { cells, candidates: forCells } = accountFor(subject, rest.filled, found.candidates);
  const links = [
    ...rest.links,
    ...cells.flatMap(({ finding, req_id }) => (finding ? { fingerprint: finding, requirement: req_id } : [])),
  ];
  const accounted = new Set([...found.candidates, ...links].map(({ requirement }) => requirement));
  const verdicts = new Map(rest.verdicts.map((verdict) => [verdict.requirement, verdict]));
  const unaccounted = requirements.flatMap((requirement) => {
    const given = verdicts.get(requirement.id);
    return given?.verdict === "VIOLATED" && given.location && !accounted.has(requirement.id)
      ? [candidateFor(requirement, "requirement-review", given.location, given.reason)]
      : [];
  });
  const candidates = [...found.candidates, ...forCells, ...unaccounted];
  return { verdicts: rest.verdicts, cells, links, searches: [{ ...found, candidates }] };
}

function checkVerdicts(
  { checker }: Study,
  { requirements, known }: Subject,
  given: z.infer<typeof VerifyAnswer>["verdicts"],
  reused: boolean,
): Checked<Verdicts> {
  const ids = requirements.map(({ id }) => id);
  const refused = oneForEach(
    "verdict",
    ids,
    given.map(({ requirement }) => requirement),
  );
  if (refused.length) return { refused };
  const dropped: string[] = [];
  const asked = given.filter(({ requirement }) => ids.includes(requirement));
  const verdicts = asked.map(({ requirement, verdict, location, reason }): RequirementVerdict => {
    const found = checker.code(location, reused);
    if (!("problem" in found)) return { requirement, verdict, location: found, reason };
    dropped.push(`The verdict on ${requirement}: ${found.problem}.`);
    return {
      requirement,
      verdict: "UNVERIFIED",
      location: null,
      reason: `Called ${verdict}, but ${found.problem}.`,
    };
  });
  if (dropped.length > verdicts.length / 2) return { refused: dropped };
  const links = asked.flatMap(({ requirement, causes }) => linksOf(known, requirement, causes ?? []));
  return { value: { verdicts, links }, dropped };
}
