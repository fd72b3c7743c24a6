import { posix } from "node:path";
import type { Documents } from "../../records/develop.ts";
import { blocks, bullets, code, prose } from "../../records/markdown.ts";
import { currentFiles, type Step, type Turn } from "../artifacts/step.ts";
import { problemsInDraft, write, writeDraft } from "../artifacts/write.ts";
import { frontMatterOf } from "../documents/outline.ts";
import {
  acceptanceCriteria,
  listedTasks,
  PLAN_FILE,
  type Task,
  taskPath,
  tasksIn,
} from "../documents/plan.ts";
import { inOrder } from "../documents/revision.ts";
import type { Job } from "../job.ts";
import { part, quoted } from "../orders.ts";
import { artifactReviewers } from "../review/reviewers.ts";
import { currentGoals, unknownGoals } from "./goals.ts";
import brief from "./plan.md?raw";

const FARMED_FROM = 6;
const SPECS_PER_ORDER = 3;
const MOST_TASKS = 60;
const TOO_MANY = `A phase can have ${MOST_TASKS} tasks at most.`;
const PLACEHOLDER =
  /\bTBD\b|\b(TODO|FIXME):|\b[Tt]o be (decided|determined)\b|\b([Ss]imilar to|[Ss]ame as) [Tt]ask \d+/;

export const PLAN: Step = {
  name: "plan",
  title: "the plan",
  files: [PLAN_FILE, "tasks/task-+([0-9]).md"],
  inputs: ["goals", "research", "design", "phasing", "structure"],
  brief,
  reviewers: artifactReviewers(
    ...["plan", "plan-spec", "plan-security", "plan-silent-failure"],
    ...["plan-goal-traceability", "plan-test-coverage", "scope"],
  ),
  essence: (files) =>
    tasksIn(files).map((task) => [
      task.name,
      task.files,
      task.dependsOn,
      task.needsTests,
      task.criteria.length,
    ]),

  background: (job) =>
    blocks(
      part("Approved so far", quoted(currentFiles(job, PLAN.inputs))),
      `This plan is for phase ${job.phase.number}, on the ${job.config.route} route.`,
      part(
        "Proven bugs, each with a test",
        bullets(bugsToPlan(job).map(({ id, title }) => `${id}: ${prose(title)}`)),
      ),
    ),

  /** A large plan is written as an overview, and then its tasks a few to an order. */
  async draft(turn) {
    const isOverview = (files: Documents): boolean =>
      listedTasks(files).length >= FARMED_FROM && tasksIn(files).length === 0;
    const { files } = await writeDraft(turn, {
      problemsIn: (draft) =>
        isOverview(draft) ? overviewProblems(draft, turn.job) : problemsInDraft(turn, draft),
    });
    return isOverview(files) ? farmOut(turn, files) : files;
  },

  check(files, job) {
    const tasks = tasksIn(files);
    if (tasks.length > MOST_TASKS) return [TOO_MANY];
    const names = tasks.map(({ name }) => name);
    const served = tasks.flatMap(({ goals }) => goals);
    return [
      ...(files[PLAN_FILE] ? [] : [`There is no ${PLAN_FILE}.`]),
      ...(tasks.length ? [] : [`There is no task. The first is ${taskPath(1)}.`]),
      ...tasks.flatMap((task, at) => taskProblems(task, names.slice(0, at), job)),
      ...currentGoals(job).flatMap((id) =>
        served.includes(id) ? [] : `No task has ${id} among its goal_ids.`,
      ),
    ];
  },

  lint(files, job) {
    const tasks = tasksIn(files);
    const listed = listedTasks(files).map(({ number = 0 }) => taskPath(number));
    const planned = tasks.flatMap(({ bugs }) => bugs);
    const unplanned =
      job.config.route === "quick" ? bugsToPlan(job).filter(({ id }) => !planned.includes(id)) : [];
    return [
      ...overviewProblems(files, job),
      ...listed.flatMap((path) => (files[path] ? [] : `${PLAN_FILE} lists a task that has no file ${path}.`)),
      ...tasks.flatMap(({ path }) =>
        listed.includes(path) ? [] : `${path} is not in the numbered list under "## Tasks".`,
      ),
      ...tasks.flatMap(({ path, text }) => placeholderIn(path, text)),
      ...unplanned.map(({ id }) => `No task has ${id} among its bugs.`),
    ];
  },

  annotate(files) {
    const untested = tasksIn(files).filter(({ needsTests }) => !needsTests);
    return part(
      "Tasks that will have no new test",
      bullets(untested.map(({ name, title }) => `${name}: ${prose(title)}`)),
    );
  },
};

