import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent, Reply } from "../agents/agent.ts";
import { promptWithTools } from "../engine/desk.ts";
import { Driver } from "../engine/driver.ts";
import type { ProgressEvent } from "../engine/engine.ts";
import { Meter } from "../engine/meter.ts";
import type { Order, Submitted } from "../engine/order.ts";
import { unique } from "../records/collections.ts";
import { badInput, cannotRun } from "../records/failure.ts";
import { type Budget, formatAmount, type Usage } from "../records/spending.ts";
import { decodeText } from "../records/text.ts";
import { readInside } from "../workspace/files.ts";
import { logAttempt, withoutKeys } from "./logs.ts";
import { ANSWER_LIMIT, handIn } from "./orders.ts";
import ping from "./ping.md?raw";
import { rosterOf } from "./roster.ts";
import type { Session } from "./session.ts";
import { budgetOf, type Settings } from "./settings.ts";
import { inUniform, toolsFor } from "./tools.ts";

export interface DrivingRequest {
  /** Sleeps until a quota resets. */
  wait?: boolean;
  onProgress?(event: ProgressEvent): void;
  /** Stands around each call of an agent, for a quota that other machines share. */
  around?(call: () => Promise<Reply>, expected: (unit: Budget["unit"]) => number): Promise<Reply>;
}

export interface Driving {
  driver: Driver;
  drive: Driver["drive"];
}

const PING_DEADLINE_MS = 120_000;

/**
 * Sets up the agents for a run. Nothing is spent until every model has been checked.
 * An order whose role is not among `roles` goes to the first.
 * `forecast` is called before that: it says what to expect, or throws if the run would be in vain.
 */
export async function startDriving(
  session: Session,
  request: DrivingRequest,
  roles: string[],
  forecast: () => string,
): Promise<Driving> {
  const { settings } = session.context;
  const { onProgress, around = (call) => call() } = request;
  const notify = (text: string): void => onProgress?.({ type: "notice", text });
  const roster = await rosterOf(settings, roles);
  const budget = budgetOf(settings);
  const meter = new Meter(session.store, session.id);

  const getReady = async (): Promise<void> => {
    const expectation = forecast();
    await checkAgents(unique(roster.values()), settings, notify);
    const spent = budget && meter.spent(budget.unit);
    const limit = budget
      ? `The budget is ${formatAmount(budget)}${spent ? `, of which ${formatAmount({ ...budget, amount: spent })} went before` : ""}`
      : "There is no budget";
    notify(`${expectation} ${limit}.`);
  };

  const driver = new Driver({
    agentFor: ({ spec }) => roster.get(roles.includes(spec.role) ? spec.role : (roles[0] ?? "")) as Agent,
    attempt: (order, agent) =>
      around(
        () => attempt(session, order, agent),
        (unit) => meter.expected(unit, order.spec.key.kind),
      ),
    meter,
    budget,
    jobs: settings.jobs,
    waits: request.wait ?? false,
    onProgress,
  });
  // Only once an order needs an agent: a finished run reopens without one.
  let ready: Promise<void> | undefined;
  const drive = async (order: Order): Promise<boolean> => {
    ready ??= getReady();
    await ready;
    return driver.drive(order);
  };
  return { driver, drive };
}

export async function checkAgents(
  agents: Agent[],
  settings: Settings,
  notify: (text: string) => void,
): Promise<void> {
  for (const agent of agents) {
    if (
      budgetOf(settings)?.unit === "dollars" &&
      !agent.reportsDollars &&
      !settings.dollarsPerMillionTokens
    ) {
      throw badInput(
        `${agent.name} does not report what it costs. Give the budget in tokens, or set dollarsPerMillionTokens in your settings.`,
      );
    }
    const checked = await agent.check();
    if ("problem" in checked) throw cannotRun(`Nothing was spent. ${withoutKeys(checked.problem)}`);
    if (checked.note) notify(checked.note);
  }
  // A bad first model fails its first order for free. A later role's would fail only after the reading was paid for.
  for (const agent of agents.slice(1).filter(({ usesFiles }) => !usesFiles)) {
    const reply = await inEmptyFolder((folder) =>
      agent.work({ prompt: ping, tools: [], folder, deadlineMs: PING_DEADLINE_MS, isDone: () => false }),
    );
    if ("setback" in reply && reply.setback.cause === "setup")
      throw cannotRun(
        `Nothing was spent. ${agent.name} can't be used: ${withoutKeys(reply.setback.message)}`,
      );
  }
}

async function attempt(session: Session, order: Order, agent: Agent): Promise<Reply> {
  const { settings } = session.context;
  const desk = await session.layDesk(order);
  rmSync(desk.answerFile, { force: true });
  let hasSubmitted = false;
  const submit = (text: string): Promise<Submitted> => {
    hasSubmitted = true;
    log(text);
    return handIn(session, order, text, agent.name);
  };
  const { prompt, tools } = agent.cachesAcrossOrders
    ? inUniform(session, order, desk, submit)
    : {
        prompt: agent.usesFiles ? desk.readPrompt() : promptWithTools(order),
        tools: toolsFor(session, order, desk, submit),
      };
  const log = logAttempt(session, order.id, prompt);
  const job = {
    prompt,
    tools,
    deadlineMs: 1000 * settings.orderTimeoutSeconds,
    isDone: () => order.result() !== undefined,
  };
  // An agent with its own shell may be confined to its starting folder, so it gets the one that holds its files.
  const reply = await (agent.usesFiles
    ? agent.work({ ...job, folder: desk.home })
    : inEmptyFolder((folder) => agent.work({ ...job, folder })));
  const usage = reply.usage && priced(reply.usage, settings);
  const written = readInside(desk.home, desk.answerFile, ANSWER_LIMIT);
  if ("text" in reply && !hasSubmitted) await submit(written ? decodeText(written) : reply.text);
  if (order.accepted()) await session.clearDesk(order);
  if ("text" in reply) return { ...reply, usage };
  log(`(${reply.setback.cause}) ${reply.setback.message}`);
  return { setback: { ...reply.setback, message: withoutKeys(reply.setback.message) }, usage };
}

function priced(usage: Usage, { dollarsPerMillionTokens: price }: Settings): Usage {
  if (usage.dollars !== undefined || !price) return usage;
  const millionths =
    usage.input_tokens * price.input +
    usage.output_tokens * price.output +
    usage.cached_tokens * price.cached;
  return { ...usage, dollars: millionths / 1e6 };
}

async function inEmptyFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "proofbook-agent-"));
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}
