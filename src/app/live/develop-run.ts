import { createTwoFilesPatch } from "diff";
import { schedule } from "../../develop/build/schedule.ts";
import { splitFrontMatter } from "../../develop/documents/outline.ts";
import { tasksIn } from "../../develop/documents/plan.ts";
import { inOrder, saysApproved } from "../../develop/documents/revision.ts";
import { latestFiles, renderFolder } from "../../develop/folder/render.ts";
import type { Job } from "../../develop/job.ts";
import type { DevelopPass } from "../../develop/pass.ts";
import { ARTIFACTS } from "../../develop/steps/artifacts.ts";
import type { Key } from "../../engine/key.ts";
import { type Documents, ROUTES } from "../../records/develop.ts";
import { blocks, fence } from "../../records/markdown.ts";
import type { DevelopSession } from "../develop/session.ts";
import { isDriven } from "../driving/roster.ts";
import { openDecisions } from "../status.ts";
import { activityOf } from "./activity.ts";
import type { ShownDocument, ShownRun, ShownTask } from "./state.ts";

export async function watchRun(session: DevelopSession): Promise<ShownRun> {
  const pass = await session.pass({ runsTests: false });
  const { job, result, obstacle } = pass;
  const folder = renderFolder(job);
  const ending = result && session.endingOf(result);
  const { agent } = session.context.settings;
  return {
    id: session.id,
    request: session.run.request,
    phase: job.phase.number,
    route: routeOf(job),
    documents: documentsOf(job, folder),
    tasks: tasksOf(pass, folder),
    decisions: openDecisions(pass),
    activity: await activityOf(session, pass),
    agent: agent !== undefined && isDriven(agent) ? agent : undefined,
    obstacle,
    ending: ending && blocks(...ending.lines, ending.next),
  };
}

function routeOf(job: Job): ShownRun["route"] {
  const { journal, phase } = job;
  if (!journal.approval("config")) return [];
  const steps: string[] = [...ROUTES[job.config.route], ...(phase.step === "replan" ? ["replan"] : [])];
  const at = journal.end?.is === "finished" ? steps.length : steps.indexOf(phase.step);
  const approved = new Set<string>(
    journal.end ? journal.all("approved").map(({ artifact }) => artifact) : [],
  );
  return steps.map((step, nth) => ({
    step,
    state: nth === at ? "current" : nth < at || approved.has(step) ? "done" : "ahead",
  }));
}

/** What a person approves, in the route's order, and then all the other records. */
function documentsOf(job: Job, folder: Documents): ShownDocument[] {
  const approvable = ARTIFACTS.flatMap(({ name }) =>
    Object.entries(inOrder(latestFiles(job, name))).map(([path, text]): ShownDocument => {
      const isApproved = saysApproved(folder[path] ?? "");
      const approved = job.journal.approvals(name).map(({ files }) => files[path] ?? "");
      const before = isApproved ? approved.findLast((earlier) => earlier !== text) : approved.at(-1);
      const changes = before === undefined || before === text ? undefined : patchOf(path, before, text);
      const { header, body } = splitFrontMatter(folder[path] ?? text);
      const shown = name === "config" ? blocks(fence(header), body) : body;
      return { path, text: shown, artifact: name, isApproved, changes };
    }),
  );
  const taken = new Set(approvable.map(({ path }) => path));
  const records = Object.entries(inOrder(folder)).filter(([path]) => !taken.has(path));
  return [...approvable, ...records.map(([path, text]) => ({ path, text: splitFrontMatter(text).body }))];
}

const patchOf = (path: string, before: string, after: string): string =>
  createTwoFilesPatch(path, path, before, after);

function tasksOf({ job, open, decisions }: DevelopPass, folder: Documents): ShownTask[] {
  const slots = schedule(tasksIn(latestFiles(job, "plan")), job.phase.isSequential);
  return slots.map(({ task, after, wave }) => {
    const indirect = new Set(slots.flatMap((slot) => (after.includes(slot.task) ? slot.after : [])));
    const receipt = `reviews/tasks/${task.name}-receipt.md`;
    const isAbout = ({ spec }: { spec: { key: Key } }): boolean => spec.key.path.includes(task.name);
    const unbuilt = decisions.some(isAbout) ? "needs you" : open.some(isAbout) ? "under way" : "planned";
    return {
      name: task.name,
      title: task.title,
      wave,
      after: after.filter((earlier) => !indirect.has(earlier)).map(({ name }) => name),
      state: receipt in folder ? "built" : unbuilt,
      specification: task.path,
      receipt: receipt in folder ? receipt : undefined,
    };
  });
}
