import { usualDuration } from "../../proof/deadlines.ts";
import { guardTests } from "../../proof/guard.ts";
import type { Lab } from "../../proof/lab.ts";
import { runTests } from "../../proof/named-tests.ts";
import { SuiteChecker } from "../../proof/suite-check.ts";
import type { Evidence } from "../../records/audit.ts";
import { sum } from "../../records/collections.ts";
import { cannotRun } from "../../records/failure.ts";
import { oneLine } from "../../records/text.ts";
import { type PlannedCommit, submoduleChanged } from "../../workspace/git/branches.ts";
import { applyPatch, filesAddedBy } from "../../workspace/git/patches.ts";
import type { Tree } from "../../workspace/snapshots.ts";

export interface FixCommit extends PlannedCommit {
  evidence: Evidence;
}

export interface LeftOut {
  id: string;
  reason: string;
}

const IN_SUBMODULE = "It changes the submodule";

/** Stacks bugs' fixes and tests on the lab's base, and keeps a set that works as a whole. */
export class FixStack {
  private readonly suite: SuiteChecker;

  constructor(
    private readonly lab: Lab,
    /** `testsOnly` stacks guarded tests and no fixes. */
    private readonly options: { testsOnly: boolean; head: string },
  ) {
    this.suite = new SuiteChecker(lab);
  }

  async build(bugs: Evidence[]): Promise<{ commits: FixCommit[]; leftOut: LeftOut[]; summary: string }> {
    const culprits = new Map<Evidence, string>();
    for (;;) {
      const { commits, conflicts } = await this.stack(bugs.filter((bug) => !culprits.has(bug)));
      const { holds, reason } = await this.verify(commits);
      if (holds) {
        const failing = [...culprits].map(([{ bug }, why]) => ({ id: bug.id, reason: why }));
        return { commits, leftOut: [...conflicts, ...failing], summary: reason };
      }
      // The first commit with which the stack stops working is the one to leave out.
      let [good, bad, why] = [0, commits.length, reason];
      while (bad - good > 1) {
        const middle = (good + bad) >> 1;
        const attempt = await this.verify(commits.slice(0, middle));
        if (attempt.holds) good = middle;
        else [bad, why] = [middle, attempt.reason];
      }
      culprits.set((commits[bad - 1] as FixCommit).evidence, why);
    }
  }

  /** Runs the bugs' own tests and the suite on the last commit. */
  async verify(
    commits: FixCommit[],
    tip = commits.at(-1)?.tree,
  ): Promise<{ holds: boolean; reason: string }> {
    if (!tip) return { holds: true, reason: "" };
    const tests = commits.flatMap(({ evidence: { bug, receipt } }) =>
      receipt.tests.map((test) => ({ ...test, id: bug.id })),
    );
    const usualMs = sum(commits.map(({ evidence }) => usualDuration(evidence.receipt.executions) ?? 0));
    const named = await runTests(this.lab, tip, tests, { usualMs });
    if ("problem" in named) throw cannotRun(named.problem);
    const isWrong = (status: string): boolean =>
      this.options.testsOnly ? status === "failed" : status !== "passed";
    const failing = tests[named.outcomes.findIndex(({ status }) => isWrong(status))];
    if (failing || named.run.timedOut)
      return { holds: false, reason: `With it, the test of ${failing?.id ?? "a bug"} does not pass.` };

    const { base } = this.lab;
    const [check] = await this.suite.check([
      { claim: { red: base, green: tip, symptom: "failure" }, revisedTests: [] },
    ]);
    if (!check || check.outcome === "not-run") throw cannotRun(check?.reason ?? "The suite did not run.");
    return { holds: check.outcome === "kept", reason: check.reason };
  }

  private async stack(bugs: Evidence[]): Promise<{ commits: FixCommit[]; conflicts: LeftOut[] }> {
    const commits: FixCommit[] = [];
    const conflicts: LeftOut[] = [];
    for (const evidence of bugs) {
      const applied = await this.apply(commits.at(-1)?.tree ?? this.lab.base, evidence);
      if ("tree" in applied)
        commits.push({ evidence, tree: applied.tree, message: this.messageFor(evidence) });
      else
        conflicts.push({
          id: evidence.bug.id,
          reason: await this.explain(evidence, commits, applied.conflict),
        });
    }
    return { commits, conflicts };
  }

  private async apply(onto: Tree, { bug, claim, receipt }: Evidence): ReturnType<typeof applyPatch> {
    const { snapshots } = this.lab;
    // A guarded copy of the test, merged earlier, gives way to the real one.
    const guard = `${bug.id} is not fixed yet`;
    const guarded = (await snapshots.search(onto, [guard])).get(guard);
    const stale = filesAddedBy(snapshots, claim.test).filter((path) => guarded?.has(path));
    const tested = await applyPatch(snapshots, await snapshots.without(onto, stale), claim.test, {
      merge: true,
    });
    if ("conflict" in tested) return tested;
    const applied = this.options.testsOnly
      ? { tree: await guardTests(this.lab, onto, tested.tree, receipt.tests, guard) }
      : await applyPatch(snapshots, tested.tree, claim.fix ?? "", { merge: true });
    if ("conflict" in applied) return applied;
    const submodule = await submoduleChanged(
      snapshots,
      { commit: this.options.head, tree: onto },
      applied.tree,
    );
    if (submodule)
      return { conflict: `${IN_SUBMODULE} ${submodule}. Apply its patches by hand, and commit them there.` };
    return applied.tree !== onto ? applied : { conflict: "it is there already" };
  }

  private async explain(evidence: Evidence, earlier: FixCommit[], conflict: string): Promise<string> {
    const { base } = this.lab;
    if (conflict.startsWith(IN_SUBMODULE)) return conflict;
    if ("conflict" in (await this.apply(base, evidence))) {
      return `It does not apply to HEAD (${conflict}). Commit the work that was audited, or see \`proofbook recheck\`.`;
    }
    for (const { tree, evidence: rival } of earlier) {
      if ("conflict" in (await this.apply(tree, evidence)))
        return `It conflicts with ${rival.bug.id}. Merge this branch and audit again.`;
    }
    return conflict;
  }

  private messageFor({ bug }: Evidence): string {
    const subject = `${this.options.testsOnly ? "Add a guarded test for" : "Fix"} ${bug.id}: ${bug.title}`;
    const body = this.options.testsOnly ? bug.code_behavior : bug.proposed_fix;
    return `${oneLine(subject)}\n\n${oneLine(body)}\n\nWritten by an AI model; the test was run by proofbook.\n`;
  }
}
