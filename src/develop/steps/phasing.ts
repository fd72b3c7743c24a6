import { unique } from "../../records/collections.ts";
import type { Documents } from "../../records/develop.ts";
import { blocks } from "../../records/markdown.ts";
import { currentFiles, filesOf, type Step } from "../artifacts/step.ts";
import { type Assignment, assignmentsIn, repeatedIn } from "../documents/ids.ts";
import { CURRENT, FUTURE, type Pruned, sortByPhase } from "../documents/pruning.ts";
import { areSame } from "../documents/revision.ts";
import type { Job } from "../job.ts";
import { part, quoted } from "../orders.ts";
import { artifactReviewers } from "../review/reviewers.ts";
import { remainingGoals, unknownGoals } from "./goals.ts";
import brief from "./phasing.md?raw";

const ROADMAP = "roadmap.md";
const PLANNED_AHEAD = [FUTURE.goals, FUTURE.design];
export const PRUNED = Object.keys(CURRENT) as Pruned[];

const roadmapOf = (job: Job): Assignment[] => assignmentsIn(job.approved("phasing")[ROADMAP]);

export const hasNextPhase = (job: Job): boolean =>
  job.config.route === "full" && roadmapOf(job).some(({ phase }) => phase > job.phase.number);

/** The goals and the design of later phases. */
export const futureFiles = (job: Job): Documents =>
  filesOf({ files: PLANNED_AHEAD }, { ...job.approved("goals"), ...job.approved("design") });

export const PHASING: Step = {
  name: "phasing",
  title: "the phasing",
  files: ["phasing.md", ROADMAP],
  inputs: PRUNED,
  brief,
  reviewers: artifactReviewers("phasing", "scope"),
  isCarriedAsItIs: true,
  essence: (files) => assignmentsIn(files[ROADMAP]),

  background: (job) =>
    blocks(
      part("Approved so far", quoted({ ...currentFiles(job, PRUNED), ...futureFiles(job) })),
      `The next phase to be built is phase ${job.phase.number}.`,
    ),

  check(files, job) {
    const now = job.phase.number;
    const ahead = assignmentsIn(files[ROADMAP]).filter(({ phase }) => phase >= now);
    const goals = ahead.map(({ goal }) => goal);
    const phases = unique(ahead.map(({ phase }) => phase)).sort((a, b) => a - b);
    return [
      ...(files["phasing.md"] ? [] : ["There is no phasing.md."]),
      ...remainingGoals(job).flatMap((id) =>
        goals.includes(id)
          ? []
          : `${ROADMAP} has no row \`| ${id} | PHASE | SLICE |\` for phase ${now} or later.`,
      ),
      ...unknownGoals(job, ROADMAP, unique(goals)),
      ...repeatedIn(
        unique(ahead.map(({ goal, phase }) => `${goal} ${phase}`)).map((row) => row.split(" ")[0] ?? ""),
      ).map((id) => `${ROADMAP} puts ${id} in two phases. A goal belongs to one.`),
      ...(phases.every((phase, at) => phase === now + at)
        ? []
        : [`Number the phases from ${now}, without a gap.`]),
    ];
  },

  lint: (files) =>
    /replan gate/i.test(files["phasing.md"] ?? "") ? [] : ["Give each phase a **Replan gate**."],
};

/** The four artifacts that are cut by phase, as they should be in the given one. */
export const sortedFor = (job: Job, phase: number): Record<Pruned, Documents> =>
  sortByPhase(
    Object.fromEntries(PRUNED.map((name) => [name, job.approved(name)])) as Record<Pruned, Documents>,
    roadmapOf(job),
    phase,
  );

/** Moves what belongs to later phases into the `future-` files. No word changes, so the approvals stand. */
export function prune(job: Job): void {
  const sorted = sortedFor(job, job.phase.number);
  for (const name of PRUNED) {
    const approval = job.journal.approval(name);
    if (!approval || areSame(approval.files, sorted[name])) continue;
    job.journal.add([name, job.journal.history(name).length], {
      ...approval,
      files: sorted[name],
      how: "tidied",
    });
  }
}
