// What the live page is told, beyond what the report shows.
import type { Candidate } from "../../records/bug.ts";
import type { Spent } from "../../records/spending.ts";
import type { OpenDecision } from "../status.ts";

export interface Activity {
  /** Orders by kind, in the order in which the pipeline reached them. */
  kinds: { kind: string; issued: number; open: number }[];
  /** `since` is set for those that an agent has in hand. */
  open: { id: string; title: string; agent?: string; since?: number }[];
  heldSteps: string[];
  spent: Spent | null;
  /** Some proofbook is running this project's tests or agents. */
  isRunning: boolean;
  /** The command that takes the run further. */
  command: string;
}

/** A bug of a run that has not ended. A later stage may yet merge or overrule it. */
export interface Catch extends Candidate {
  /** `red-then-green` becomes `proven` once the project's suite has held with the fix. */
  standing: "proven" | "red-then-green" | "reproduced";
  /** If an earlier audit reported it. */
  id?: string;
  test: string;
  fix?: string;
}

export interface RunningAudit extends Activity {
  effort: string;
  catches: Catch[];
}

export interface ShownDocument {
  path: string;
  text: string;
  /** Only for what a person approves. */
  artifact?: string;
  isApproved?: boolean;
  /** A patch from its last approved text; once approved, from the one before. */
  changes?: string;
}

export interface ShownTask {
  name: string;
  title: string;
  wave: number;
  /** Those that it waits for directly. */
  after: string[];
  state: "planned" | "under way" | "needs you" | "built";
  /** Paths among the run's documents. */
  specification: string;
  receipt?: string;
}

export interface ShownRun {
  id: string;
  request: string;
  phase: number;
  route: { step: string; state: "done" | "current" | "ahead" }[];
  documents: ShownDocument[];
  tasks: ShownTask[];
  decisions: OpenDecision[];
  activity: Activity;
  /** The agent that the page can have go on. There is none where the user's own agent drives. */
  agent?: string;
  obstacle?: string;
  /** Markdown, once the run has ended. */
  ending?: string;
}

export interface LiveState {
  project: string;
  /** Changes whenever the audit's results do. They are large, and so are fetched apart. */
  results?: string;
  audit?: RunningAudit;
  /** Newest first. */
  runs: ShownRun[];
  /** What could not be read or done, and why. */
  problems: string[];
}
