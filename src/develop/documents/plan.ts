import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { unique } from "../../records/collections.ts";
import type { Documents } from "../../records/develop.ts";
import { isUnder } from "../../workspace/files.ts";
import { twoDigits } from "./ids.ts";
import { fieldOf, frontMatterOf, itemsIn, outlineOf, type Piece } from "./outline.ts";
import { inOrder } from "./revision.ts";

export const PLAN_FILE = "plan.md";
const TASK_FILE = /^tasks\/(task-\d+)\.md$/;

/** Something that a test must show. */
export interface Criterion {
  /** `T2.1` is task 2's first test expectation, and `A1` the phase's first acceptance criterion. */
  id: string;
  words: string;
  path: string;
  line: number;
  task?: string;
}

export interface Task {
  /** Such as `task-01`. */
  name: string;
  /** Its specification, in the run's folder. */
  path: string;
  text: string;
  title: string;
  /** Paths, folders and globs, from the project's folder. */
  files: string[];
  dependsOn: string[];
  goals: string[];
  bugs: string[];
  /** False where the plan says that there is nothing to test. */
  needsTests: boolean;
  criteria: Criterion[];
  /** Tests that fail already, and that it must make pass. They stand in for new ones. */
  mustPass?: { file: string; name: string }[];
}

const Ids = z.array(z.string().toUpperCase()).catch([]);
const Header = z.object({ goal_ids: Ids, bugs: Ids, task_type: z.string().toLowerCase().catch("code") });

export const taskName = (number: number): string => `task-${twoDigits(number)}`;
export const taskPath = (number: number): string => `tasks/${taskName(number)}.md`;

export const tasksIn = (plan: Documents): Task[] =>
  Object.entries(inOrder(plan)).flatMap(([path, text]) => {
    const name = path.match(TASK_FILE)?.[1];
    return name ? [readTask(name, path, text)] : [];
  });

export const specificationsOf = (tasks: Task[]): Documents =>
  Object.fromEntries(tasks.map(({ path, text }) => [path, text]));

function readTask(name: string, path: string, text: string): Task {
  const outline = outlineOf(text);
  const header = Header.catch(Header.parse({})).parse(frontMatterOf(text));
  const linesOf = (label: string): string[] => {
    const { text = "", items = [] } = fieldOf(outline, label) ?? {};
    return [text, ...items.map((item) => item.text)];
  };
  const number = Number(name.slice("task-".length));
  // What stands in brackets is a remark, whose numbers are not tasks.
  const dependencies = linesOf("(?:dependencies|depends on)")
    .join(" ")
    .replace(/\([^)]{0,300}\)/g, "");
  return {
    name,
    path,
    text,
    title: (outline.sections[0]?.text ?? name).replace(/^task\s*\d+\s*[-:—–.]+\s*/i, ""),
    files: unique(linesOf("(?:target )?files").flatMap(pathsIn)),
    dependsOn: /^\s*none\b/i.test(dependencies) ? [] : numbersIn(dependencies).map(taskName),
    goals: header.goal_ids,
    bugs: header.bugs,
    needsTests: header.task_type !== "lightweight",
    criteria: (fieldOf(outline, "test expectations")?.items ?? []).map((item, at) => ({
      ...criterion(`T${number}.${at + 1}`, path, item),
      task: name,
    })),
  };
}

/** "1, 3-5" and "task 1, and tasks 3 to 5" are the same four. */
function numbersIn(words: string): number[] {
  const ranges = [...words.matchAll(/(\d+)(?: ?(?:[-–]|to|through) ?(?:task[- ])?(\d\d?)\b)?/gi)];
  return unique(
    ranges.flatMap(([, first, last = first]) => {
      const [from, to] = [Number(first), Number(last)];
      return [from, ...Array.from({ length: to - from }, (_, at) => from + at + 1), to];
    }),
  );
}

function pathsIn(line: string): string[] {
  const withoutRemarks = line.replace(/(^|\s)\([^)]{0,300}\)/g, "");
  const spans = [...withoutRemarks.matchAll(/`([^`]+)`/g)].map(([, path = ""]) => path);
  const words = withoutRemarks.split(/[\s,;]+/).filter((word) => /[./]\w/.test(word));
  return (spans.length ? spans : words).map((path) => posix.normalize(path).replace(/\/$/, ""));
}

const criterion = (id: string, path: string, { text, start }: Piece): Criterion => ({
  id,
  words: text.replace(/^\[[ x]\]\s*/i, ""),
  path,
  line: start,
});

/** The items under the overview's heading for acceptance criteria. A plan may list other phases' too. */
export function acceptanceCriteria(plan: Documents, phase: number): Criterion[] {
  const outline = outlineOf(plan[PLAN_FILE] ?? "");
  return outline.sections
    .filter(
      ({ text }) => /acceptance/i.test(text) && Number(text.match(/phase (\d+)/i)?.[1] ?? phase) === phase,
    )
    .flatMap((section) => itemsIn(outline, section))
    .map((item, at) => criterion(`A${at + 1}`, PLAN_FILE, item));
}

export const criteriaIn = (plan: Documents, phase: number): Criterion[] => [
  ...acceptanceCriteria(plan, phase),
  ...tasksIn(plan).flatMap(({ needsTests, criteria }) => (needsTests ? criteria : [])),
];

/** The numbered list of tasks in the overview. */
export function listedTasks(plan: Documents): Piece[] {
  const outline = outlineOf(plan[PLAN_FILE] ?? "");
  const section = outline.sections.find(({ text }) => /^tasks$/i.test(text));
  return section ? itemsIn(outline, section).filter(({ number }) => number !== undefined) : [];
}

export function withTicks(plan: Documents, phase: number, ticked: string[]): Documents {
  const criteria = criteriaIn(plan, phase).filter(({ id }) => ticked.includes(id));
  const tick = (path: string, text: string): string =>
    text
      .split("\n")
      .map((line, at) =>
        criteria.some((own) => own.path === path && own.line === at) ? line.replace("[ ]", "[x]") : line,
      )
      .join("\n");
  return Object.fromEntries(Object.entries(plan).map(([path, text]) => [path, tick(path, text)]));
}

/** Whether a path is one of a task's files. */
export const covers = (files: string[], path: string): boolean =>
  files.some(
    (file) => isUnder(file, path) || (file.includes("*") && picomatch.isMatch(path, file, { dot: true })),
  );
