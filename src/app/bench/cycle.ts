import { version } from "../../../package.json";
import { requireKinds } from "../../bench/answers.ts";
import { readCase, readCases } from "../../bench/case.ts";
import { writeCells } from "../../bench/cells.ts";
import { writeCharts } from "../../bench/charts.ts";
import { type Cycle, type Outcome, outcomeOf, readCycle, saveCycle } from "../../bench/cycle.ts";
import { unique } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import { planFor } from "../audit/plan.ts";
import { outputFolderOf } from "./bench.ts";
import { type Attempted, folderOf, runCase, type TrialRequest } from "./run.ts";

export interface CycleRequest extends Omit<TrialRequest, "label"> {
  /** Names the runs of the half that this starts. A run that already has the label is taken as it is. */
  label?: string;
  /** Starts the second half with the baseline's answers. */
  extend?: boolean;
  /** The same, but for these kinds of order. */
  redo?: string[];
  casesDir: string;
  metricsDir: string;
  lever?: string;
  target?: string;
  against?: string[];
  noiseFloor?: number;
  /** What was changed. Giving it starts the second half. */
  pulled?: string;
}

interface CycleStanding {
  cycle: Cycle;
  /** The runs that are not finished. */
  open: Attempted[];
  outcome?: Outcome;
}

/** Takes a cycle as far as it can go: to the lever, or once that is pulled, to its end. */
export async function advanceCycle(name: string, request: CycleRequest): Promise<CycleStanding> {
  const { casesDir, metricsDir, pulled, effort, strategy } = request;
  // A mistyped strategy must not be saved with the cycle.
  planFor({ strategy }, "quick");
  const cycle = readCycle(metricsDir, name) ?? startCycle(name, request);
  const { before } = cycle;
  const names = [cycle.target, ...cycle.others];
  if (pulled !== undefined && !cycle.after) {
    if (names.some((unmeasured) => !before.measured[unmeasured]))
      throw badInput(`The baseline is not finished. Undo the change, and run this without --pulled first.`);
    if (request.redo) {
      const baseline = folderOf(readCase(casesDir, cycle.target), before);
      requireKinds(await outputFolderOf(baseline, request), request.redo);
    }
    const method = { effort: effort ?? before.effort, strategy: strategy ?? before.strategy };
    const label = request.label ?? labelOf(cycle, "after");
    cycle.after = {
      label,
      change: pulled,
      redo: request.redo ?? (request.extend ? [] : undefined),
      ...method,
      measured: {},
    };
  }
  saveCycle(metricsDir, cycle);

  const side = cycle.after ?? before;
  const method = { label: side.label, effort: side.effort, strategy: side.strategy };
  const extended = cycle.after?.redo && { ...before, redo: cycle.after.redo };
  const open: Attempted[] = [];
  for (const caseName of names.filter((unmeasured) => !side.measured[unmeasured])) {
    const attempted = await runCase(readCase(casesDir, caseName), { ...request, ...method }, extended);
    if (!attempted.score) {
      open.push(attempted);
      continue;
    }
    const { agent, session } = attempted.standing;
    const model = session.context.settings.model ?? null;
    side.measured[caseName] = { score: attempted.score, version, agent, model };
    saveCycle(metricsDir, cycle);
  }
  const outcome = outcomeOf(cycle);
  if (outcome) {
    writeCells(metricsDir, cycle, outcome);
    writeCharts(metricsDir);
  }
  return { cycle, open, outcome };
}

const labelOf = ({ name, started_at }: Pick<Cycle, "name" | "started_at">, half: string): string =>
  `${name}-${Date.parse(started_at)}-${half}`;

function startCycle(name: string, request: CycleRequest): Cycle {
  const { casesDir, lever, target, against, effort, strategy, noiseFloor } = request;
  if (!lever || !target)
    throw badInput(`There is no cycle "${name}" yet. Start it with --lever NAME and --target CASE.`);
  const others = against?.map((other) => readCase(casesDir, other));
  const aimedAt = readCase(casesDir, target);
  const setAside = [aimedAt, ...(others ?? [])].find((bench) => bench.setAside);
  if (setAside)
    throw badInput(`${setAside.name} is set aside, so no cycle may tune on it. Choose another case.`);
  const checked = others ?? readCases(casesDir).filter((bench) => !bench.setAside);
  const start = { name, started_at: new Date().toISOString() };
  return {
    ...start,
    lever,
    target: aimedAt.name,
    others: unique(checked.map((bench) => bench.name)).filter((other) => other !== aimedAt.name),
    noise_floor: noiseFloor,
    before: { label: request.label ?? labelOf(start, "before"), effort, strategy, measured: {} },
  };
}
