import { type ModelMessage, streamText, type ToolSet, type TypedToolCall } from "ai";
import type { Usage } from "../../records/spending.ts";
import type { Tool } from "../agent.ts";
import { markedForCache } from "./cache.ts";
import type { Route } from "./route.ts";
import { type Failure, failureOf } from "./setback.ts";

// The library announces its warnings on stdout, which belongs to --json.
globalThis.AI_SDK_LOG_WARNINGS = false;

export type ToolCall = TypedToolCall<ToolSet>;

/** What the model said in answer to one request. */
export type Turn = ({ text: string; calls: ToolCall[]; messages: ModelMessage[] } | Failure) & {
  usage?: Usage;
};

/** Runs no tool, so that it is safe to repeat. It streams, because Node gives up on five minutes of silence. */
export async function takeTurn(
  route: Route,
  messages: ModelMessage[],
  tools: Tool[],
  abortSignal: AbortSignal,
): Promise<Turn> {
  // OpenAI's strict mode has no optional fields.
  const strict = route.provider === "openai" ? false : undefined;
  const errors: unknown[] = [];
  const stream = streamText({
    model: route.model,
    messages: route.provider === "anthropic" ? markedForCache(messages) : messages,
    tools: Object.fromEntries(
      tools.map(({ name, description, input }) => [name, { description, inputSchema: input, strict }]),
    ) as ToolSet,
    // OpenAI would otherwise keep the conversation, and with it the project's code.
    providerOptions: { openai: { store: false } },
    maxRetries: 0,
    abortSignal,
    onError: ({ error }) => void errors.push(error),
  });
  const [step] = await stream.steps.then(undefined, (error) => {
    errors.push(error);
    return [];
  });
  if (!step) return failureOf(errors[0], route.keyVariable);

  const { inputTokens = 0, outputTokens = 0, inputTokenDetails } = step.usage;
  const cached = inputTokenDetails.cacheReadTokens ?? 0;
  const usage = { input_tokens: inputTokens - cached, output_tokens: outputTokens, cached_tokens: cached };
  if (errors.length) return { ...failureOf(errors[0], route.keyVariable), usage };

  const { finishReason, rawFinishReason, text, toolCalls: calls } = step;
  const brokeOff = finishReason === "error" || (finishReason === "other" && !rawFinishReason);
  // A call that ran into the output limit fails its check, and the model can make a shorter one.
  const wasCut = finishReason === "content-filter" || (finishReason === "length" && calls.length === 0);
  if (brokeOff || wasCut) {
    const message = `The model's reply was cut short (${rawFinishReason ?? "the stream ended early"}).`;
    return { setback: { cause: "error", message }, mayPass: brokeOff, usage };
  }
  return { text, calls, messages: step.response.messages.filter(({ role }) => role === "assistant"), usage };
}
