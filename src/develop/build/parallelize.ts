import type { Finding } from "../../records/develop.ts";
import { blocks, code, prose, table } from "../../records/markdown.ts";
import { reviewFile } from "../artifacts/draft.ts";
import { specificationsOf, type Task } from "../documents/plan.ts";
import { withStatus } from "../documents/revision.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { part, quoted } from "../orders.ts";
import { dismiss, showFindings } from "../review/findings.ts";
import { WAVES_PANEL } from "../review/reviewers.ts";
import { reviewOnce } from "../review/round.ts";
import { plannedTasks, type Slot, schedule } from "./schedule.ts";

const FILE = "parallelization.md";

/** The Parallelize step. The waves are computed, and a reviewer looks for what the plan did not declare. */
export async function parallelize(job: Job): Promise<void> {
  const { phase } = job;
  const tasks = plannedTasks(job);
  const slots = schedule(tasks, false);
  const proposed = showSchedule(slots);
  phase.records[FILE] = withStatus(proposed, "draft");
  const isParallel = modeOf(slots) !== "sequential";
  const findings = isParallel ? await review(job, tasks, proposed) : [];
  const { choice } = await gate(job, {
    place: "approval",
    question: "Build the tasks in these waves?",
    shown: blocks(proposed, isParallel && part("Review", showFindings(findings) || "No finding is open.")),
    choices: {
      approve: { does: findings.length ? "go on, and dismiss the findings" : "go on" },
      sequential: isParallel && { does: "build them one at a time instead" },
    },
    also: ["back"],
  });
  if (choice === "approve") dismiss(job, findings);
  phase.isSequential = choice === "sequential";
  phase.records[FILE] = withStatus(showSchedule(schedule(tasks, phase.isSequential)), "approved");
}

async function review(job: Job, tasks: Task[], proposed: string): Promise<Finding[]> {
  const texts = { [FILE]: proposed };
  const specifications = specificationsOf(tasks);
  const { findings, transcript } = await reviewOnce(job, WAVES_PANEL, {
    step: "parallelize",
    name: "the waves",
    inputs: specifications,
    tree: job.phase.head.tree,
    access: "read",
    texts,
    show: () =>
      blocks(
        part("The tasks, which are approved", quoted(specifications)),
        part("The file under review", quoted(texts)),
      ),
  });
  job.phase.records[reviewFile("parallelize")] = blocks("# Review of the waves", transcript);
  return findings;
}

function modeOf(slots: Slot[]): "sequential" | "parallel" | "hybrid" {
  const waves = Math.max(...slots.map(({ wave }) => wave));
  return waves === slots.length ? "sequential" : waves === 1 ? "parallel" : "hybrid";
}

function showSchedule(slots: Slot[]): string {
  const rows = slots
    .toSorted((a, b) => a.wave - b.wave)
    .map(({ task, after, wave }) => [
      wave,
      `${task.name}: ${prose(task.title)}`,
      task.files.map(code).join(", "),
      after.map(({ name }) => name).join(" + ") || "the phase's start",
    ]);
  return blocks(
    "# Parallelization",
    `Mode: ${modeOf(slots)}. A task starts once those that it depends on, or shares a file with, are done. Each has a branch of its name.`,
    table(["Wave", "Task", "Files", "Forks from"], rows),
  );
}
