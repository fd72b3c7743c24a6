import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readDecidedResults, resolveId } from "../../audit/results/read.ts";
import { owns } from "../../develop/artifacts/step.ts";
import { CONFIG_FILE } from "../../develop/documents/config.ts";
import { bare, saysApproved } from "../../develop/documents/revision.ts";
import { readFolder } from "../../develop/folder/files.ts";
import { ARTIFACTS } from "../../develop/steps/artifacts.ts";
import { treeOf } from "../../develop/trees.ts";
import { type Choices, DevelopRun, type Documents, RUNS_FOLDER } from "../../records/develop.ts";
import { badInput } from "../../records/failure.ts";
import { printable } from "../../records/text.ts";
import { writeInside } from "../../workspace/files.ts";
import { resolveCommit } from "../../workspace/git/commits.ts";
import { Git } from "../../workspace/git/git.ts";
import { branchesUnder } from "../../workspace/git/history.ts";
import type { Context } from "../context.ts";
import { runFolders, storeOfRun } from "./session.ts";

const LONGEST_GOAL = 20_000;
const SLUG_LENGTH = 32;
const SMALL_WORDS = /\b(a|an|the|of|to|in|on|for|and|that|is|it)\b/g;
/** Only these carry a status. The others belong to one that does. */
const WITHOUT_STATUS = /^(config\.md|future-.*|research\/q.*)$/;

export interface Start {
  request: string;
  bugs: DevelopRun["bugs"];
  choices: Choices;
}

/** What a new run would start from. */
export function readStart(
  context: Context,
  goal: string | undefined,
  bugIds: string[],
  choices: Choices,
): Start {
  if ((goal?.length ?? 0) > LONGEST_GOAL)
    throw badInput(
      `The goal is over ${LONGEST_GOAL} characters. Put the details in a file of the project, and name it.`,
    );
  const known = bugIds.length ? readDecidedResults(context.outputDir).bugs : [];
  const knownIds = known.map(({ bug }) => bug.id);
  const ids = bugIds.map((typed) => resolveId(typed, knownIds));
  const bugs = known.filter(({ bug }) => ids.includes(bug.id)).map(({ bug, claim }) => ({ bug, claim }));
  const request =
    printable(goal ?? "").trim() || (bugs.length ? `Fix ${bugs.map(({ bug }) => bug.id).join(", ")}` : "");
  if (!request)
    throw badInput('The goal is empty. Say what you want, as in `proofbook develop "Add a --json flag"`.');
  return { request, bugs, choices };
}

export async function startRun(context: Context, start: Start): Promise<DevelopRun> {
  const now = new Date();
  const slug = await freeSlug(context, start.request);
  const day = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) =>
    String(part).padStart(2, "0"),
  );
  return pin(context, { ...start, id: `${day.join("-")}-${slug}`, slug, found: {}, first_phase: 1 });
}

/** Folders with goals that no run here stands behind: another tool's, or another clone's. */
export const foreignFolders = (context: Context): string[] =>
  runFolders(context).filter(
    (id) =>
      existsSync(join(context.project.dir, RUNS_FOLDER, id, "goals.md")) &&
      storeOfRun(context, id).read("run", DevelopRun)?.id !== id,
  );

/** Goes on from such a folder. What it calls approved is put to the user before it counts. */
export async function adoptFolder(context: Context, id: string, choices: Choices): Promise<DevelopRun> {
  const files = readFolder(join(context.project.dir, RUNS_FOLDER, id));
  const found: Documents = {};
  for (const artifact of ARTIFACTS) {
    const own = Object.entries(files).filter(([path]) => owns(artifact, path));
    const stated = own.filter(([path]) => !WITHOUT_STATUS.test(path));
    if (artifact.name !== "config" && !(stated.length > 0 && stated.every(([, text]) => saysApproved(text))))
      continue;
    for (const [path, text] of own) found[path] = bare(text);
  }
  const finished = Object.keys(files).map((path) => Number(path.match(/^phases\/phase-(\d+)\//)?.[1] ?? 0));
  return pin(context, {
    id,
    slug: await freeSlug(context, id.replace(/^\d{4}-\d\d-\d\d-/, ""), id),
    request: "Go on with the goals that the files hold.",
    bugs: [],
    choices: found[CONFIG_FILE] ? {} : choices,
    found,
    first_phase: 1 + Math.max(0, ...finished),
  });
}

async function pin(
  context: Context,
  run: Omit<DevelopRun, "started_at" | "base" | "base_branch">,
): Promise<DevelopRun> {
  const { project, snapshots } = context;
  const commit = (await resolveCommit(project, "HEAD")) ?? null;
  const base_branch =
    (await Git.inFolder(project.root).ask(["symbolic-ref", "-q", "--short", "HEAD"])) ?? null;
  const base = { commit, tree: await treeOf(snapshots, commit) };
  // The run's branch has these files. Ignored here, they give way when that branch is merged.
  writeInside(project.dir, `${RUNS_FOLDER}/${run.id}/.gitignore`, "*\n");
  const pinned = { ...run, started_at: new Date().toISOString(), base, base_branch };
  const stored = storeOfRun(context, run.id).settle("run", DevelopRun, pinned);
  if (stored.id !== run.id)
    throw badInput(`${RUNS_FOLDER}/${run.id} was the folder of ${stored.id}. Give it that name again.`);
  return stored;
}

/** One that no other run's folder or branches have. */
async function freeSlug(context: Context, words: string, ownFolder?: string): Promise<string> {
  const plain = words
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(SMALL_WORDS, "")
    .match(/[a-z\d]+/g) ?? ["run"];
  const stem = `${plain.join("-")}-`.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$/, "");
  const branches = [...(await branchesUnder(context.snapshots, "qrspi")).keys()];
  if (branches.includes("qrspi"))
    throw badInput(
      "A run's branches are named qrspi/…, which git can't have beside your branch qrspi. Rename it with `git branch -m qrspi NAME`.",
    );
  // A start that was killed leaves a folder with neither a run nor a document.
  const isInUse = (id: string): boolean =>
    storeOfRun(context, id).read("run", DevelopRun) !== undefined ||
    readdirSync(join(context.project.dir, RUNS_FOLDER, id)).some((name) => !name.startsWith("."));
  const folders = runFolders(context).filter((id) => id !== ownFolder && isInUse(id));
  const taken = [
    ...branches.map((name) => name.split("/")[1]),
    ...folders.map((id) => id.slice("YYYY-MM-DD-".length)),
  ];
  let slug = stem;
  for (let nth = 2; taken.includes(slug); nth++) slug = `${stem}-${nth}`;
  return slug;
}
