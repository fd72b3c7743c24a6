import type { Agent, Reply, Setback } from "../agents/agent.ts";
import { type Place, Throttle } from "../agents/throttle.ts";
import { cached } from "../records/collections.ts";
import { type Budget, formatAmount, tokensOf } from "../records/spending.ts";
import type { ProgressEvent } from "./engine.ts";
import type { Meter } from "./meter.ts";
import { MAX_TRIES, type Order } from "./order.ts";

interface DriverOptions {
  agentFor(order: Order): Agent;
  /** One attempt, with the order's prompt and tools. It submits whatever answer it gets. */
  attempt(order: Order, agent: Agent): Promise<Reply>;
  meter: Meter;
  budget?: Budget;
  jobs: number;
  /** Sleeps through an exhausted quota instead of pausing. */
  waits: boolean;
  onProgress?(event: ProgressEvent): void;
  /** The first wait after a setback; each further one is twice as long. */
  backoffMs?: number;
}

const MOST_RATE_LIMITS = 5;
const LONGEST_SHORT_WAIT_MS = 120_000;
const QUOTA_POLL_MS = 15 * 60_000;

// Several projects audited at once share one quota.
const throttles = new Map<string, Throttle>();
let arrivals = 0;

/** Takes orders to agents, within a budget. A setback is retried or pauses the run, and is never an answer. */
export class Driver {
  /** Why the run stopped with orders open. */
  paused?: Setback & { agent: string };
  private readonly running = new Map<Order, Promise<unknown>>();
  private readonly queued = new Map<Order, Place>();
  private readonly failures = new Map<Order, { count: number; successesBefore: number }>();
  private successes = 0;
  private rateLimits = 0;

  constructor(private readonly options: DriverOptions) {}

  readonly drive = async (order: Order): Promise<boolean> => {
    const agent = this.options.agentFor(order);
    const throttle = cached(
      throttles,
      `${agent.name} ${this.options.jobs}`,
      () => new Throttle(this.options.jobs),
    );
    // One that has waited for room keeps its place, or a budget would not go to the riskiest first.
    const place = cached(this.queued, order, () => ({
      priority: Number(order.isWriting),
      arrival: arrivals++,
    }));
    const mustWait = await throttle.run(place, async () => {
      if (this.paused) return false;
      if (this.fits(order)) await this.call(order, agent, throttle);
      else if (this.running.size > 0) return true;
      else order.giveUp(this.shortfall());
      return false;
    });
    if (!mustWait) this.queued.delete(order);
    // A running call may end cheaper than expected, or lead to orders that come first.
    else if (this.running.size > 0) await Promise.race(this.running.values());
    return !this.paused || order.result() !== undefined;
  };

  /** Reading must leave room to prove what is found. */
  private fits(order: Order): boolean {
    const { budget, meter } = this.options;
    if (!budget) return true;
    const { unit, amount } = budget;
    const waitingWrites = [...this.queued.keys()].filter(
      (other) => other.isWriting && !this.running.has(other),
    ).length;
    const runningReads = [...this.running.keys()].filter((other) => !other.isWriting).length;
    const isFirst = meter.spent("orders") === 0;
    const toFollow =
      order.isWriting || isFirst ? 0 : unit === "minutes" ? 1 : 1 + waitingWrites + runningReads;
    return (
      meter.spent(unit) + meter.expected(unit, order.spec.key.kind) + toFollow * meter.expected(unit) <=
      amount
    );
  }

  private shortfall(): string {
    const { meter } = this.options;
    const budget = this.options.budget as Budget;
    const each =
      budget.unit === "orders"
        ? ""
        : `, at about ${formatAmount({ ...budget, amount: meter.expected(budget.unit) })} an order`;
    return `the budget of ${formatAmount(budget)} does not reach${each}. Raise it with --budget.`;
  }

  private async call(order: Order, agent: Agent, throttle: Throttle): Promise<void> {
    const { meter, onProgress, attempt } = this.options;
    const { title, key } = order.spec;
    onProgress?.({ type: "started", id: order.id, title });
    const end = meter.begin({ id: order.id, kind: key.kind }, agent.name);
    const calling = attempt(order, agent).finally(() => this.running.delete(order));
    this.running.set(
      order,
      calling.catch(() => {}),
    );
    const reply = await calling;
    const setback = "setback" in reply && !order.accepted() ? reply.setback : undefined;
    const used = reply.usage !== undefined && tokensOf(reply.usage) > 0;
    end({
      usage: used ? (reply.usage ?? null) : null,
      reached_model: used || !setback || setback.cause === "timeout",
    });
    if (!setback) {
      this.successes++;
      this.rateLimits = 0;
      throttle.succeeded();
    }
    const outcome = setback
      ? this.recover(order, agent, setback, throttle)
      : order.accepted()
        ? "Answered"
        : "Refused the answer";
    onProgress?.({ type: "finished", id: order.id, summary: `${outcome}: ${title}` });
  }

  /** Decides what follows a setback, and says so. */
  private recover(order: Order, agent: Agent, setback: Setback, throttle: Throttle): string {
    const { waits, backoffMs = 1000 } = this.options;
    const { cause, retryAfterMs } = setback;
    const pause = (): string => {
      this.paused ??= { ...setback, agent: agent.name };
      return "Paused";
    };
    if (cause === "setup") return pause();
    if (cause === "rate-limit" || cause === "quota") {
      const isLong =
        cause === "quota" ||
        (retryAfterMs ?? 0) > LONGEST_SHORT_WAIT_MS ||
        this.rateLimits >= MOST_RATE_LIMITS;
      if (isLong && !waits) return pause();
      const backoff = Math.min(backoffMs * 2 ** this.rateLimits, QUOTA_POLL_MS);
      const waitMs = Math.max(retryAfterMs ?? (cause === "quota" ? QUOTA_POLL_MS : 0), backoff);
      if (throttle.slowDown(waitMs)) this.rateLimits++;
      return `${cause === "quota" ? "Out of quota" : "Rate limited"}; trying again at ${new Date(Date.now() + waitMs).toLocaleTimeString()}`;
    }
    const failed = cached(this.failures, order, () => ({ count: 0, successesBefore: this.successes }));
    if (++failed.count < MAX_TRIES) {
      if (cause === "error") throttle.slowDown(backoffMs * failed.count);
      return `${cause === "timeout" ? "Timed out" : "Failed"}, and will be tried again`;
    }
    // If other orders succeed meanwhile, the fault is this one's and the run goes on.
    if (this.successes === failed.successesBefore) return pause();
    order.giveUp(`${agent.name} failed ${MAX_TRIES} times. ${setback.message}`);
    return "Gave up";
  }
}
