import { z } from "zod";
import { Verdict } from "./receipt.ts";

export const GateCheck = z.object({
  /** A `note` says what could not be checked here. `unfinished` is not a failure, but never a pass. */
  status: z.enum(["pass", "note", "warn", "fail", "unfinished"]),
  message: z.string(),
  /** Set where a run is `unfinished` only because it was asked to do less: to use no model, or to read a change. */
  limit: z.enum(["no-model", "since"]).optional(),
});
export type GateCheck = z.infer<typeof GateCheck>;

/** `results/gate-report-latest.json`, and what `gate --json` prints. */
export const GateReport = z.object({
  schema_version: z.literal("1"),
  date: z.string(),
  /** The run and the seal of the `audit.json` that was checked. */
  run: z.string().nullable(),
  seal: z.string().nullable(),
  verdict: z.enum(["pass", "pass-with-cleanup", "fail", "unfinished", "not-run"]),
  failures: z.int(),
  warnings: z.int(),
  checks: z.array(GateCheck),
  /** With `--rerun`: what each bug's proof gave this time. */
  reruns: z.array(z.object({ id: z.string(), verdict: Verdict, reason: z.string() })),
});
export type GateReport = z.infer<typeof GateReport>;

export const hasPassed = ({ verdict }: GateReport): boolean =>
  verdict === "pass" || verdict === "pass-with-cleanup";

/** One check for each problem, or one that passes. */
export const checksFor = (problems: string[], otherwise: string): GateCheck[] =>
  problems.length
    ? problems.map((message) => ({ status: "fail", message }))
    : [{ status: "pass", message: otherwise }];
