import { z } from "zod";

export const Verdict = z.enum(["proven", "reproduced", "inspected", "not-run", "rejected"]);
export type Verdict = z.infer<typeof Verdict>;

/** How a claim's test goes red. Anything but `failure` counts only when the claim declares it. */
export const Symptom = z.enum(["failure", "hang", "crash", "intermittent"]);
export type Symptom = z.infer<typeof Symptom>;

/** One execution of a claim's test files. */
export const Execution = z.object({
  phase: z.enum(["red", "green", "red-with-comments", "green-with-comments"]),
  command: z.string(),
  exit_code: z.int().nullable(),
  passed: z.boolean(),
  duration_ms: z.int(),
  /** The results of the claim's tests, then what the runner printed. Kept for the first execution of each phase, and for one that broke the pattern. */
  output: z.string().optional(),
});
export type Execution = z.infer<typeof Execution>;

/** What red and green showed. A claim that is `red-then-green` still needs the suite to become `proven`. */
export const Trial = z.object({
  outcome: z.enum(["red-then-green", "reproduced", "inspected", "not-run", "rejected"]),
  reason: z.string(),
  /** The test may do better on another try, so the outcome is not remembered. */
  flaky: z.boolean(),
  /** The test needs something that only the change adds. Only ranges may. */
  feature: z.boolean(),
  /** Set when no test was red, though none fails with the fix either: what a refactor looks like. */
  unshown: z.enum(["no-new-test", "new-tests-pass"]).optional(),
  /** The tests that the claim rests on. */
  tests: z.array(z.object({ file: z.string(), name: z.string() })),
  /** Tests that passed before the test patch and fail with it: expectations that the claim changed. */
  revised_tests: z.array(z.string()),
  versions: z.array(z.string()),
  executions: z.array(Execution),
});
export type Trial = z.infer<typeof Trial>;

export const SuiteCheck = z.object({
  outcome: z.enum(["kept", "broken", "not-run"]),
  reason: z.string(),
  checked: z.enum(["alone", "pooled"]),
  pool_size: z.int(),
  commands: z.array(z.string()),
  baseline_passed: z.int(),
  /** Tests that gave both results on the same code, and so decide nothing. */
  flaky_tests: z.array(z.string()),
});
export type SuiteCheck = z.infer<typeof SuiteCheck>;

export const Receipt = Trial.omit({ outcome: true, flaky: true, unshown: true }).extend({
  verdict: Verdict,
  symptom: Symptom,
  tree: z.string(),
  test_patch_sha256: z.string(),
  fix_patch_sha256: z.string().nullable(),
  sandbox: z.string(),
  suite: SuiteCheck.nullable(),
});
export type Receipt = z.infer<typeof Receipt>;

/** A test patch and, optionally, a fix patch, with paths relative to the project's folder. */
export const StoredClaim = z.object({ test: z.string(), fix: z.string().optional(), symptom: Symptom });
export type StoredClaim = z.infer<typeof StoredClaim>;
