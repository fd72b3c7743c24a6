import { ASSUMED } from "../engine/meter.ts";
import { sum } from "../records/collections.ts";
import { type Plan, runsPhase } from "../records/plan.ts";
import { formatAmount } from "../records/spending.ts";
import type { Survey } from "../records/survey.ts";
import { count } from "../records/text.ts";
import { groupUnits } from "../survey/units.ts";
import { ITERATIONS } from "./search/iterations.ts";

export interface Estimate {
  effort: string;
  orders: number;
  tokens: number;
  minutes: number;
}

/** The number that a unit needs varies widely: none for clean code, and five or more for a parser. */
const PROVING_ORDERS_PER_UNIT = 2;
const SKILL_ORDERS = 3;
const REFERENCES_PER_ORDER = 3;

/** What a plan may take on a project that has not been audited, less the orders that are `done`. */
export function estimate(survey: Survey, plan: Plan, jobs: number, done = 0): Estimate {
  const [units, areas] = [survey.units.length, groupUnits(survey.units).length];
  const skills = survey.files.filter(({ role }) => role === "skill-prose").length;
  const references = survey.files.filter(({ role }) => role === "skill-reference").length;
  const proves = runsPhase(plan, "reconcile");
  // The orders of one stage can run side by side.
  const stages = [
    units + skills * SKILL_ORDERS + Math.floor(references / REFERENCES_PER_ORDER),
    ...(runsPhase(plan, "generate") ? [units, areas, areas] : []),
    areas *
      sum([
        Number(runsPhase(plan, "generate")),
        3 * Number(runsPhase(plan, "review")),
        3 * Number(runsPhase(plan, "audit")),
      ]),
    ...(proves
      ? plan.strategies.map((strategy) => (ITERATIONS[strategy].by === "unit" ? 2 * units : 2 * areas))
      : []),
    proves ? units * PROVING_ORDERS_PER_UNIT : 0,
    ...(proves && plan.effort !== "quick" ? [areas, areas, areas, Math.sign(areas)] : []),
  ];
  const left = Math.max(1 - done / (sum(stages) || 1), 0);
  const orders = Math.ceil(left * sum(stages));
  return {
    effort: plan.effort,
    orders,
    tokens: orders * ASSUMED.tokens,
    minutes: Math.ceil(left * sum(stages.map((stage) => Math.ceil(stage / jobs))) * ASSUMED.minutes),
  };
}

export const describeEstimate = ({ orders, tokens, minutes }: Estimate): string =>
  `roughly ${count(orders, "order")}, ${formatAmount({ unit: "tokens", amount: tokens })} and ${count(minutes, "minute")}`;
