import { z } from "zod";
import { EFFORTS } from "./efforts.ts";

export const Effort = z.enum(EFFORTS);
export type Effort = z.infer<typeof Effort>;

export const Strategy = z.enum(["gap", "unfiltered", "parity", "adversarial"]);
export type Strategy = z.infer<typeof Strategy>;

export const PHASE = { explore: 1, generate: 2, review: 3, audit: 4, reconcile: 5, verify: 6 } as const;
export type Phase = keyof typeof PHASE;

/** How far a run goes. */
export const Plan = z.object({
  effort: Effort,
  /** The run pauses after this one. */
  last_phase: z.int().min(1).max(6),
  /** The iterations after the baseline, in order. One may come twice. */
  strategies: z.array(Strategy),
  /** One model does all the work, so there is no council. */
  benchmark_mode: z.boolean(),
  /** It starts from the bugs of earlier audits. */
  with_seeds: z.boolean(),
});
export type Plan = z.infer<typeof Plan>;

export const quickLeavesOut = (phase: number): boolean => phase >= PHASE.generate && phase <= PHASE.audit;

export function runsPhase({ effort, last_phase, benchmark_mode }: Plan, phase: Phase): boolean {
  if (PHASE[phase] > last_phase || (phase === "audit" && benchmark_mode)) return false;
  return effort !== "quick" || !quickLeavesOut(PHASE[phase]);
}

/** The first phase with work to do after a pause. */
export function nextPhase(plan: Plan): number {
  const unpaused = { ...plan, last_phase: PHASE.verify };
  const phases = Object.keys(PHASE) as Phase[];
  return PHASE[
    phases.find((phase) => PHASE[phase] > plan.last_phase && runsPhase(unpaused, phase)) ?? "verify"
  ];
}

/** The gap of a run that was asked to stop early. */
export const pauseOf = ({ last_phase }: Plan): string | undefined =>
  last_phase < PHASE.verify ? `The run is paused after phase ${last_phase}.` : undefined;
