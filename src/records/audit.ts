import { z } from "zod";
import { Bug, BugId, Unproven } from "./bug.ts";
import { Base, Change } from "./change.ts";
import { Plan } from "./plan.ts";
import { Receipt, StoredClaim } from "./receipt.ts";
import type { NewEvent } from "./run-files.ts";
import { Seed } from "./seed.ts";
import { Scope } from "./settings.ts";
import { Spent } from "./spending.ts";
import { OutsideFile, Span, Survey } from "./survey.ts";

const ObjectId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** The audited files. `commit` with the patch of uncommitted work gives `tree`; outside git there is no commit. */
export const Snapshot = z.object({ tree: ObjectId, commit: ObjectId.nullable() });
export type Snapshot = z.infer<typeof Snapshot>;

export const Evidence = z.object({ bug: Bug, claim: StoredClaim, receipt: Receipt });
export type Evidence = z.infer<typeof Evidence>;

/** What a run is pinned to when it starts. */
export const AuditRun = z.object({
  id: z.string().regex(/^[\w-]+$/),
  started_at: z.string(),
  ...Plan.shape,
  with_model: z.boolean(),
  scope: Scope.prefault({}),
  /** Set where only what a change reaches is read. */
  since: Change.optional(),
  snapshot: Snapshot,
  uncommitted: z.string(),
  /** The documents that the snapshot lacks. */
  outside: z.array(OutsideFile),
  gather_docs: z.boolean(),
  earlier: z.array(Evidence.omit({ receipt: true })),
  earlier_contradictions: z.array(Bug),
  /** Candidates that an earlier audit's challenge rejected. */
  overruled: z.array(Unproven).default([]),
  /** Earlier bugs that a run without seeds keeps for a later one. */
  set_aside: z.array(Evidence.omit({ receipt: true })),
  /** A run without seeds takes only the answers of its own sample, which its later phases and iterations share. */
  sample: z.string().regex(/^\w+$/).optional(),
  /** The original playbook's bugs that are still to be tried, and its dismissals. */
  seeds: z.array(Seed),
  highest_bug_number: z.int(),
});
export type AuditRun = z.infer<typeof AuditRun>;

export const UnitReading = z.object({
  id: z.string(),
  spans: z.array(Span),
  read: z.boolean(),
  /** The audit of a change did not set out to read it. */
  out_of_scope: z.literal(true).optional(),
  /** The reader's notes, or why the unit was not read. */
  notes: z.string(),
  candidates: z.int(),
  /** Items of the reader's answer that the checker dropped, with the reason. */
  dropped: z.array(z.string()),
});
export type UnitReading = z.infer<typeof UnitReading>;

/** A path inside the output folder. No part starts with a dot, so none leads out of it or into the store. */
const OutputPath = z.string().regex(/^([^./\\][^/\\]*\/)*[^./\\][^/\\]*$/);
const Hashes = z.record(OutputPath, z.string());

/** What a run that has ended began from, and what it took. */
export const Summary = z.object({
  /** The bugs that were known when it began. */
  earlier: z.array(BugId),
  /** With those whose answers an earlier run had paid for. */
  orders: z.int(),
  /** Null unless proofbook itself called an agent. */
  spent: Spent.nullable(),
});
export type Summary = z.infer<typeof Summary>;

/** The run that wrote the requirements, and the files that rest on them. A lighter run leaves these as they are. */
export const Specified = AuditRun.pick({ id: true, started_at: true, effort: true }).extend({
  paths: z.array(OutputPath),
});
export type Specified = z.infer<typeof Specified>;

