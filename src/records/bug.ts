import { z } from "zod";
import { Symptom, Trial, Verdict } from "./receipt.ts";

export const Severity = z.enum(["HIGH", "MEDIUM", "LOW"]);
export type Severity = z.infer<typeof Severity>;

/** Words that the program found at this place in the snapshot. */
export const Quotation = z.object({ path: z.string(), line: z.int(), quote: z.string() });
export type Quotation = z.infer<typeof Quotation>;

/** What suspected a bug first. `seed` is a bug that the original playbook reported. */
export const Source = z.enum([
  ...["seed", "doc-example", "explore", "skill", "functional-test", "integration-test"],
  ...["structural-review", "requirement-review", "consistency-review"],
  ...["council-1", "council-2", "council-3", "gap", "unfiltered", "parity", "adversarial"],
] as const);
export type Source = z.infer<typeof Source>;

/** The kinds of mistake that every reader is asked to look for. */
export const Pattern = z.enum([
  "fallback-parity",
  "dispatcher-results",
  "cross-implementation",
  "enumeration",
  "api-surface",
  "parsing-fidelity",
  "composition",
]);
export type Pattern = z.infer<typeof Pattern>;

/** A suspected bug, as a reader reported it. */
export const Candidate = z.object({
  fingerprint: z.string(),
  title: z.string(),
  severity: Severity,
  location: Quotation,
  /** Null where the reader relied on a standard or a convention that the project does not quote. */
  intent: Quotation.nullable(),
  expected: z.string(),
  actual: z.string(),
  reproduction: z.string(),
  source: Source,
  /** An attacker could use it, so its details stay private until the user releases them. */
  security: z.boolean(),
  /** The id of the requirement that it breaks. */
  requirement: z.string().nullable(),
  pattern: Pattern.optional(),
  /** The fingerprint of a demoted candidate that it brings back. */
  revives: z.string().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

export const BugId = z.string().regex(/^BUG-\d{3,}$/);

export const Disposition = z.enum(["code-fix", "spec-fix", "upstream-spec-issue", "mis-read", "deferred"]);
export type Disposition = z.infer<typeof Disposition>;

/** How a document should read, for a `spec-fix`. */
export const SpecChange = z.object({ path: z.string(), before: z.string(), after: z.string() });
export type SpecChange = z.infer<typeof SpecChange>;

/** Two models' arguments about whether a behaviour, shown to be real, is also wrong. */
export const Challenge = z.object({
  /** Why the program had it challenged. */
  triggers: z.array(z.string()),
  assessment: z.string(),
  counterargument: z.string(),
  verdict: z.enum(["CONFIRMED", "DOWNGRADED", "REJECTED"]),
  ruling: z.string(),
});
export type Challenge = z.infer<typeof Challenge>;

/** A root cause that several bugs share. They have the same `title`. */
export const Group = z.object({ title: z.string(), cause: z.string() });
export type Group = z.infer<typeof Group>;

/** A record of `bugs_manifest.json`. The fields up to `divergence_type` are the Quality Playbook's. */
export const Bug = z.object({
  id: BugId,
  title: z.string(),
  severity: Severity,
  req_id: z.string().nullable(),
  /** The absent cells of `compensation_grid.json` that it accounts for. */
  covers: z.array(z.string()).optional(),
  divergence_description: z.string(),
  documented_intent: z.string(),
  code_behavior: z.string(),
  disposition: Disposition,
  disposition_rationale: z.string(),
  proposed_fix: z.string(),
  fix_type: z.enum(["code", "spec", "both"]),
  divergence_type: z.enum(["code-spec", "internal-prose", "prose-to-code", "execution"]),
  verdict: Verdict,
  /** 1 is the bug to fix first. */
  rank: z.int(),
  file: z.string(),
  line: z.int(),
  quote: z.string(),
  citation: Quotation.nullable(),
  reproduction: z.string(),
  fingerprint: z.string(),
  /** Other reports of this bug, and tests that its fix also turns green. */
  duplicates: z.array(
    Candidate.pick({ fingerprint: true, title: true, location: true, source: true }).extend({
      security: z.boolean().optional(),
      /** Its own test, if it had one. That was red, and this bug's fix turns it green. */
      test: z.object({ patch: z.string(), symptom: Symptom, tests: Trial.shape.tests }).optional(),
    }),
  ),
  source: Source,
  security: z.boolean(),
  challenge: Challenge.nullable(),
  group: Group.nullable(),
  spec_change: SpecChange.nullable(),
  /** How the document has changed since `spec_change` was proposed, if it has. */
  spec_outcome: z.enum(["as-proposed", "otherwise"]).optional(),
  /** The cited words are no longer in their document. */
  citation_stale: z.boolean().optional(),
  /** When a person set the disposition. Without it, the disposition is a proposal. */
  decided_at: z.string().optional(),
});
export type Bug = z.infer<typeof Bug>;

export const BugsManifest = z.object({
  schema_version: z.literal("1"),
  generated_at: z.string(),
  records: z.array(Bug),
});
export type BugsManifest = z.infer<typeof BugsManifest>;

/** A candidate that did not become a bug, and why. */
export const Unproven = Candidate.extend({
  status: z.enum(["withdrawn", "rejected", "inspected", "not-run", "gone", "challenged"]),
  reason: z.string(),
  /** The evidence that would make it worth another look. */
  revival: z.string().optional(),
  challenge: Challenge.optional(),
  /** Its id, if an earlier audit reported it. */
  was: BugId.optional(),
});
export type Unproven = z.infer<typeof Unproven>;

/** Somebody decided against it, as opposed to one that could not be tried or has been fixed. */
export const isDemoted = ({ status }: Unproven): boolean => status !== "not-run" && status !== "gone";

/** Where a bug's evidence lies, from the output folder. */
export const filesOf = (
  id: string,
): Record<"test" | "fix" | "receipt" | "red" | "green" | "writeup", string> => ({
  test: `patches/${id}-regression-test.patch`,
  fix: `patches/${id}-fix.patch`,
  receipt: `results/${id}.receipt.json`,
  red: `results/${id}.red.log`,
  green: `results/${id}.green.log`,
  writeup: `writeups/${id}.md`,
});

/** A bug is a security bug if any report of it says so. */
export const isSecurity = (bug: { security: boolean; duplicates?: Bug["duplicates"] }): boolean =>
  [bug, ...(bug.duplicates ?? [])].some(({ security }) => security);

/** Anyone may be able to read a CI log, so a security bug has no title there. */
export const isWithheld = (bug: Parameters<typeof isSecurity>[0]): boolean =>
  Boolean(process.env.CI) && isSecurity(bug);

export const loggedTitle = (bug: { title: string; security: boolean }): string =>
  isWithheld(bug) ? "(a security bug)" : bug.title;