const bugsToPlan = ({ run, phase }: Job) =>
  phase.number === run.first_phase ? run.bugs.map(({ bug }) => bug) : [];

const overviewProblems = (files: Documents, job: Job): string[] => [
  ...(acceptanceCriteria(files, job.phase.number).length
    ? []
    : [`${PLAN_FILE} lists nothing under "## Acceptance criteria".`]),
  ...(listedTasks(files).length > MOST_TASKS ? [TOO_MANY] : []),
  ...placeholderIn(PLAN_FILE, files[PLAN_FILE] ?? ""),
];

function placeholderIn(path: string, text: string): string[] {
  const [placeholder] = text.replace(/`[^`\n]*`/g, "").match(PLACEHOLDER) ?? [];
  return placeholder ? [`${path} says "${placeholder}". Write out what is meant.`] : [];
}

function taskProblems(task: Task, earlier: string[], job: Job): string[] {
  const { path, files, dependsOn, criteria, needsTests } = task;
  const header = frontMatterOf(task.text);
  const outside = files.filter((file) => posix.isAbsolute(file) || /^\.\.?(\/|$)/.test(file));
  return [
    ...(header instanceof Error ? [`${path}: its front matter is not YAML. ${header.message}`] : []),
    ...(files.length ? [] : [`${path} has no "- **Target files:**" with each path in backticks.`]),
    ...outside.map((file) => `${path}: ${file} is not a path inside the project.`),
    ...(needsTests && criteria.length === 0 ? [`${path} has no list under "- **Test expectations:**".`] : []),
    ...dependsOn.flatMap((name) =>
      earlier.includes(name) ? [] : `${path} depends on ${name}, which is not an earlier task.`,
    ),
    ...unknownGoals(job, path, task.goals),
  ];
}

async function farmOut(turn: Turn, overview: Documents): Promise<Documents> {
  const paths = listedTasks(overview).map(({ number = 0 }) => taskPath(number));
  const shares = paths.flatMap((_, at) =>
    at % SPECS_PER_ORDER ? [] : [paths.slice(at, at + SPECS_PER_ORDER)],
  );
  const specs = await Promise.all(
    shares.map(async (share) => {
      const own = (files: Documents): Task[] => tasksIn(files).filter(({ path }) => share.includes(path));
      const before = ({ path }: Task): string[] =>
        paths.slice(0, paths.indexOf(path)).map((other) => posix.basename(other, ".md"));
      const { files } = await write(turn, {
        kind: "specs",
        title: `Specify ${share.map((path) => posix.basename(path, ".md")).join(", ")}`,
        from: overview,
        inputs: share,
        notes: part("Your share", `The overview is settled. Write only ${share.map(code).join(", ")}.`),
        problemsIn: (files) => [
          ...share.flatMap((path) =>
            files[path] ? placeholderIn(path, files[path]) : `There is no ${path}.`,
          ),
          ...own(files).flatMap((task) => taskProblems(task, before(task), turn.job)),
        ],
      });
      return own(files).map(({ path, text }) => [path, text]);
    }),
  );
  return inOrder({ ...overview, ...Object.fromEntries(specs.flat()) });
}