/** `audit.json`: what was audited, how far it got, and the hash of every committed file that reports it. */
export const AuditRecord = z.object({
  format: z.literal(1),
  run: AuditRun.pick({ id: true, started_at: true, with_model: true, snapshot: true }).extend({
    ...Plan.shape,
    since: Base.optional(),
  }),
  state: z.enum(["open", "incomplete", "complete"]),
  finished_at: z.string().nullable(),
  project_type: Survey.shape.classification.nullable(),
  summary: Summary.optional(),
  /** Why the run is not complete. */
  gaps: z.array(z.string()),
  /** What the user should know before trusting the result: no documents, a poor fit, why there are no bugs. */
  remarks: z.array(z.string()),
  /** Without the readers' notes and counts, which could give a private bug away. */
  units: z.array(UnitReading.pick({ id: true, spans: true, read: true, out_of_scope: true })),
  skipped: z.array(z.object({ path: z.string(), reason: z.string() })),
  unproven: z.array(Unproven),
  /** Security bugs whose details are only in the clone that found them. */
  private: z.array(BugId),
  /** Contradictions that a merge brought. They quote another branch's files, not the audited ones. */
  joined: z.array(BugId).optional(),
  highest_bug_number: z.int(),
  /** The hash of the dispositions that the files show. */
  dispositions: z.string(),
  /** Artifacts, and folders of them, that this audit or an earlier one kept out of git. */
  ignored: z.array(z.string()),
  /** What is rendered from the bugs. */
  files: Hashes,
  /** What the stages before proof wrote. */
  artifacts: Hashes,
  specified: Specified.optional(),
  /** The hash of all the above. */
  seal: z.string(),
});
export type AuditRecord = z.infer<typeof AuditRecord>;

/** `audit.local.json`: the part of the record that stays out of git. */
export const LocalRecord = z.object({
  format: z.literal(1),
  /** The run and the seal of the `audit.json` that it goes with. A pull can bring another. */
  run: z.string(),
  seal: z.string(),
  /** The private ones. */
  unproven: z.array(Unproven),
  dropped: z.array(z.string()),
  files: Hashes,
  artifacts: Hashes,
  /** What interrupted commands set out to write, so that their work is not taken for a person's edit. */
  writing: z.array(Hashes),
});
export type LocalRecord = z.infer<typeof LocalRecord>;

/** `dormant.json`: earlier bugs that don't hold today but are not known to be gone. The next run tries them again. */
export const Dormant = z.array(Evidence.omit({ receipt: true }));
export type Dormant = z.infer<typeof Dormant>;

export interface Findings {
  /** In order of rank. */
  bugs: Evidence[];
  /** Texts that contradict each other. No test can show one, so their verdict is `inspected`. */
  contradictions: Bug[];
  unproven: Unproven[];
  dormant: Dormant;
}

/** All that the result files are rendered from. It can be read back from them, with no store. */
export interface Results extends Findings {
  record: Omit<AuditRecord, "unproven" | "dispositions" | "files" | "artifacts" | "seal">;
  uncommitted: string;
  dropped: string[];
}

/** Everything that a finished pipeline reports. */
export interface AuditResult
  extends Pick<AuditRecord, "gaps" | "remarks" | "skipped">,
    Omit<Findings, "dormant"> {
  run: AuditRun;
  finishedAt: string;
  units: UnitReading[];
  /** What the stages before proof wrote: requirements, reviews and the like, by path in the output folder. */
  artifacts: Record<string, Artifact>;
  /** What those stages have to say in the journal. */
  events: NewEvent[];
}

export interface Artifact {
  text: string;
  /** Meant for git. The rest are bulky or rendered copies, or may tell of a private bug. */
  committed?: boolean;
  /** It is of one piece with the requirements, and is kept or replaced with them. */
  restsOnRequirements?: boolean;
}

export const OUTPUT = {
  record: "audit.json",
  localRecord: "audit.local.json",
  dispositions: "dispositions.json",
  dormant: "dormant.json",
  requirements: "requirements_manifest.json",
  manifest: "bugs_manifest.json",
  bugs: "BUGS.md",
  report: "report.html",
  progress: "PROGRESS.md",
  uncommitted: "patches/uncommitted-work.patch",
  journal: "run_state.jsonl",
  runIndex: "RUN_INDEX.md",
  runs: "runs",
  logs: "logs",
  /** Laid out like the output folder itself. */
  private: "private",
  /** What people had edited, moved out of a later run's way. */
  edited: "edited",
  /** The audit's own version of a document that a person has edited in place. */
  generated: "generated",
  store: ".store",
} as const;
