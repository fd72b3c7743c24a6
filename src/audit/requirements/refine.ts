import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import type { Specification } from "../../records/dossier.ts";
import { fence } from "../../records/markdown.ts";
import { count, oneLine } from "../../records/text.ts";
import { briefing, nameCode, requirementInputs } from "../search/briefing.ts";
import { type Area, nameOf, type Study } from "../study.ts";
import checking from "./check.md?raw";
import { applyChecks, Check, type Round, uncheckedAmong } from "./check.ts";
import task from "./refine.md?raw";

const MOST_ROUNDS = 3;

const RefineAnswer = z.object({ checks: z.array(Check) });

type Refined = Pick<Specification, "requirements" | "checks" | "gaps">;

/** Checks again what the last round changed or faulted, until nothing is, or the rounds run out. */
export async function refine(study: Study, area: Area, last: Round, round = 2): Promise<Refined> {
  const { requirements, checks } = last;
  if (last.doubtful.length === 0 || round > MOST_ROUNDS) return { requirements, checks, gaps: [] };
  const ids = new Set(last.doubtful);
  const doubtful = requirements.filter(({ id }) => ids.has(id));
  const others = requirements.filter(({ id }) => !ids.has(id)).map(({ id, title }) => `${id}: ${title}`);
  const said = checks
    .filter(({ requirement }) => ids.has(requirement))
    .map(({ requirement, verdict, note }) => `${requirement}: ${verdict}. ${oneLine(note)}`);

  const result = await study.engine.order({
    key: {
      kind: "refine",
      version: 1,
      path: `${area.id} ${round}`,
      inputs: [requirementInputs(doubtful), said],
    },
    title: `Check ${count(doubtful.length, "requirement")} of ${nameOf(area)} again`,
    role: "explore",
    access: "read",
    schema: RefineAnswer,
    prompt() {
      const more = {
        "What the last check said": fence(said.join("\n")),
        "The others, which stand": others.length ? fence(others.join("\n")) : "",
      };
      return briefing({ code: nameCode(area), requirements: doubtful, more }, task, checking);
    },
    check(answer): Checked<Check[]> {
      const refused = uncheckedAmong(doubtful, answer.checks);
      const asked = answer.checks.filter(({ requirement }) => ids.has(requirement));
      return refused.length ? { refused } : { value: study.library.withoutPrivate(asked), dropped: [] };
    },
  });
  if ("failure" in result)
    return {
      requirements,
      checks,
      gaps: [`The requirements of ${area.id} went unrefined: ${result.failure}`],
    };
  const later = await refine(study, area, applyChecks(requirements, result.value, round), round + 1);
  return { ...later, checks: [...checks, ...later.checks] };
}
