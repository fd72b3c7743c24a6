// Records of a run in the Quality Playbook's formats, for the tools that read those.
import { z } from "zod";
import { BugId } from "./bug.ts";
import { Survey } from "./survey.ts";

const Counts = z.record(z.string(), z.int());
const Header = { skill_version: z.string(), project: z.string() };

/** `results/tdd-results.json`. */
export const TddResults = z.object({
  schema_version: z.literal("1.1"),
  ...Header,
  date: z.string(),
  bugs: z.array(
    z.object({
      id: BugId,
      requirement: z.string().nullable(),
      red_phase: z.literal("fail"),
      green_phase: z.enum(["pass", "skipped"]),
      verdict: z.enum(["TDD verified", "confirmed open", "deferred"]),
      fix_patch_present: z.boolean(),
      writeup_path: z.string(),
    }),
  ),
  summary: z.object({
    total: z.int(),
    verified: z.int(),
    confirmed_open: z.int(),
    /** A candidate whose red or green failed is no bug, so both are 0. CANDIDATES.md lists those. */
    red_failed: z.literal(0),
    green_failed: z.literal(0),
  }),
});
export type TddResults = z.infer<typeof TddResults>;

/** `results/run-<start>.json`. */
export const RunMetadata = z.object({
  schema_version: z.literal("1.0"),
  ...Header,
  run: z.string(),
  effort: z.string(),
  state: z.string(),
  start_time: z.string(),
  end_time: z.string().nullable(),
  commit: z.string().nullable(),
  bug_count: z.int(),
});
export type RunMetadata = z.infer<typeof RunMetadata>;

/** The orders of one kind. Times are known only for those that proofbook took to an agent itself. */
export const Phase = z.object({
  phase_id: z.string(),
  orders: z.int(),
  model: z.string().optional(),
  start: z.string().optional(),
  end: z.string().optional(),
  exit_status: z.enum(["success", "failed", "open"]),
});
export type Phase = z.infer<typeof Phase>;

/** The JSON in an archive's `INDEX.md`. */
export const ArchiveIndex = z.object({
  schema_version: z.literal("1.0"),
  run: z.string(),
  run_timestamp_start: z.string(),
  run_timestamp_end: z.string().optional(),
  duration_seconds: z.int().optional(),
  /** proofbook's version. */
  qpb_version: z.string(),
  target_repo_path: z.string(),
  target_repo_git_sha: z.string().optional(),
  target_project_type: Survey.shape.classification.optional(),
  phases_executed: z.array(Phase),
  summary: z.object({
    /** By tier. */
    requirements: Counts.optional(),
    /** By severity, and by disposition. Private bugs count only as `private`. */
    bugs: Counts.optional(),
    gate_verdict: z.enum(["pass", "fail", "partial"]),
  }),
  artifacts: z.array(z.string()),
  /** The hash of what was archived, by which a second request finds this folder. */
  digest: z.string(),
});
export type ArchiveIndex = z.infer<typeof ArchiveIndex>;

/** A line of `run_state.jsonl`. Each kind of event has further fields of its own. */
export const RunEvent = z.looseObject({
  ts: z.string(),
  event: z.enum([
    "_index",
    "run_start",
    "documentation_state",
    "aborted_missing_docs",
    "phase_start",
    "pattern_walked",
    "pass_started",
    "pass_ended",
    "phase_end",
    "finding_logged",
    "artifact_written",
    "gate_check",
    "error",
    "run_end",
  ]),
  run: z.string().optional(),
});
export type RunEvent = z.infer<typeof RunEvent>;

/** Without `ts`, it is happening now. */
export type NewEvent = Pick<RunEvent, "event"> & { ts?: string } & Record<string, unknown>;
