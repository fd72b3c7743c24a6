import { join } from "node:path";
import { z } from "zod";
import { Snapshot } from "../../records/audit.ts";
import type { Documents } from "../../records/develop.ts";
import { cannotRun } from "../../records/failure.ts";
import { fingerprint } from "../../records/hash.ts";
import { branchesUnder, makeCommits, moveBranch } from "../../workspace/git/history.ts";
import { withLock } from "../../workspace/locks.ts";
import { toRepositoryPath } from "../../workspace/project.ts";
import type { Job } from "../job.ts";
import type { Code, Commit } from "../phase.ts";
import { ARTIFACTS } from "../steps/artifacts.ts";
import { renderApproved } from "./render.ts";

/** A commit that we made, and what it holds. */
const Made = z.object({ commit: z.string(), tree: z.string(), base: Snapshot, version: z.string() });

/** What a branch should hold. */
interface Wanted {
  name: string;
  /** The code before `commits`. */
  start: Code;
  commits: Commit[];
  /** The run's folder, which gets a commit of its own unless the last one's version starts with this. */
  documents?: { files: Documents; version: string; message: string };
  /** `commits` are all that the phase has, and not only as many as this pass has come to. */
  isComplete?: boolean;
}

const madeOn = (job: Job, name: string) =>
  job.workshop.store.log(`branches/${fingerprint(name).slice(0, 16)}`, Made);

/** One process at a time writes a run's folder and branches. */
export const withRunLocked = <T>({ home }: Job["workshop"], work: () => Promise<T>): Promise<T> =>
  withLock(join(home, "writing"), work, { staleMs: 5000 });

/** Brings the run's branches up to date. Returns why the main one could not be, if it could not. */
export async function updateBranches(job: Job): Promise<string | undefined> {
  const { phase, journal, run } = job;
  for (const [name, commits] of phase.taskBranches) {
    const { base } = commits[0] ?? phase.head;
    await updateIfChanged(job, { name, start: { tree: base.tree, base }, commits });
  }
  if (!journal.approval("goals")) return undefined;
  const latest = journal.all("approved").findLast(({ how }) => how !== "tidied" && how !== "kept");
  const message = `${latest?.how === "idea" ? "Add an idea to" : "Approve"} the ${latest?.artifact} of ${run.slug}`;
  return updateIfChanged(job, mainBranch(job, { version: approvalsOf(job), message }));
}

/** The commit that holds the phase's code and documents as they now are. */
export function commitToDeliver(job: Job): Promise<string> {
  return withRunLocked(job.workshop, async () => {
    const version = `${approvalsOf(job)} ${fingerprint(renderApproved(job))}`;
    const message = `Record the results of ${job.run.slug}`;
    const updated = await update(job, { ...mainBranch(job, { version, message }), isComplete: true });
    if ("obstacle" in updated) throw cannotRun(updated.obstacle);
    return updated.tip;
  });
}

export const hasMergedNewerBase = (job: Job): boolean =>
  ![undefined, job.phase.head.base.commit].includes(
    madeOn(job, job.branch("main")).all().at(-1)?.base.commit,
  );

const approvalsOf = (job: Job): string => fingerprint(ARTIFACTS.map(({ name }) => job.approved(name)));

function mainBranch(job: Job, documents: Omit<NonNullable<Wanted["documents"]>, "files">): Wanted {
  const { start, commits } = job.phase;
  return {
    name: job.branch("main"),
    start,
    commits,
    documents: { ...documents, files: renderApproved(job) },
  };
}

/** Most passes change nothing, and then start no git. */
async function updateIfChanged(job: Job, wanted: Wanted): Promise<string | undefined> {
  const states = job.workshop.store.log(
    `branches/${fingerprint(wanted.name).slice(0, 16)}-states`,
    z.string(),
  );
  const state = fingerprint([wanted.commits, wanted.documents?.version]);
  if (states.at(states.end) === state) return undefined;
  const updated = await update(job, wanted);
  if ("obstacle" in updated) return updated.obstacle;
  states.append(state);
  return undefined;
}

/** A branch only ever gains commits, so nothing that was once on it can be lost. */
async function update(job: Job, wanted: Wanted): Promise<{ tip: string } | { obstacle: string }> {
  const { snapshots } = job;
  const { name, start, documents } = wanted;
  const log = madeOn(job, name);
  const made = log.all();
  const branch = (await branchesUnder(snapshots, name)).get(name);
  const { base } = start;
  const root = { commit: base.commit, tree: base.tree, base, version: "" };
  // A branch that was deleted is made again.
  const at = branch ? [root, ...made].findLast(({ commit }) => commit === branch.tip) : root;
  if (!at) {
    const ours = made.at(-1)?.commit ?? base.commit;
    return {
      obstacle: `${name} has commits that this run has not checked, so it is left alone. Keep them with \`git branch MINE ${name}\`, and then run \`git branch -f ${name} ${ours}\`.`,
    };
  }

  const commits = missingFrom(at, wanted, made);
  if (documents && !at.version.startsWith(documents.version) && commits.length === 0)
    commits.push({ tree: at.tree, base: at.base, message: documents.message });
  if (!at.commit && commits.length === 0) commits.push({ ...start, message: "Start" });
  if (branch && commits.length === 0) return { tip: branch.tip };
  if (branch?.isCheckedOut)
    return {
      obstacle: `${name} is checked out, so it is left alone. Switch to another branch, and it will be updated.`,
    };

  const folder = documents && {
    path: toRepositoryPath(snapshots.project, job.folder),
    files: documents.files,
  };
  const ids = commits.length
    ? await makeCommits(
        snapshots,
        at.commit,
        commits.map((commit, nth) => ({
          ...commit,
          folder,
          isMerge: commit.base.commit !== (commits[nth - 1] ?? at).base.commit,
        })),
      )
    : [];
  for (const [nth, { tree, base }] of commits.entries())
    log.append({ commit: ids[nth] as string, tree, base, version: documents?.version ?? "" });
  const tip = (ids.at(-1) ?? at.commit) as string;
  await moveBranch(snapshots, name, tip, branch?.tip);
  return { tip };
}

const isSame = (one: Code, other: Code): boolean =>
  one.tree === other.tree && one.base.commit === other.base.commit;

/** The commits that take a branch from where it is to what is wanted. `made` is all that it has held. */
function missingFrom(at: Code, { start, commits, isComplete }: Wanted, made: Code[]): Commit[] {
  const series = [{ ...start, message: "Gather the earlier phases" }, ...commits];
  const reached = series.findLastIndex((commit) => isSame(commit, at));
  if (reached >= 0) return series.slice(reached + 1);
  if (at.tree === at.base.tree) return series;
  const shared = Math.max(
    0,
    series.findLastIndex((commit) => made.some((code) => isSame(code, commit))),
  );
  const [kept, ...replacements] = series.slice(shared) as [Commit, ...Commit[]];
  // A pass that waits at an early step sees only some of the work, which is no reason to undo the rest.
  if (replacements.length === 0 && !isComplete) return [];
  return [{ ...kept, message: "Undo what is being built again" }, ...replacements];
}
