import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent, Reply } from "../../agents/agent.ts";
import { promptWithTools } from "../../engine/desk.ts";
import type { Order, Submitted } from "../../engine/order.ts";
import type { Usage } from "../../records/spending.ts";
import { decodeText } from "../../records/text.ts";
import { readInside } from "../../workspace/files.ts";
import { logAttempt, withoutKeys } from "../logs.ts";
import { ANSWER_LIMIT, handIn } from "../orders.ts";
import type { Session } from "../session.ts";
import type { Settings } from "../settings.ts";
import { inUniform, toolsFor } from "./tools.ts";

/** Takes one order to an agent, once, and hands in what comes back. */
export async function attempt(session: Session, order: Order, agent: Agent): Promise<Reply> {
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

export async function inEmptyFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "proofbook-agent-"));
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}
