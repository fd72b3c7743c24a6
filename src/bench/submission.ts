import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { listFiles, readOptional } from "../audit/results/folder.ts";
import { meterOf } from "../audit/results/phases.ts";
import { readResults } from "../audit/results/read.ts";
import { OUTPUT } from "../records/audit.ts";
import { unique } from "../records/collections.ts";
import { badInput } from "../records/failure.ts";
import { StoredClaim, Trial } from "../records/receipt.ts";

import { kindOf } from "./answers.ts";

export const CONTROL_FILE = "control.json";

const Entry = z.object({
  id: z.string(),
  title: z.string(),
  file: z.string(),
  source: z.string(),
  proven: z.boolean(),
  claim: StoredClaim,
  tests: Trial.shape.tests,
  /** The tests of the reports that were merged into it. The control keeps each as an entry of its own. */
  merged: z.array(z.object({ claim: StoredClaim, tests: Trial.shape.tests })).default([]),
});
export type Entry = z.infer<typeof Entry>;

/** What an audit or the control hands in. Both are scored from this alone. */
export const Submission = z.object({
  /** An effort, or `plain` for the control. */
  method: z.string(),
  strategies: z.array(z.string()),
  started_at: z.string(),
  finished_at: z.string(),
  /** In order of rank. */
  entries: z.array(Entry),
  /** Suspicions that did not become entries. */
  unproven: z.int(),
  /** Set if the audit ended incomplete, as under a budget. */
  shortfall: z.object({ gaps: z.int(), units_read: z.int(), units: z.int() }).optional(),
});
export type Submission = z.infer<typeof Submission>;

export function readSubmission(outputDir: string): Submission {
  const control = readOptional(outputDir, CONTROL_FILE, Submission, "Delete it and run the control again.");
  if (control) return control;
  const { record, bugs, unproven } = readResults(outputDir);
  if (record.state === "open" || !record.finished_at)
    throw badInput(`The audit in ${outputDir} is still open. Finish it with \`proofbook audit\` first.`);
  return {
    method: record.run.effort,
    strategies: record.run.strategies,
    started_at: record.run.started_at,
    finished_at: record.finished_at,
    entries: bugs.map(
      ({ bug: { id, title, file, source, verdict, duplicates }, claim, receipt: { tests } }) => ({
        ...{ id, title, file, source, claim, tests },
        proven: verdict === "proven",
        merged: duplicates.flatMap(({ test }) =>
          test ? [{ claim: { ...claim, test: test.patch, symptom: test.symptom }, tests: test.tests }] : [],
        ),
      }),
    ),
    unproven: unproven.length,
    shortfall:
      record.state === "incomplete"
        ? {
            gaps: record.gaps.length,
            units_read: record.units.filter(({ read }) => read).length,
            units: record.units.length,
          }
        : undefined,
  };
}

/** What orders of one kind took. Tokens and minutes are known only where proofbook called the agent. */
export interface Cost {
  kind: string;
  promptBytes?: number;
  /** Null where the agent did not say. The meter's estimate serves a budget, but is no measurement. */
  tokens?: number | null;
  minutes?: number;
}

/** Of every run in the folder, because a later one reuses the answers that earlier ones paid for. */
export function readCosts(outputDir: string): Cost[] {
  const prompts = listFiles(outputDir, OUTPUT.logs).filter((path) => path.endsWith(".prompt.md"));
  const runs = unique(prompts.map((path) => basename(dirname(path))));
  return [
    ...prompts.map((path) => ({
      kind: kindOf(basename(path)),
      promptBytes: statSync(join(outputDir, path)).size,
    })),
    ...runs
      .flatMap((run) => meterOf(outputDir, run).byPhase())
      .map(({ phase, tokens, minutes, estimated }) => ({
        kind: phase,
        tokens: estimated ? null : tokens,
        minutes,
      })),
  ];
}
