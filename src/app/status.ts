import { join } from "node:path";
import pLimit from "p-limit";
import type { Decision } from "../engine/decision.ts";
import type { Driver } from "../engine/driver.ts";
import type { EngineOptions, Pass } from "../engine/engine.ts";
import { Meter, type PhaseUsage } from "../engine/meter.ts";
import type { Order } from "../engine/order.ts";
import { withLock } from "../workspace/locks.ts";
import type { Ending, Session } from "./session.ts";
import { leaseFile, RUN_LOCK } from "./stop.ts";

interface OfferedOrder {
  id: string;
  kind: string;
  title: string;
  promptFile: string;
  schemaFile: string;
  answerFile: string;
  workspace: string;
}

export type OpenDecision = Pick<Decision, "id" | "choices"> & Pick<Decision["spec"], "question" | "shown">;

export interface Status {
  state: "orders" | "decision" | "waiting" | "done";
  run: string;
  orders: OfferedOrder[];
  /** Open orders in all. Only the first are offered, because each needs a workspace. */
  openOrders: number;
  decisions: OpenDecision[];
  /** What to do next. */
  next: string;
}

export interface Standing<Result = unknown> {
  session: Session<Result>;
  status: Status;
  pass: Pass<Result>;
  /** Set once the pipeline has run to its end. */
  ending?: Ending;
  /** Of the orders that proofbook itself took to an agent. */
  usage: PhaseUsage[];
}

const OFFERED_AT_ONCE = 32;
/** Each order is given a copy of the project, so a large one is offered fewer. */
const FILES_AT_ONCE = 32_000;
const FEWEST_OFFERED = 4;
const LEASE_MINUTES = 45;

/** Runs whatever tests are due, one process at a time, and then says where the run stands. */
export async function advance(
  session: Session,
  options: Pick<EngineOptions, "onProgress">,
): Promise<Standing> {
  await withLock(
    leaseFile(session.context.project),
    () => session.pass({ ...options, runsTests: true }),
    RUN_LOCK,
  );
  return standing(session);
}

export const openDecisions = ({ decisions }: Pass<unknown>): OpenDecision[] =>
  decisions.map(({ id, choices, spec: { question, shown } }) => ({ id, question, shown, choices }));

/** Replays the run without running a test, and writes down where it stands. */
export function standing<R>(session: Session<R>): Promise<Standing<R>> {
  const replay = async (): Promise<Standing<R>> => {
    const pass = await session.pass({ runsTests: false });
    const ending = pass.result === undefined ? undefined : session.endingOf(pass.result);
    const status = {
      ...stateOf(session, pass, ending),
      run: session.id,
      orders: [],
      openOrders: pass.open.length,
      decisions: openDecisions(pass),
    };
    if (ending) session.dropSpares();
    for (const decision of pass.decisions) decision.markShown();
    const usage = new Meter(session.store, session.id).byPhase();
    session.writeProgress?.(pass, status.next, usage);
    return { session, status, pass, ending, usage };
  };
  return withLock(join(session.places.home, "progress"), replay, RUN_LOCK);
}

/** Lays out the first open orders. With `claim`, only one, which no other worker that claims will be given. */
export async function offer<R>(
  { status, ...rest }: Standing<R>,
  { claim = false } = {},
): Promise<Standing<R>> {
  const { session, pass } = rest;
  const queue = pass.open.toSorted((a, b) => Number(b.isWriting) - Number(a.isWriting));
  const chosen = claim
    ? [queue.find((order) => order.lease(LEASE_MINUTES * 60_000)) ?? []].flat()
    : queue.slice(0, await roomFor(session, queue[0]));
  if (chosen.length === 0 && pass.open.length > 0) {
    const next = `Other workers hold every open order, for up to ${LEASE_MINUTES} minutes. Run \`proofbook next --claim\` again later.`;
    return { ...rest, status: { ...status, state: "waiting", next } };
  }
  const orders = await pLimit(4).map(chosen, async (order) => {
    const { promptFile, schemaFile, answerFile, projectDir } = await session.layDesk(order);
    const { key, title } = order.spec;
    return { id: order.id, kind: key.kind, title, promptFile, schemaFile, answerFile, workspace: projectDir };
  });
  return { ...rest, status: { ...status, orders } };
}

async function roomFor(session: Session, first: Order | undefined): Promise<number> {
  if (!first) return 0;
  const { fileCount } = (await session.layDesk(first)).workspace;
  return Math.max(FEWEST_OFFERED, Math.min(OFFERED_AT_ONCE, Math.floor(FILES_AT_ONCE / fileCount)));
}

export interface Driven<Result> extends Standing<Result> {
  agent: string;
  paused?: Driver["paused"];
}

/** Where a run stands once its agent has taken it as far as it can. */
export async function afterDriving<R>(session: Session<R>, paused: Driver["paused"]): Promise<Driven<R>> {
  const now = await standing(session);
  const agent = session.context.settings.agent ?? "manual";
  if (!paused) return { ...(await offer(now)), agent };
  const command = `\`${session.command}\``;
  const next = {
    "rate-limit": `Run ${command} again later; with --wait it keeps trying.`,
    quota: `Run ${command} again when the quota resets; with --wait it sleeps until then.`,
    setup: `Correct the agent's login or model, then run ${command} again.`,
    timeout: `Run ${command} again. If the model is merely slow, raise --order-timeout.`,
    error: `Check that the agent works by itself, then run ${command} again.`,
  }[paused.cause];
  return { ...now, agent, paused, status: { ...now.status, state: "waiting", next } };
}

/** Where a run stands, as JSON. */
export const standingData = ({ session, pass, status, usage, ending }: Standing): object => ({
  ...status,
  ...(pass.result === undefined && session.details?.(pass)),
  usage,
  ...ending?.data,
});

function stateOf(
  { command, context }: Session,
  { open, decisions }: Pass<unknown>,
  ending?: Ending,
): Pick<Status, "state" | "next"> {
  if (ending) return { state: ending.isComplete ? "done" : "waiting", next: ending.next };
  const { agent = "manual" } = context.settings;
  if (open.length && !["manual", "none", "recorded"].includes(agent))
    return { state: "orders", next: `Run \`${command}\` to have ${agent} answer the open orders.` };
  if (open.length) {
    return {
      state: "orders",
      next: "Give each order's prompt file to a fresh agent, then run `proofbook submit ORDER ANSWER_FILE` and `proofbook next`.",
    };
  }
  const [decision] = decisions;
  if (decision) {
    return {
      state: "decision",
      next: `The user must decide. Run \`proofbook decide\` in a terminal, or relay their answer with \`proofbook decide ${decision.id} CHOICE --comment "THEIR WORDS"\`.`,
    };
  }
  return {
    state: "waiting",
    next: "Tests must be run before it can go on. Run `proofbook next --wait`.",
  };
}
