import { z } from "zod";
import { parseJson } from "../../records/json.ts";
import { causeOfStatus, type Setback } from "../agent.ts";
import { RESULT_LIMIT } from "../tool-server.ts";
import type { CliAdapter, CliOutput } from "./adapter.ts";
import { eventsOf, setbackOf, totalUsage, unexplained } from "./output.ts";
import { waitNamedIn } from "./reset-time.ts";

const Message = z.object({ type: z.literal("assistant.message"), data: z.object({ content: z.string() }) });
const Result = z.object({ type: z.literal("result"), exitCode: z.number() });
const Failure = z.object({
  type: z.literal("session.error"),
  data: z.object({
    errorType: z.string(),
    errorCode: z.string().nullish(),
    message: z.string(),
    statusCode: z.number().nullish(),
  }),
});
type FailureData = z.infer<typeof Failure>["data"];
const Retry = z.object({
  type: z.literal("model.call_failure"),
  data: z.object({ statusCode: z.number(), errorMessage: z.string().default("") }),
});
const Tokens = z.object({ inputTokens: z.number(), outputTokens: z.number(), cacheReadTokens: z.number() });
const Metrics = z.object({ modelMetrics: z.record(z.string(), z.object({ usage: Tokens })) });

const USAGE_FILE = "usage.json";
const CAUSES: Record<string, Setback["cause"]> = {
  authentication: "setup",
  authorization: "setup",
  quota: "quota",
  rate_limit: "rate-limit",
};
const NEEDS_USER =
  /^Error: (No authentication|Authentication|Model .* is not available)|^error: unexpected argument|requires an explicit model/im;

export const adapter: CliAdapter = {
  // It has no command that tells whether it is logged in, and no key counts until the user names a provider.
  async account() {
    if (process.env.COPILOT_PROVIDER_BASE_URL)
      return {
        note: "Copilot will bill your key at the provider in COPILOT_PROVIDER_BASE_URL, not your subscription.",
      };
    const token = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"].find((name) => process.env[name]);
    return token
      ? { note: `Copilot will bill the account of ${token}. Unset it to use a stored login.` }
      : {};
  },

  invocation: ({ model, folder, server: { name, command, args }, toolNames, deadlineMs }) => ({
    args: [
      "--output-format=json",
      `--usage-output-file=${folder}/${USAGE_FILE}`,
      "--no-ask-user",
      "--no-auto-update",
      "--no-custom-instructions",
      "--no-remote-export",
      "--disable-builtin-mcps",
      `--additional-mcp-config=${JSON.stringify({ mcpServers: { [name]: { command, args, tools: ["*"], timeout: deadlineMs } } })}`,
      // An empty list would mean every tool.
      `--available-tools=${toolNames.map((tool) => `${name}-${tool}`).join(",") || name}`,
      `--allow-tool=${name}`,
      "--deny-tool=write",
      "--deny-tool=shell",
      ...(model ? [`--model=${model}`] : []),
    ],
    env: {
      // Each of these would load a repository's hooks, servers or extensions.
      COPILOT_ALLOW_ALL: undefined,
      GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: "false",
      GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP: "false",
      GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS: "false",
      COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES: String(RESULT_LIMIT),
    },
    // It loads the hooks and servers of a trusted repository above, unless the folder is a repository itself.
    files: { ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": "" },
  }),

  retryIn(line) {
    const failure = parseJson(line, Retry)?.data;
    return (
      failure &&
      explain({
        errorType: "",
        statusCode: failure.statusCode,
        message: `${failure.statusCode} ${failure.errorMessage}`,
      })
    );
  },

  read(output, readFile) {
    const usage = totalUsage(
      Object.values(parseJson(readFile(USAGE_FILE), Metrics)?.modelMetrics ?? {}).map(
        ({ usage: tokens }) => ({
          input_tokens: tokens.inputTokens - tokens.cacheReadTokens,
          output_tokens: tokens.outputTokens,
          cached_tokens: tokens.cacheReadTokens,
        }),
      ),
    );
    const failure = fatalFailure(output);
    if (failure) return { setback: explain(failure), usage };
    if (eventsOf(Result, output).at(-1)?.exitCode !== 0)
      return { setback: unexplained(output, NEEDS_USER), usage };
    return { text: eventsOf(Message, output).at(-1)?.data.content ?? "", usage };
  },
};

/** It goes on after a failed hook of the user's, and after a failed call that a later message made good. */
function fatalFailure(output: CliOutput): FailureData | undefined {
  const events = eventsOf(z.union([Failure, Message]), output);
  const answeredAt = events.findLastIndex(({ type }) => type === "assistant.message");
  return events
    .flatMap((event, at) => (event.type === "session.error" ? [{ ...event.data, at }] : []))
    .findLast(({ errorType, at }) => errorType !== "hook" && (errorType !== "model_call" || at > answeredAt));
}

function explain({ errorType, errorCode, message, statusCode }: FailureData): Setback {
  if (errorCode === "billing_not_configured") return setbackOf("setup", message);
  const byStatus = causeOfStatus(statusCode ?? 0, `${errorCode} ${message}`);
  const isUsedUp = byStatus === "quota" || /weekly/.test(`${errorCode} ${message}`);
  return setbackOf(isUsedUp ? "quota" : (CAUSES[errorType] ?? byStatus), message, waitNamedIn(message));
}
