import type { Finding } from "../../records/develop.ts";
import { fence } from "../../records/markdown.ts";
import type { Symptom } from "../../records/receipt.ts";
import { clip } from "../../records/text.ts";
import { importCommit, resolveCommit } from "../../workspace/git/commits.ts";
import { applyPatch } from "../../workspace/git/patches.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Task } from "../documents/plan.ts";
import type { Job } from "../job.ts";
import { part } from "../orders.ts";
import type { Commit } from "../phase.ts";
import { showFindings } from "../review/findings.ts";
import { differenceOf } from "../trees.ts";
import { type Bounded, Bounds } from "./bounds.ts";
import { briefing, showNotes, specification } from "./briefing.ts";
import type { Proof } from "./built.ts";
import { changeOrder, type Held, type Judge, Report, rulingStep, type Stuck } from "./change-order.ts";
import codeInstructions from "./code.md?raw";
import { codeJudge, type Terms } from "./judge-code.ts";
import { testsJudge } from "./judge-tests.ts";
import repairInstructions from "./repair.md?raw";
import testsInstructions from "./tests.md?raw";

interface Assignment<V extends Bounded> {
  kind: "tests" | "code" | "repair";
  title: string;
  from: Tree;
  instructions: string;
  judge: Judge<V>;
  particulars?: string;
}

/** The orders of one task on one base, and what they have come to. */
export class TaskWork {
  isByHand = false;
  readonly branch: string;
  /** The base with the task's tests, once they are frozen. */
  private red?: Tree;
  private readonly notes: string[] = [];
  private readonly bounds: Bounds;
  private readonly commits: Commit[] = [];

  constructor(
    private readonly job: Job,
    public task: Task,
    readonly base: Tree,
  ) {
    const { phase } = job;
    this.bounds = new Bounds(job, task, base);
    this.branch = job.branch(phase.number > 1 ? `phase-${phase.number}-${task.name}` : task.name);
    phase.taskBranches.set(this.branch, this.commits);
    if (base !== phase.head.base.tree) this.save(base, `Gather what ${task.name} builds on`);
  }

  get hasTests(): boolean {
    return this.red !== undefined;
  }

  async byOrders(): Promise<Proof | Stuck> {
    const { job, task, base } = this;
    if (task.needsTests && !task.mustPass && !this.red) {
      const tests = (await this.testsFromAudit()) ?? (await this.writeTests());
      if ("stuck" in tests) return tests;
      this.red = tests.tree;
      this.save(tests.tree, `Add failing tests: ${task.title}`);
    }
    const from = this.red ?? base;
    const { patch } = await differenceOf(job, base, from);
    const proof = await this.assign({
      kind: "code",
      title: `Build ${task.name}: ${task.title}`,
      from,
      instructions: codeInstructions,
      judge: codeJudge(job, this.terms(from)),
      particulars: task.needsTests
        ? part("The frozen tests, which are in your workspace", patch && fence(clip(patch, 60_000), "diff"))
        : "This task has no new tests, and the tests among its files are not frozen. The suite must stay green.",
    });
    if (!("stuck" in proof)) this.save(proof.tree, task.title);
    return proof;
  }

  again(how: "retry" | "retest" | "untested", note: string): Promise<Proof | Stuck> {
    this.notes.push(note);
    if (how !== "retry") this.red = undefined;
    if (how === "untested") this.task = { ...this.task, needsTests: false };
    return this.byOrders();
  }

  /** The user's own commits meet the same checks, except that the tests are theirs to change. */
  async byHand(attempt: number): Promise<Proof | Stuck> {
    const { job, branch } = this;
    const judge = codeJudge(job, { ...this.terms(this.base), frozen: undefined });
    const verdict = await job.engine.step(
      rulingStep(job, ["by hand", this.task, this.base, attempt], judge, async () => {
        const commit = await resolveCommit(job.snapshots.project, `refs/heads/${branch}`);
        return commit ? importCommit(job.snapshots, commit) : { refused: `There is no branch ${branch}.` };
      }),
    );
    if ("refused" in verdict) return { stuck: verdict.refused };
    const objection = await this.bounds.check(verdict, attempt);
    this.isByHand = !objection;
    return objection ? { stuck: objection } : verdict;
  }

  async repair({ tree }: Proof, findings: Finding[]): Promise<Proof | undefined> {
    const proof = await this.assign({
      kind: "repair",
      title: `Fix the findings on ${this.task.name}`,
      from: tree,
      instructions: repairInstructions,
      judge: codeJudge(this.job, { ...this.terms(tree), mayAddTests: true }),
      particulars: part("The findings", showFindings(findings)),
    });
    if ("stuck" in proof) return undefined;
    this.save(proof.tree, "Fix what the reviewers found");
    return proof;
  }

  private get bugs(): Job["run"]["bugs"] {
    return this.job.run.bugs.filter(({ bug }) => this.task.bugs.includes(bug.id));
  }

  private get symptom(): Symptom {
    return this.bugs.find(({ claim }) => claim.symptom !== "failure")?.claim.symptom ?? "failure";
  }

  private terms(from: Tree): Terms {
    const { task, base, symptom } = this;
    return { task, base, symptom, frozen: task.needsTests ? from : undefined };
  }

  /** A proven bug brings its test, which serves if it still applies and is still red. */
  private async testsFromAudit(): Promise<Held | undefined> {
    const { job, task, base, bugs } = this;
    if (bugs.length === 0 || this.notes.length > 0) return undefined;
    const verdict = await job.engine.step(
      rulingStep(job, ["audited", task, base], testsJudge(job, task, base, this.symptom), async () => {
        let tree = base;
        for (const { claim } of bugs) {
          const applied = await applyPatch(job.snapshots, tree, claim.test, { merge: true });
          if ("conflict" in applied) return { refused: applied.conflict };
          tree = applied.tree;
        }
        return tree;
      }),
    );
    return "refused" in verdict ? undefined : verdict;
  }

  private writeTests(): Promise<Held | Stuck> {
    const { job, task, base } = this;
    return this.assign({
      kind: "tests",
      title: `Write failing tests for ${task.name}: ${task.title}`,
      from: base,
      instructions: testsInstructions,
      judge: testsJudge(job, task, base, this.symptom),
      particulars: part(
        "An audit's tests for these bugs, which don't serve as they are",
        ...this.bugs.map(({ claim }) => fence(claim.test, "diff")),
      ),
    });
  }

  /** Gives an order until its work stays within bounds, or the user widens them. */
  private async assign<V extends Bounded>({
    instructions,
    particulars = "",
    ...order
  }: Assignment<V>): Promise<V | Stuck> {
    const { job, task } = this;
    for (;;) {
      const notes = [...this.notes];
      const result = await changeOrder(job, {
        ...order,
        place: task.name,
        inputs: [task, this.base, notes, particulars],
        answer: Report,
        prompt: () =>
          briefing(job, instructions, task.files, specification(job, task), particulars, showNotes(notes)),
      });
      if ("stuck" in result) return result;
      const objection = await this.bounds.check(result.verdict, notes, result.answer.explanation);
      if (!objection) return result.verdict;
      this.notes.push(objection);
    }
  }

  private save(tree: Tree, message: string): void {
    this.commits.push({ tree, base: this.job.phase.head.base, message });
  }
}
