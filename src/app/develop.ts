import { basename, join } from "node:path";
import { CONFIG_FILE, newConfig, readConfig, withChoices } from "../develop/documents/config.ts";
import { taskName } from "../develop/documents/plan.ts";
import { areSame } from "../develop/documents/revision.ts";
import type { Journal } from "../develop/journal.ts";
import type { DevelopPass } from "../develop/pass.ts";
import { ArtifactName, type Choices, type Documents, ROUTES } from "../records/develop.ts";
import { badInput } from "../records/failure.ts";
import { withLock, writeInside } from "../workspace/files.ts";
import { Git } from "../workspace/git.ts";
import { openSandbox } from "../workspace/sandbox.ts";
import { tidyUp } from "./clean.ts";
import { type Context, openContext } from "./context.ts";
import { DevelopSession, developRuns } from "./develop-session.ts";
import { adoptFolder, foreignFolders, readStart, startRun } from "./develop-start.ts";
import type { DrivingRequest } from "./driving.ts";
import { chooseSession } from "./open-session.ts";
import { chooseAgent, isDriven } from "./roster.ts";
import type { Overrides, Settings } from "./settings.ts";
import { afterDriving, type Driven } from "./status.ts";
import { inCharge, type Watcher } from "./stop.ts";

export interface DevelopRequest extends DrivingRequest, Watcher {
  overrides: Overrides;
  goal?: string;
  /** Ids of proven bugs to start from. */
  from?: string[];
  /** The run or the folder to go on with. */
  run?: string;
  choices: Choices;
  /** A step to run, again if it is done, and what its author should know. */
  step?: string;
  comment?: string;
  /** A task that the user will finish. */
  byHand?: string;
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
      ? await (await import("./driving.ts")).startDriving(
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

/** Applies what the command asks of a run that is under way. None of it can pass a gate. */
function steer(pass: DevelopPass, { choices, step, comment, byHand }: DevelopRequest): void {
  const { job } = pass;
  const config = configAskedFor(pass, choices)?.[CONFIG_FILE];
  if (config) writeInside(job.snapshots.project.dir, `${job.folder}/${CONFIG_FILE}`, config);
  if (step !== undefined) runStep(pass, step, comment);
  if (byHand !== undefined) takeOver(pass, /^\d+$/.test(byHand) ? taskName(Number(byHand)) : byHand);
}

/** A flag edits the configuration, which the user then confirms like any other edit. A first one needs no word. */
function configAskedFor({ job: { journal, run } }: DevelopPass, choices: Choices): Documents | undefined {
  const config = journal.history("config").at(-1)?.files;
  if (!config) {
    const { route } = choices;
    const isRouteOpen = !run.choices.route && !run.found[CONFIG_FILE];
    return route && isRouteOpen
      ? withChoices(newConfig(run.started_at, { ...run.choices, route }), choices)
      : undefined;
  }
  if ("problems" in readConfig(config)) return undefined;
  const changed = withChoices(config, choices);
  return areSame(changed, withChoices(config, {})) ? undefined : changed;
}

function runStep({ job }: DevelopPass, step: string, comment: string | undefined): void {
  const { phase, journal } = job;
  if (phase.step === "config")
    throw badInput(`${CONFIG_FILE} must be settled first. Run \`proofbook status\`.`);
  const route: string[] = [...ROUTES[job.config.route], "replan"];
  if (!route.includes(step))
    throw badInput(`"${step}" is not on this run's route, which is: ${ROUTES[job.config.route].join(", ")}.`);
  const needed = route.slice(route.indexOf(phase.step), route.indexOf(step));
  if (needed.length)
    throw badInput(`${step} can't run yet. These must be approved or done first: ${needed.join(", ")}.`);
  if (step === phase.step && comment === undefined) return;
  const artifact = ArtifactName.safeParse(step).data;
  if (!artifact)
    throw badInput(
      `${step} follows from the plan. To redo it, run --step plan, or choose fix at the next gate.`,
    );
  journal.reopen(
    journal.length,
    artifact,
    "Reopened",
    comment ?? "Check that it still holds, and bring it up to date.",
  );
}

/** The task then counts as stuck, and its gate offers to check what the user has committed. */
function takeOver({ open }: DevelopPass, task: string): void {
  const orders = open.filter(
    ({ spec: { key } }) => /-(tests|code)$/.test(key.kind) && key.path.endsWith(` ${task}`),
  );
  if (orders.length === 0)
    throw badInput(
      `No order is building ${task} now. \`proofbook status\` lists the open ones. To change a task that is built, choose fix at the next gate.`,
    );
  for (const order of orders) order.giveUp("You have taken it over.");
}
