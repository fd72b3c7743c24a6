import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { unique } from "../../records/collections.ts";
import type { Specification } from "../../records/dossier.ts";
import type { Requirement } from "../../records/requirement.ts";
import { oneLine } from "../../records/text.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { briefing, nameCode, requirementInputs } from "../search/briefing.ts";
import { Name, Quoted, Text } from "../search/checker.ts";
import { type Area, nameOf, type Study } from "../study.ts";
import checking from "./check.md?raw";
import { applyChecks, Check, isRemoved, uncheckedAmong } from "./check.ts";
import { numberUseCases } from "./ids.ts";
import task from "./organise.md?raw";
import { refine } from "./refine.ts";

const Ids = z.array(Name).describe("Requirement ids");

const OrganiseAnswer = z.object({
  overview: Text.describe("What this code is for, and who relies on it"),
  checks: z.array(Check),
  sections: z.array(z.object({ title: Text.max(100), introduction: Text, requirements: Ids })).max(100),
  useCases: z
    .array(
      z.object({
        title: Text.max(200),
        description: Text,
        actors: z.array(Text).max(10),
        steps: z.array(Text).max(30),
        requirements: Ids,
      }),
    )
    .max(100),
  scenarios: z
    .array(
      z.object({
        title: Text.max(200),
        failure: Text,
        consequence: Text,
        verification: Text,
        requirement: Name,
      }),
    )
    .max(30),
  theatre: z.array(z.object({ location: Quoted, why: Text })).max(10),
});
type OrganiseAnswer = z.infer<typeof OrganiseAnswer>;

type Organised = Omit<Specification, "contracts" | "inapplicable">;

/** Has an area's requirements checked by a second reader, then grouped, with use cases and scenarios. */
export async function organise(study: Study, area: Area, requirements: Requirement[]): Promise<Organised> {
  const result = await study.engine.order({
    key: { kind: "organise", version: 1, path: area.id, inputs: requirementInputs(requirements) },
    title: `Check and arrange the requirements of ${nameOf(area)}`,
    role: "explore",
    access: "read",
    schema: OrganiseAnswer,
    prompt: () => briefing({ code: nameCode(area), requirements }, task, checking),
    check: (answer, { reused }) => checkAnswer(study, requirements, answer, reused),
  });
  if ("failure" in result) {
    const gaps = [`The requirements of ${area.id} went unchecked: ${result.failure}`];
    const nothing = { overviews: [], checks: [], sections: [], useCases: [], scenarios: [], theatre: [] };
    return { ...nothing, requirements, dropped: [], gaps };
  }

  const { overview, checks, sections, scenarios, theatre } = result.value;
  const useCases = numberUseCases(study, area, result.value.useCases);
  const refined = await refine(study, area, applyChecks(requirements, checks, 1));
  const arranged = refined.requirements.map((requirement): Requirement => {
    const within = ({ requirements: ids }: { requirements: string[] }): boolean =>
      ids.includes(requirement.id);
    return {
      ...requirement,
      functional_section: oneLine(sections.find(within)?.title ?? ""),
      use_cases: useCases.filter(within).map((useCase) => useCase.id),
    };
  });
  return {
    overviews: [overview],
    requirements: arranged,
    checks: refined.checks,
    sections: sections.map(({ title, introduction }) => ({ title: oneLine(title), introduction })),
    useCases: useCases.map(({ requirements: ids, ...useCase }) => ({
      ...useCase,
      formal_doc_refs: unique(
        arranged.flatMap(({ id, citation }) => (citation && ids.includes(id) ? [citation.document] : [])),
      ),
    })),
    scenarios,
    theatre,
    dropped: result.dropped,
    gaps: refined.gaps,
  };
}

function checkAnswer(
  { checker, library }: Study,
  requirements: Requirement[],
  answer: OrganiseAnswer,
  reused: boolean,
): Checked<OrganiseAnswer> {
  const ids = requirements.map(({ id }) => id);
  const removed = new Set(answer.checks.filter(isRemoved).map(({ requirement }) => requirement));
  const kept = (id: string): boolean => !removed.has(id);
  const refused = [
    ...uncheckedAmong(requirements, answer.checks),
    ...oneForEach(
      "section",
      ids.filter(kept),
      answer.sections.flatMap((section) => section.requirements).filter(kept),
    ),
  ];
  if (refused.length) return { refused };

  const dropped: string[] = [];
  const theatre = answer.theatre.flatMap(({ location, why }) => {
    const found = checker.quote(location, reused);
    if (!("problem" in found)) return [{ location: found, why: library.withoutPrivate(why) }];
    dropped.push(`An example of coverage theatre: ${found.problem}.`);
    return [];
  });
  const scenarios = answer.scenarios.filter(({ requirement }) => ids.includes(requirement));
  return { value: { ...library.withoutPrivate({ ...answer, scenarios }), theatre }, dropped };
}
