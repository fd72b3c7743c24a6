import { blocks, bullets, code, fence } from "../../records/markdown.ts";
import { clip } from "../../records/text.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Task } from "../documents/plan.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { subjectOf } from "../review/code.ts";
import { innerLoop } from "../review/inner-loop.ts";
import { taskPanel } from "../review/reviewers.ts";
import { background, specification } from "./briefing.ts";
import type { Built, Proof } from "./built.ts";
import { showProof } from "./receipts.ts";
import { TaskWork } from "./task-work.ts";

/** Tests first, then the code, then the reviews. */
export async function buildTask(job: Job, task: Task, base: Tree): Promise<Built> {
  const work = new TaskWork(job, task, base);
  const reviewed = await innerLoop(job, await finish(job, work), {
    panel: taskPanel(job.config),
    record: `reviews/tasks/${task.name}-review.md`,
    subjectOf: ({ tree }) =>
      subjectOf(job, {
        name: task.name,
        from: base,
        to: tree,
        inputs: task,
        background: () => blocks(background(job), specification(job, task)),
      }),
    repair: (proof, findings) => work.repair(proof, findings),
  });
  const built = {
    task: work.task,
    base,
    proof: reviewed.work,
    findings: reviewed.findings,
    isByHand: work.isByHand,
  };
  job.phase.records[`reviews/tasks/${task.name}-receipt.md`] = showProof(built);
  return built;
}

/** Whenever the work gets stuck, the user says how it goes on. */
async function finish(job: Job, work: TaskWork): Promise<Proof> {
  const { name } = work.task;
  for (let outcome = await work.byOrders(), attempt = 1; ; attempt++) {
    if (!("stuck" in outcome)) {
      const objection = await doubtTests(job, work, outcome, attempt);
      if (!objection) return outcome;
      outcome = await work.again("retest", objection);
      continue;
    }
    const { stuck } = outcome;
    const { choice, comment } = await gate(job, {
      place: `${name} is stuck`,
      about: [work.task, work.base, attempt],
      question: `How should ${name} go on?`,
      shown: blocks(
        `${name} is not done.`,
        fence(clip(stuck, 4000)),
        `To finish it yourself, commit to its branch, for instance in ${code(`git worktree add ../${name} ${work.branch}`)}.`,
      ),
      choices: {
        retry: { does: "have it tried again, with your comment if you give one" },
        retest: work.hasTests && { does: "have its tests written again first" },
        untested: work.task.needsTests && { does: "let it go without new tests; the suite must stay green" },
        "by-hand": { does: "check what you have committed to its branch" },
      },
      also: ["back", "stop"],
    });
    if (choice === "by-hand") outcome = await work.byHand(attempt);
    else outcome = await work.again(choice, blocks(stuck, comment && `The user says: ${comment}`));
  }
}

/** Honest tests can look vacuous too, such as those of a constant, so the user decides. Returns their objection. */
async function doubtTests(
  job: Job,
  work: TaskWork,
  proof: Proof,
  attempt: number,
): Promise<string | undefined> {
  if (proof.hollowing !== "unnoticed") return undefined;
  const { name } = work.task;
  const doubt = "The tests still pass when every function that the task wrote does nothing.";
  const { choice, comment } = await gate(job, {
    place: `${name} has weak tests`,
    about: [proof.tree, attempt],
    question: `The tests of ${name} may show nothing. Have them written again?`,
    shown: blocks(
      doubt,
      bullets((proof.trial?.tests ?? []).map((test) => code(`${test.file} > ${test.name}`))),
      `They are on the branch ${code(work.branch)}.`,
    ),
    choices: {
      retest: { does: "have the tests written again, and then the code" },
      keep: { does: "go on with these; the receipt will say so" },
    },
    also: ["back", "stop"],
  });
  if (choice === "keep") return undefined;
  return blocks(`An earlier attempt was refused. ${doubt}`, comment && `The user says: ${comment}`);
}
