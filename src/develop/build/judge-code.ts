import { editsOf } from "../../proof/edits.ts";
import type { Lab } from "../../proof/lab.ts";
import { runTests } from "../../proof/named-tests.ts";
import { applyProjectChecks } from "../../proof/project-checks.ts";
import { type SidedChange, sidedChanges, withTestSide } from "../../proof/sides.ts";
import { SuiteChecker } from "../../proof/suite-check.ts";
import { tampering } from "../../proof/tampering.ts";
import { tryClaim } from "../../proof/trial.ts";
import type { SuiteCheck, Symptom, Trial } from "../../records/receipt.ts";
import { clip, listSome } from "../../records/text.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Task } from "../documents/plan.ts";
import type { Job } from "../job.ts";
import { complaintWarning, isNewTest, pathsOf, straysOf, strayWarning } from "./bounds.ts";
import { Proof } from "./built.ts";
import type { Judge, Refusal } from "./change-order.ts";
import { brokenCheck, complaintsOf } from "./checks.ts";
import { tryHollowed } from "./hollow.ts";
import { outcomesOf, unmet } from "./suite.ts";

export interface Terms {
  task: Task;
  base: Tree;
  symptom: Symptom;
  /** The tree whose tests may not change. Without one, tests are the author's to write. */
  frozen?: Tree;
  /** A reviewer may ask for more tests, which go in new files. */
  mayAddTests?: boolean;
}

/** Passes a change that turns the task's tests green, and leaves the suite and the project's checks no worse. */
export const codeJudge = (job: Job, terms: Terms): Judge<Proof> => ({
  schema: Proof,
  async rule(handedIn) {
    const { snapshots, runners } = job.workshop;
    const { task, base, symptom } = terms;
    const between = (from: Tree, to: Tree): Promise<SidedChange[]> =>
      sidedChanges(snapshots, runners, from, to);
    const own = await between(terms.frozen ?? base, handedIn);
    const flaw =
      flawInText(job, terms, own) ?? (await tampering(await editsOf(snapshots, own), { isRange: true }));
    if (flaw) return { refused: flaw };

    const lab = await job.workshop.labAt(base);
    const checked = await applyProjectChecks(lab, handedIn);
    const broken = brokenCheck(checked.results);
    if (broken) return broken;
    // The formatter is the project's, so the task could have taught it to rewrite a frozen test.
    const green = terms.frozen
      ? await withTestSide(snapshots, checked.tree, await between(checked.tree, handedIn))
      : checked.tree;
    const changes = await between(base, green);
    const red = task.needsTests && !task.mustPass ? await withTestSide(snapshots, base, changes) : undefined;
    const claim = { red: red ?? base, green, symptom, isRange: true };

    const trial = red ? await tryClaim(lab, claim) : null;
    if (trial && trial.outcome !== "red-then-green") return refusalOf(trial);
    const owed = await stillFailing(lab, green, task);
    if (owed) return owed;
    const checker = new SuiteChecker(lab);
    const [suite] = (await checker.check([{ claim, revisedTests: [] }])) as [SuiteCheck];
    if (suite.outcome !== "kept") return { refused: suite.reason, mayPass: suite.outcome === "not-run" };

    const hollowing = trial?.feature
      ? await tryHollowed(lab, green, await editsOf(snapshots, await between(claim.red, green)), trial)
      : null;
    const complaints = complaintsOf(checked.results);
    return {
      tree: green,
      report: `The work holds. ${suite.reason}${strayWarning(straysOf(job, task, own))}${complaintWarning(complaints)}`,
      strays: straysOf(job, task, changes),
      trial,
      hollowing,
      suite,
      dropped: checker.excused,
      checks: checked.results.map(({ name, outcome }) => ({ name, outcome })),
      complaints,
    };
  },
});

function flawInText(job: Job, { frozen, mayAddTests }: Terms, changes: SidedChange[]): string | undefined {
  if (changes.length === 0) return "Nothing has changed, so the task is not done.";
  const thawed = changes.filter((change) => frozen && change.tests && !(mayAddTests && isNewTest(change)));
  if (thawed.length === 0) return undefined;
  return `The tests are frozen, with their helpers and configuration. Undo your changes to ${listSome(pathsOf(job, thawed), 10)}. If a test is wrong, answer that you are blocked, and say why.`;
}

function refusalOf({ outcome, reason, flaky, executions }: Trial): Refusal {
  const output = executions.find(({ phase, passed }) => phase === "green" && !passed)?.output;
  return {
    refused: `${reason}${output ? `\n${clip(output, 3000)}` : ""}`,
    mayPass: flaky || outcome === "not-run",
  };
}

async function stillFailing(lab: Lab, tree: Tree, { mustPass }: Task): Promise<Refusal | undefined> {
  if (!mustPass?.length) return undefined;
  const named = await runTests(lab, tree, mustPass);
  if ("problem" in named) return { refused: named.problem, mayPass: true };
  const failing = unmet(mustPass, outcomesOf(named.run));
  return failing.length ? { refused: `These must pass, and don't:\n${failing.join("\n")}` } : undefined;
}
