import { z } from "zod";
import { CheckVerdict, type RequirementCheck, type Specification } from "../../records/dossier.ts";
import type { Requirement } from "../../records/requirement.ts";
import { oneLine } from "../../records/text.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { Name, Text } from "../search/checker.ts";

export const Check = z.object({
  requirement: Name,
  verdict: CheckVerdict,
  note: Text.nullish(),
  addConditions: z.array(Text).max(20).nullish(),
  reworded: z
    .object({ summary: Text.max(300), conditions: z.array(Text).min(1).max(60) })
    .nullish()
    .describe("Replaces its summary and all its conditions"),
});
export type Check = z.infer<typeof Check>;

export const isRemoved = ({ verdict }: Pick<Check, "verdict">): boolean =>
  verdict === "untestable" || verdict === "redundant";

export const uncheckedAmong = (requirements: Requirement[], checks: Check[]): string[] =>
  oneForEach(
    "check",
    requirements.map(({ id }) => id),
    checks.map(({ requirement }) => requirement),
  );

export interface Round extends Pick<Specification, "requirements" | "checks"> {
  /** The ids of those that the next round must look at. */
  doubtful: string[];
}

/** The requirements as one round of checks leaves them. */
export function applyChecks(requirements: Requirement[], checks: Check[], round: number): Round {
  const byId = new Map(checks.map((check) => [check.requirement, check]));
  const doubtful: string[] = [];
  const left = requirements.flatMap((requirement): Requirement[] => {
    const check = byId.get(requirement.id);
    if (!check) return [requirement];
    if (isRemoved(check)) return [];
    const { verdict, reworded, addConditions } = check;
    // A fault that a second look left as it was would get the same answer from a third.
    if (reworded || addConditions?.length || (verdict !== "sound" && round === 1))
      doubtful.push(requirement.id);
    const title = reworded ? oneLine(reworded.summary) : requirement.title;
    return [
      {
        ...requirement,
        title,
        conditions: [...(reworded ?? requirement).conditions, ...(addConditions ?? [])],
      },
    ];
  });
  const recorded = checks.map(
    ({ requirement, verdict, note }): RequirementCheck => ({ requirement, round, verdict, note: note ?? "" }),
  );
  return { requirements: left, checks: recorded, doubtful };
}
