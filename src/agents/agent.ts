import type { z } from "zod";
import type { Usage } from "../records/spending.ts";

/** Something that a model can do. Every agent gets the same ones, and none of its own. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** Never throws for a model's mistake: the text says what went wrong. */
  run(input: Input): Promise<string>;
}

/** One attempt at one order. */
export interface Job {
  prompt: string;
  tools: Tool[];
  /** An empty folder to start in, so that no repository's hooks, plugins or servers can load. */
  folder: string;
  deadlineMs: number;
  /** True once the order needs nothing more, because the answer was given through a tool. */
  isDone(): boolean;
}

/**
 * Why an attempt gave no answer. `rate-limit` passes in seconds and `quota` in hours; `setup` (a failed
 * login, an unknown model) needs the user; `timeout` and `error` may go better next time.
 */
export interface Setback {
  cause: "rate-limit" | "quota" | "setup" | "timeout" | "error";
  message: string;
  /** When to try again, in milliseconds from now, if the provider said. */
  retryAfterMs?: number;
}

/** `text` is the model's last message. An error's text is never one. */
export type Reply = ({ text: string } | { setback: Setback }) & { usage?: Usage };

/** A way of reaching one model. */
export interface Agent {
  /** Such as `claude` or `api:openai/gpt-5`. */
  name: string;
  /** It has a shell of its own and no use for our tools, so its prompt names files and commands. */
  usesFiles?: boolean;
  /** Its provider caches the start of a request, where the tools come first, so all orders declare the same. */
  cachesAcrossOrders?: boolean;
  /** Its replies say what they cost. */
  reportsDollars?: boolean;
  /** Finds out, without spending, whether it can work. `note` tells the user which account will pay. */
  check(): Promise<{ note?: string } | { problem: string }>;
  work(job: Job): Promise<Reply>;
}

/** What an HTTP status from a provider means for an order. */
export function causeOfStatus(status: number, message: string): Setback["cause"] {
  const isQuota =
    /insufficient_quota|usage limit|credit balance|quota (is )?(exceeded|exhausted)|exceeded your .*quota/i.test(
      message,
    );
  if (status === 402 || (isQuota && status < 500)) return "quota";
  if (status === 429 || status === 529 || status === 503) return "rate-limit";
  return [401, 403, 404].includes(status) ? "setup" : "error";
}
