import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Reply } from "../agents/agent.ts";
import { badInput } from "../records/failure.ts";
import { type Budget, parseBudget, tokensOf } from "../records/spending.ts";
import admit from "./lua/admit.lua?raw";
import renew from "./lua/renew.lua?raw";
import settle from "./lua/settle.lua?raw";
import type { Fleet } from "./server.ts";

/** Time is left out, because the minutes of many machines don't add up to anything. */
const Unit = z.enum(["tokens", "dollars", "orders"]);
type Amounts = Record<z.infer<typeof Unit>, number>;

const Amount = z.coerce.number();
const Stored = z.object({
  /** Absent until someone has chosen a budget, or none. */
  budget: z.string().optional(),
  rate: Amount.optional(),
  isSpent: z.coerce.boolean().default(false),
  nextTurn: Amount.default(0),
  tokens: Amount.default(0),
  dollars: Amount.default(0),
  orders: Amount.default(0),
});
export type Quota = z.infer<typeof Stored>;

export interface Limits {
  totalBudget?: string;
  /** Orders started in a minute. */
  rate?: number | "none";
}

const LONGEST_SLEEP_MS = 5000;
/** How long every worker holds back, where the provider names no time. */
const HOLD_MS: Record<string, number> = { "rate-limit": 2000, quota: 15 * 60_000 };

export const readQuota = async ({ redis, key }: Fleet): Promise<Quota> =>
  Stored.parse(await redis.hgetall(key("quota")));

function totalBudgetOf(text: string): Budget | undefined {
  const budget = parseBudget(text);
  if (text === "none" || Unit.safeParse(budget?.unit).success) return budget;
  throw badInput("--total-budget takes tokens as 500M, money as 300usd, a count as 5000orders, or none.");
}

/** Changes the limits that are given, also for audits under way. */
export async function setLimits({ redis, key, queue }: Fleet, { totalBudget, rate }: Limits): Promise<void> {
  const [quota, changes] = [key("quota"), redis.multi()];
  if (totalBudget !== undefined)
    changes
      .hdel(quota, "unit", "amount", "isSpent")
      .hset(quota, { budget: totalBudget, ...totalBudgetOf(totalBudget) });
  if (rate !== undefined) changes.hdel(quota, "rate", "nextTurn");
  if (typeof rate === "number") changes.hset(quota, { rate });
  await changes.exec();
  if (totalBudget !== undefined) await queue.resume();
}

/** Keeps workers from cloning what they could not audit. */
export async function pauseWhileSpent(fleet: Fleet): Promise<void> {
  await fleet.queue.pause();
  // The budget may have been raised just now.
  if (!(await readQuota(fleet)).isSpent) await fleet.queue.resume();
}

export interface Turn {
  expected: Amounts;
  leaseMs: number;
  /** Ends the wait for a turn. */
  signal: AbortSignal;
}

/** Makes one call of an agent within the rate and the budget that all workers share. */
export async function withinQuota(
  { key, run }: Fleet,
  { expected, leaseMs, signal }: Turn,
  call: () => Promise<Reply>,
): Promise<Reply | "spent" | "aborted"> {
  const [keys, ticket] = [[key("quota"), key("calls")], randomUUID()];
  for (;;) {
    if (signal.aborted) return "aborted";
    const answer = await run(admit, keys, [ticket, leaseMs, JSON.stringify(expected)]);
    if (answer === "spent") return answer;
    if (answer === "admitted") break;
    await sleep(Math.min(Number(answer), LONGEST_SLEEP_MS), undefined, { signal }).catch(() => {});
  }
  const heartbeat = setInterval(
    () => run(renew, [key("calls")], [ticket, leaseMs]).catch(() => {}),
    leaseMs / 3,
  );
  const reply = await call().finally(() => clearInterval(heartbeat));
  const taken = amountsOf(reply, expected);
  const corrections = Object.fromEntries(Unit.options.map((unit) => [unit, taken[unit] - expected[unit]]));
  await run(settle, keys, [ticket, JSON.stringify(corrections), holdAfter(reply)]);
  return reply;
}

/** As in a single audit: a call that was turned away is free, and one that did not report took what was expected. */
function amountsOf(reply: Reply, expected: Amounts): Amounts {
  const { usage } = reply;
  if (usage && tokensOf(usage) > 0)
    return { orders: 1, tokens: tokensOf(usage), dollars: usage.dollars ?? expected.dollars };
  return "setback" in reply && reply.setback.cause !== "timeout"
    ? { orders: 0, tokens: 0, dollars: 0 }
    : expected;
}

function holdAfter(reply: Reply): number {
  if ("text" in reply) return 0;
  const usual = HOLD_MS[reply.setback.cause];
  return usual === undefined ? 0 : Math.ceil(reply.setback.retryAfterMs ?? usual);
}
