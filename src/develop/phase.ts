import type { Snapshot } from "../records/audit.ts";
import type { ArtifactName, Documents, StepName } from "../records/develop.ts";
import type { Tree } from "../workspace/snapshots.ts";
import type { Built } from "./build/built.ts";

/** Some state of the code, and the commit of the user's that it was built on. */
export interface Code {
  tree: Tree;
  base: Snapshot;
}

export interface Commit extends Code {
  message: string;
}

/** What a pass has learnt about its phase so far. The folder and the branches are rendered from it. */
export class Phase {
  /** The step that the pass has come to. */
  step: StepName | ArtifactName = "config";
  /** The artifacts that it has come to, whose files may be edited by hand. */
  readonly reached = new Set<ArtifactName>();
  /** Files that the folder held before the run began, and whose approval the user has confirmed. */
  confirmed: Documents = {};
  /** The artifact that is being written anew, and its latest draft. */
  redraft?: { artifact: ArtifactName; files: Documents };
  /** Reviews, fix tasks and the like. They are for reading, and are never read back. */
  readonly records: Documents = {};

  isSequential = false;
  readonly built: Built[] = [];
  /** What the run's main branch gains in this phase. */
  readonly commits: Commit[] = [];
  readonly taskBranches = new Map<string, Commit[]>();
  /** How to write and run a test here. */
  advice: string[] = [];
  /** The ids of tests that failed before the phase, with the user's knowledge. */
  knownFailures: string[] = [];
  /** The ids of criteria whose tests passed, and that the user accepted. */
  ticked: string[] = [];
  /** Where the finished code went, in a sentence. */
  delivery?: string;
  private readonly rounds = new Map<string, number>();

  constructor(
    readonly number: number,
    readonly start: Code,
  ) {}

  get head(): Code {
    return this.commits.at(-1) ?? this.start;
  }

  /** What the phase's own work is measured from. What came with a newer base is no part of it. */
  get origin(): Tree {
    return this.head.base === this.start.base ? this.start.tree : this.head.base.tree;
  }

  commit(tree: Tree, message: string, base = this.head.base): void {
    if (tree !== this.head.tree || base !== this.head.base) this.commits.push({ tree, base, message });
  }

  /** Counts the rounds of a loop that may be entered more than once. */
  nextRound(loop: string): number {
    this.rounds.set(loop, this.round(loop) + 1);
    return this.round(loop);
  }

  round(loop: string): number {
    return this.rounds.get(loop) ?? 0;
  }
}
