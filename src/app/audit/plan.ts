import { badInput } from "../../records/failure.ts";
import { type Effort, PHASE, type Plan, quickLeavesOut, Strategy } from "../../records/plan.ts";
import { listSome } from "../../records/text.ts";

/** What one command says about how far to go. */
export interface PlanRequest {
  effort?: Effort;
  /** `all`, a number, or a list of numbers. */
  phase?: string;
  nextIteration?: boolean;
  /** `all`, a strategy, or a list of them. */
  strategy?: string;
  benchmarkMode?: boolean;
  /** Whether to start from earlier bugs. */
  seeds?: boolean;
  /** Reads only what differs from this ref, and what depends on that. */
  since?: string;
}

const itemsOf = (list: string): string[] =>
  list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

/** A phase needs those before it, so only the last one named matters. */
function lastPhaseOf(list = "all"): number {
  const phases = itemsOf(list).map((item) => (item === "all" ? PHASE.verify : Number(item)));
  if (phases.length === 0 || phases.some((phase) => !Object.values<number>(PHASE).includes(phase)))
    throw badInput(`--phase takes all, or numbers from 1 to 6 such as 1,2,3; not "${list}".`);
  return Math.max(...phases);
}

/** Whether it names a phase that a quick audit leaves out, or the mode that is meant to compare those. */
const asksForReview = ({ phase = "", benchmarkMode = false }: PlanRequest): boolean =>
  benchmarkMode || itemsOf(phase).map(Number).some(quickLeavesOut);

function strategiesOf(list: string): Strategy[] {
  const parsed = Strategy.array()
    .min(1)
    .max(20)
    .safeParse(itemsOf(list).flatMap((item) => (item === "all" ? Strategy.options : item)));
  if (!parsed.success)
    throw badInput(`--strategy takes all, or a list from ${listSome(Strategy.options, 4)}; not "${list}".`);
  return parsed.data;
}

interface Precedent extends Plan {
  /** All its orders are answered. */
  hasEnded: boolean;
}

/**
 * The plan that a command asks for. What it leaves unsaid comes from the run that it continues, if any, so that
 * `audit` alone never pays for more, or settles for less, than was asked before. Only a pause is not inherited.
 */
export function planFor(request: PlanRequest, usualEffort: Effort, continued?: Precedent): Plan {
  const unasked = continued?.effort ?? usualEffort;
  const effort = request.effort ?? (unasked === "quick" && asksForReview(request) ? "standard" : unasked);
  const inherited = continued?.effort === effort ? continued : undefined;
  const isUnderWay = inherited !== undefined && !inherited.hasEnded;
  const before = inherited?.strategies ?? (effort === "deep" ? Strategy.options : []);
  const asked = request.strategy === undefined ? undefined : strategiesOf(request.strategy);
  const following = Strategy.options.filter((strategy) => !before.includes(strategy)).slice(0, 1);
  // A script may repeat its command until the run is done, which must not buy iterations without end.
  const isRepeat = asked ? before.join().endsWith(asked.join()) : isUnderWay && before.length > 0;
  const added = isRepeat ? [] : (asked ?? following);
  return {
    effort,
    last_phase: isUnderWay && request.phase === undefined ? inherited.last_phase : lastPhaseOf(request.phase),
    strategies: request.nextIteration ? [...before, ...added] : (asked ?? before),
    benchmark_mode: request.benchmarkMode ?? continued?.benchmark_mode ?? false,
    with_seeds: request.seeds ?? (!request.benchmarkMode && (continued?.with_seeds ?? true)),
  };
}
