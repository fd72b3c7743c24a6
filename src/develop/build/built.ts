import { z } from "zod";
import type { Finding } from "../../records/develop.ts";
import { SuiteCheck, Trial } from "../../records/receipt.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Task } from "../documents/plan.ts";
import { Hollowing } from "./hollow.ts";

/** What the program saw when it ran a finished task. */
export const Proof = z.object({
  tree: z.string(),
  report: z.string(),
  /** Changed files that its plan does not name. */
  strays: z.array(z.string()),
  /** Red and green. Null for a task with no new test. */
  trial: Trial.nullable(),
  /** Null unless its tests were red only for want of something new. */
  hollowing: Hollowing.nullable(),
  suite: SuiteCheck,
  /** Tests of the base that the task removed, renamed or skipped. */
  dropped: z.array(z.string()),
  checks: z.array(z.object({ name: z.string(), outcome: z.string() })),
  /** What it adds to checks that were failing already. */
  complaints: z.array(z.string()),
});
export type Proof = z.infer<typeof Proof>;

/** A task that has passed its checks, and been reviewed. */
export interface Built {
  task: Task;
  base: Tree;
  proof: Proof;
  findings: Finding[];
  isByHand: boolean;
}
