import { basename, join } from "node:path";
import type { Journal } from "../../develop/journal.ts";
import { badInput } from "../../records/failure.ts";
import { Git } from "../../workspace/git/git.ts";
import { withLock } from "../../workspace/locks.ts";
import { openSandbox } from "../../workspace/sandbox/sandbox.ts";
import { tidyUp } from "../clean.ts";
import { type Context, openContext } from "../context.ts";
import type { DrivingRequest } from "../driving/driving.ts";
import { chooseAgent, isDriven } from "../driving/roster.ts";
import { chooseSession } from "../open-session.ts";
import type { Overrides, Settings } from "../settings.ts";
import { afterDriving, type Driven } from "../status.ts";
import { inCharge, type Watcher } from "../stop.ts";
import { DevelopSession, developRuns } from "./session.ts";
import { adoptFolder, foreignFolders, readStart, startRun } from "./start.ts";
import { type Steering, steer } from "./steer.ts";

export interface DevelopRequest extends DrivingRequest, Steering, Watcher {
  overrides: Overrides;
  goal?: string;
  /** Ids of proven bugs to start from. */
  from?: string[];
  /** The run or the folder to go on with. */
  run?: string;
  abandon?: boolean;
}

const ROLES = ["develop", "review", "secondReviewer"];

/** Starts or resumes a run, and takes it to its next decision, or as far as its agent can. */
export async function develop(dir: string, request: DevelopRequest): Promise<Driven<Journal>> {
  if (request.comment !== undefined && request.step === undefined)
    throw badInput("--comment goes with --step. To answer a question, use `proofbook decide`.");
  const context = await openContext(dir, request.overrides);
  if (!context.project.inGit)
    throw badInput(
      `${context.project.dir} is not in a git repository, and develop works on branches. Run \`git init\` first.`,
    );
  // Two commands with one goal must come to one run, and two with similar goals to two names.
  const chosen = await withLock(join(context.project.cacheDir, "choosing"), () =>
    chooseRun(context, request),
  );
  const pass = await chosen.pass({ runsTests: false });
  if (pass.result || request.abandon) {
    if (!pass.result) pass.job.journal.add("command", { is: "abandoned" });
    return afterDriving(chosen, undefined);
  }
  steer(pass, request);

  const session = new DevelopSession(context, chosen.run, withAgent(chosen.context.settings, request));
  session.rememberSettings();
  const paused = await inCharge(context.project, request, async () => {
    const { agent } = session.context.settings;
    const driving = isDriven(agent)
      ? await (await import("../driving/driving.ts")).startDriving(
          session,
          request,
          ROLES,
          () => "It stops at each decision.",
        )
      : undefined;
    await session.pass({ runsTests: true, drive: driving?.drive, onProgress: request.onProgress });
    return driving?.driver.paused;
  });
  return afterDriving(session, paused);
}

function withAgent(settings: Settings, request: DevelopRequest): Overrides {
  const agent = chooseAgent(settings, (text) => request.onProgress?.({ type: "notice", text }));
  if (agent === "none" || agent === "recorded")
    throw badInput(
      `develop needs a model, so --agent ${agent} can't serve. Use --agent manual, or an agent CLI.`,
    );
  return { ...request.overrides, agent };
}

/** A goal leads to its own run, new or unfinished. Without one, it is the run or the folder that is meant. */
async function chooseRun(context: Context, request: DevelopRequest): Promise<DevelopSession> {
  const { goal, from = [], choices, overrides } = request;
  const sessions = developRuns(context, overrides);
  // Nothing is written unless there is an agent, and tests will be able to run.
  const begin = async (start: () => Promise<DevelopSession["run"]>): Promise<DevelopSession> => {
    withAgent(context.settings, { ...request, onProgress: undefined });
    await openSandbox(context.settings.sandbox);
    // To look into a submodule would run that repository's filters.
    const status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"];
    if (await Git.inFolder(context.project.root).ask(status))
      request.onProgress?.({
        type: "notice",
        text: "The run starts from your last commit. Uncommitted changes are no part of it.",
      });
    await tidyUp(context.project);
    return new DevelopSession(context, await start(), overrides);
  };

  if (goal !== undefined || from.length > 0) {
    if (request.run ?? request.step ?? request.byHand ?? request.abandon)
      throw badInput("A goal starts a run. Leave it out to use --run, --step, --by-hand or --abandon.");
    const start = readStart(context, goal, from, choices);
    for (const session of sessions.filter(({ run }) => run.request === start.request))
      if (!(await session.pass({ runsTests: false })).result) return session;
    return begin(() => startRun(context, start));
  }

  const run = request.run && basename(request.run);
  const isMeant = (id: string): boolean => id.includes(run ?? "");
  const foreign = foreignFolders(context).filter(isMeant);
  const exact = foreign.filter((id) => id === run);
  const [folder, ...others] = exact.length ? exact : sessions.some(({ id }) => isMeant(id)) ? [] : foreign;
  if (others.length)
    throw badInput(`Several folders could be gone on with. Choose one with --run: ${foreign.join(", ")}.`);
  if (folder) return begin(() => adoptFolder(context, folder, choices));
  if (sessions.length === 0)
    throw badInput('There is no run to go on with. Start one with `proofbook develop "GOAL"`.');
  return chooseSession(sessions, { run });
}
