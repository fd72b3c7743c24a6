import type { z } from "zod";
import { parseJsonLines } from "../../records/json.ts";
import { NO_USAGE, type Usage } from "../../records/spending.ts";
import { clip, oneLine } from "../../records/text.ts";
import type { Setback } from "../agent.ts";
import type { CliOutput } from "./adapter.ts";

export const eventsOf = <T>(schema: z.ZodType<T>, { stdout }: CliOutput): T[] =>
  parseJsonLines(stdout, schema);

export function totalUsage(parts: Usage[]): Usage | undefined {
  if (parts.length === 0) return undefined;
  const add = (sum: Usage, part: Usage): Usage => ({
    input_tokens: sum.input_tokens + part.input_tokens,
    output_tokens: sum.output_tokens + part.output_tokens,
    cached_tokens: sum.cached_tokens + part.cached_tokens,
  });
  return parts.reduce(add, NO_USAGE);
}

export function setbackOf(cause: Setback["cause"], text: string, retryAfterMs?: number): Setback {
  const message = clip(oneLine(text), 600);
  const canWait = retryAfterMs !== undefined && (cause === "quota" || cause === "rate-limit");
  return canWait
    ? { cause, message, retryAfterMs: Math.max(0, Math.ceil(retryAfterMs)) }
    : { cause, message };
}

/** For a CLI that ended with no report. `needsUser` matches its own words for a problem at start-up. */
export const unexplained = ({ stderr, exitCode }: CliOutput, needsUser: RegExp): Setback =>
  setbackOf(
    needsUser.test(stderr) ? "setup" : "error",
    `It exited with ${exitCode ?? "a signal"} and no answer. ${stderr}`,
  );
