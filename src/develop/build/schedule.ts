import { posix } from "node:path";
import picomatch from "picomatch";
import type { Documents } from "../../records/develop.ts";
import { isUnder } from "../../workspace/files.ts";
import { covers, type Task, tasksIn } from "../documents/plan.ts";
import type { Job } from "../job.ts";

/** The plan that work is held to. A file keeps its earlier words through a clarifying edit, so nothing is redone. */
export function plannedFiles({ journal }: Job): Documents {
  let [binding, previous]: [Documents, Documents] = [{}, {}];
  for (const { files, how } of journal.approvals("plan")) {
    const entries = Object.entries(files).map(([path, text]) => [
      path,
      how === "clarifying" || text === previous[path] ? (binding[path] ?? text) : text,
    ]);
    [binding, previous] = [Object.fromEntries(entries), files];
  }
  return binding;
}

export const plannedTasks = (job: Job): Task[] => tasksIn(plannedFiles(job));

export interface Slot {
  task: Task;
  /** The earlier tasks that it must wait for, directly or through others. */
  after: Task[];
  wave: number;
}

/** Whether a target could hold some of another. A glob could, of any folder or glob under its fixed part. */
function mayHold(target: string, other: string): boolean {
  const isOneFile = !other.includes("*") && posix.extname(other) !== "";
  if (covers([target], other)) return true;
  return target.includes("*") && !isOneFile && isUnder(picomatch.scan(target).base, other);
}

const overlap = (one: Task, other: Task): boolean =>
  one.files.some((a) => other.files.some((b) => mayHold(a, b) || mayHold(b, a)));

/** A task waits for those that it depends on, and for earlier ones that may change the same files. */
export function schedule(tasks: Task[], isSequential: boolean): Slot[] {
  const slots: Slot[] = [];
  for (const task of tasks) {
    const direct = slots.filter(
      (earlier) => isSequential || task.dependsOn.includes(earlier.task.name) || overlap(task, earlier.task),
    );
    const awaited = new Set(direct.flatMap((slot) => [slot.task, ...slot.after]));
    const after = tasks.filter((other) => awaited.has(other));
    slots.push({ task, after, wave: 1 + Math.max(0, ...direct.map(({ wave }) => wave)) });
  }
  return slots;
}
