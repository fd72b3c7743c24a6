import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Effort } from "../records/plan.ts";
import { readJson, toJson, writeAtomically } from "../workspace/files.ts";
import { Name, requireName } from "./case.ts";
import { Score } from "./score.ts";

export const USUAL_NOISE_FLOOR = 0.05;

const Measured = z.object({
  score: Score,
  version: z.string(),
  agent: z.string(),
  model: z.string().nullable(),
});
export type Measured = z.infer<typeof Measured>;

/** The runs on one side of the lever. A score is kept once it is made, because the program then changes. */
const Side = z.object({
  label: z.string(),
  effort: Effort.optional(),
  strategy: z.string().optional(),
  measured: z.record(Name, Measured),
});
export type Side = z.infer<typeof Side>;

/** One calibration cycle: measure, change one thing, and measure again. */
export const Cycle = z.object({
  name: Name,
  started_at: z.iso.datetime(),
  lever: z.string(),
  /** The case that the lever should help. */
  target: Name,
  /** The cases that it must not hurt. */
  others: z.array(Name),
  noise_floor: z.number().optional(),
  before: Side,
  /** With `redo`, it started with the baseline's answers to all other kinds of order. */
  after: Side.extend({ change: z.string(), redo: z.array(z.string()).optional() }).optional(),
});
export type Cycle = z.infer<typeof Cycle>;

const fileOf = (metricsDir: string, name: string): string =>
  join(metricsDir, "cycles", `${requireName(name, "cycle's name")}.json`);

export function readCycle(metricsDir: string, name: string): Cycle | undefined {
  const file = fileOf(metricsDir, name);
  return existsSync(file)
    ? readJson(file, Cycle, "Restore it, or start a cycle of another name.")
    : undefined;
}

export const saveCycle = (metricsDir: string, cycle: Cycle): void =>
  writeAtomically(fileOf(metricsDir, cycle.name), toJson(cycle));

export const recallOf = ({ known, total }: Score): number | null =>
  known.length ? total.known_found / known.length : null;

/** The change in recall; for a case with no known bugs, the relative change in confirmed ones. */
function gainOf(before: Score, after: Score): number {
  const [from, to] = [recallOf(before), recallOf(after)];
  const gain =
    from !== null && to !== null
      ? to - from
      : (after.total.confirmed - before.total.confirmed) / Math.max(before.total.confirmed, 1);
  // So that a change of just the noise floor is not put beyond it by rounding.
  return Number(gain.toFixed(6));
}

export interface Comparison {
  name: string;
  before: Measured;
  after: Measured;
  gain: number;
}

export interface Outcome {
  /** The target first. */
  comparisons: Comparison[];
  regressed: string[];
  noiseFloor: number;
  verdict: "keep" | "revert" | "inconclusive";
}

/** Undefined until every case is measured on both sides. */
export function outcomeOf(cycle: Cycle): Outcome | undefined {
  const comparisons: Comparison[] = [];
  for (const name of [cycle.target, ...cycle.others]) {
    const [before, after] = [cycle.before.measured[name], cycle.after?.measured[name]];
    if (!before || !after) return undefined;
    comparisons.push({ name, before, after, gain: gainOf(before.score, after.score) });
  }
  const noiseFloor = cycle.noise_floor ?? USUAL_NOISE_FLOOR;
  const regressed = comparisons.filter(({ gain }) => gain < -noiseFloor).map(({ name }) => name);
  const helped = (comparisons[0]?.gain ?? 0) > noiseFloor;
  const verdict = regressed.length ? "revert" : helped ? "keep" : "inconclusive";
  return { comparisons, regressed, noiseFloor, verdict };
}
