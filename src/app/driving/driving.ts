import type { Agent, Reply } from "../../agents/agent.ts";
import { Driver } from "../../engine/driver.ts";
import type { ProgressEvent } from "../../engine/engine.ts";
import { Meter } from "../../engine/meter.ts";
import type { Order } from "../../engine/order.ts";
import { unique } from "../../records/collections.ts";
import { badInput, cannotRun } from "../../records/failure.ts";
import { type Budget, formatAmount } from "../../records/spending.ts";
import { withoutKeys } from "../logs.ts";
import type { Session } from "../session.ts";
import { budgetOf, type Settings } from "../settings.ts";
import { attempt, inEmptyFolder } from "./attempt.ts";
import ping from "./ping.md?raw";
import { rosterOf } from "./roster.ts";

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
