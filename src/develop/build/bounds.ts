import type { SidedChange } from "../../proof/sides.ts";
import { blocks, bullets, code, fence } from "../../records/markdown.ts";
import { clip, listSome } from "../../records/text.ts";
import { isRunnerConfig } from "../../survey/roles.ts";
import { toProjectPath } from "../../workspace/project.ts";
import { exists, type Tree } from "../../workspace/snapshots.ts";
import { covers, type Task } from "../documents/plan.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { differenceOf } from "../trees.ts";
import type { Held } from "./change-order.ts";

/** Work that holds, with what it does beyond its plan: files changed, tests lost, and a linter's new complaints. */
export type Bounded = Held & { strays: string[]; dropped?: string[]; complaints?: string[] };

export const pathsOf = ({ snapshots }: Job, changes: { path: string }[]): string[] =>
  changes.map(({ path }) => toProjectPath(snapshots.project, path));

/** A new test or fixture, as opposed to a change to one, or to how tests run. */
export const isNewTest = ({ path, before, tests, product }: SidedChange): boolean =>
  tests && !product && !exists(before) && !isRunnerConfig(path) && !/(^|\/)conftest\.py$/.test(path);

/** The changed files that a task's specification does not name. New tests may have any name. */
export const straysOf = (job: Job, task: Task, changes: SidedChange[]): string[] =>
  pathsOf(
    job,
    changes.filter((change) => !isNewTest(change)),
  ).filter((path) => !covers(task.files, path));

export const strayWarning = (strays: string[]): string =>
  strays.length
    ? ` But it changes ${listSome(strays, 10)}, outside the task's files, so the user will have to agree. Undo that unless the task can't do without it.`
    : "";

export const complaintWarning = (complaints: string[]): string =>
  complaints.length
    ? ` But it adds to checks that were failing already, so the user will have to agree. Correct these if you can:\n${clip(complaints.join("\n"), 3000)}`
    : "";

/** How far a task may go: as far as its plan says, and as the user has since allowed. */
export class Bounds {
  private readonly allowed = new Set<string>();

  constructor(
    private readonly job: Job,
    private readonly task: Task,
    private readonly base: Tree,
  ) {}

  /** Asks the user about whatever goes further, and returns their objection if they have one. */
  async check(
    { tree, strays, dropped = [], complaints = [] }: Bounded,
    attempt: unknown,
    explanation = "",
  ): Promise<string | undefined> {
    const { job, task, allowed } = this;
    const unallowed = (some: string[]): string[] => some.filter((one) => !allowed.has(one));
    const [files, tests, added] = [unallowed(strays), unallowed(dropped), unallowed(complaints)];
    const all = [...files, ...tests, ...added];
    if (all.length === 0) return undefined;
    const { patch } = await differenceOf(job, this.base, tree);
    const patches = patch
      .split(/^(?=diff --git )/m)
      .filter((one) => files.some((path) => one.includes(` b/${path}\n`)));
    const listed = bullets([
      ...files.map((path) => `It changes ${code(path)}, which is not among its files.`),
      ...tests.map((id) => `It removes, renames or skips the test ${code(id)}.`),
      added.length > 0 && `It adds to checks that were failing already: ${listSome(added.map(code), 20)}.`,
    ]);
    const { choice, comment } = await gate(job, {
      place: `${task.name} goes further`,
      about: [tree, attempt],
      question: `${task.name} does more than its plan allows. Allow it?`,
      shown: blocks(
        listed,
        explanation && `Its author says:\n\n${fence(explanation)}`,
        patches.length > 0 && fence(clip(patches.join(""), 6000), "diff"),
      ),
      choices: { allow: { does: "keep these changes" }, refuse: { does: "have it done again without them" } },
      also: ["back", "stop"],
    });
    if (choice === "refuse") return blocks("The user refused an attempt, for this:", listed, comment);
    for (const one of all) allowed.add(one);
    return undefined;
  }
}
