import type { Execution, Symptom } from "../records/receipt.ts";
import type { Lab, Selection } from "./lab.ts";

const DEFAULT_DEADLINE_SECONDS = 60;
/** A run this many times as long as its healthy twin is not merely slow. */
const PATIENCE = 5;
const SHORTEST_HANG_MS = 5000;

/** How long a test must run to count as hanging, given how long it takes with its fix. */
export const hangDeadline = (healthyMs: number): number => Math.max(SHORTEST_HANG_MS, PATIENCE * healthyMs);

/** `usualMs` is how long these tests are known to take. */
export function deadlineFor({ settings }: Lab, selections: Selection[], usualMs = 0): number {
  if (settings.testTimeoutSeconds !== undefined) return 1000 * settings.testTimeoutSeconds;
  const defaults = selections.map(({ suite }) => suite.runner.deadlineSeconds ?? 0);
  return Math.max(1000 * Math.max(DEFAULT_DEADLINE_SECONDS, ...defaults), PATIENCE * usualMs);
}

/** What is known of some tests' speed. */
export interface Pace {
  usualMs?: number;
  withinMs?: number;
}

/** Of a claim that has been tried. A hang that is not cured would otherwise cost each run the whole deadline. */
export function paceOf(symptom: Symptom, usualMs?: number): Pace {
  return {
    usualMs,
    withinMs: symptom === "hang" && usualMs !== undefined ? hangDeadline(usualMs) : undefined,
  };
}

/** How long a claim's tests took in a run that ended by itself. */
export const usualDuration = (executions: Execution[]): number | undefined =>
  (
    executions.find(({ phase }) => phase === "green") ??
    executions.find(({ exit_code }) => exit_code !== null)
  )?.duration_ms;
