import { z } from "zod";
import { parseJson } from "../../records/json.ts";
import type { Usage } from "../../records/spending.ts";
import { causeOfStatus, type Setback } from "../agent.ts";
import { RESULT_LIMIT } from "../tool-server.ts";
import type { CliAdapter, CliOutput } from "./adapter.ts";
import { eventsOf, setbackOf, totalUsage, unexplained } from "./output.ts";

const Status = z.object({
  loggedIn: z.boolean(),
  apiProvider: z.string().optional(),
  apiKeySource: z.string().nullish(),
});
const Tokens = z
  .object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    cache_creation_input_tokens: z.number().nullish(),
    cache_read_input_tokens: z.number().nullish(),
  })
  .transform(
    (tokens): Usage => ({
      input_tokens: tokens.input_tokens + (tokens.cache_creation_input_tokens ?? 0),
      output_tokens: tokens.output_tokens,
      cached_tokens: tokens.cache_read_input_tokens ?? 0,
    }),
  );
const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  api_error_status: z.number().nullish(),
  api_error: z.string().nullish(),
  usage: Tokens.optional(),
  total_cost_usd: z.number().optional(),
});
const Message = z.object({
  type: z.literal("assistant"),
  error: z.string().nullish(),
  message: z.object({ id: z.string(), usage: Tokens }),
});
const Limit = z.object({
  type: z.literal("rate_limit_event"),
  rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
});

const CAUSES: Record<string, Setback["cause"]> = {
  authentication_failed: "setup",
  model_not_found: "setup",
  billing_error: "quota",
  rate_limit: "rate-limit",
};
// The user's own settings can hold their login: a key helper, a gateway or a cloud provider.
const USER_SETTINGS_ONLY = "--setting-sources=user";

export const adapter: CliAdapter = {
  reportsDollars: true,

  async account(ask) {
    const { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_BASE_URL: gateway } = process.env;
    // Without its token, a gateway would be sent the subscription's.
    if (token && gateway)
      return { note: "Claude Code will bill ANTHROPIC_AUTH_TOKEN, at ANTHROPIC_BASE_URL." };
    const env = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_AUTH_TOKEN: undefined };
    const status = parseJson((await ask([USER_SETTINGS_ONLY, "auth", "status"], env)).stdout, Status);
    const variable = token ? "ANTHROPIC_AUTH_TOKEN" : key && "ANTHROPIC_API_KEY";
    if (!status?.loggedIn) {
      if (variable) return { note: `Claude Code will bill the key in ${variable}.` };
      return status ? { problem: "Claude Code is not logged in. Run `claude auth login`." } : {};
    }
    if (status.apiKeySource)
      return { env, note: `Claude Code will bill the API key from ${status.apiKeySource}.` };
    if (status.apiProvider && status.apiProvider !== "firstParty")
      return { env, note: `Claude Code will bill your ${status.apiProvider} account.` };
    return { env, note: variable ? `Claude Code will use your login, not ${variable}.` : undefined };
  },

  invocation: ({ model, server: { name, command, args }, deadlineMs }) => ({
    args: [
      "--print",
      "--output-format=stream-json",
      "--verbose",
      "--no-session-persistence",
      USER_SETTINGS_ONLY,
      `--settings=${JSON.stringify({ disableAllHooks: true })}`,
      "--disable-slash-commands",
      "--no-chrome",
      "--strict-mcp-config",
      `--mcp-config=${JSON.stringify({ mcpServers: { [name]: { command, args, alwaysLoad: true } } })}`,
      "--tools=",
      "--permission-mode=dontAsk",
      `--allowedTools=mcp__${name}`,
      ...(model ? [`--model=${model}`] : []),
    ],
    env: {
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_RETRY_WATCHDOG: undefined,
      // Otherwise an @path in the repository's text attaches that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      MCP_TOOL_TIMEOUT: String(deadlineMs),
      CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: String(deadlineMs),
      MAX_MCP_OUTPUT_TOKENS: String(RESULT_LIMIT),
    },
  }),

  read(output) {
    const result = eventsOf(Result, output).at(-1);
    const messages = eventsOf(Message, output);
    // A message is printed once for each of its parts.
    const usageById = new Map(messages.map(({ message }) => [message.id, message.usage]));
    const usage = result?.usage
      ? { ...result.usage, dollars: result.total_cost_usd }
      : totalUsage([...usageById.values()]);
    if (!result) return { setback: unexplained(output, /^error: unknown option/m), usage };
    const errorKind = messages.at(-1)?.error;
    if (result.is_error || result.subtype !== "success" || errorKind)
      return { setback: explain(result, errorKind ?? "", output), usage };
    const { structured_output: structured, result: text = "" } = result;
    return { text: structured == null ? text : JSON.stringify(structured), usage };
  },
};

function explain(result: z.infer<typeof Result>, errorKind: string, output: CliOutput): Setback {
  const message = result.result || result.errors?.join("; ") || result.subtype;
  const byStatus = causeOfStatus(result.api_error_status ?? 0, message);
  const cause = byStatus === "error" ? (CAUSES[errorKind] ?? "error") : byStatus;
  const limit = eventsOf(Limit, output).at(-1)?.rate_limit_info;
  const resetsAt = limit?.status === "rejected" ? limit.resetsAt : undefined;
  const isUsedUp = result.api_error === "usage_limit_reached" || (cause === "rate-limit" && resetsAt);
  return setbackOf(isUsedUp ? "quota" : cause, message, resetsAt && resetsAt * 1000 - Date.now());
}
