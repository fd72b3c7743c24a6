import { z } from "zod";
import { parseJson } from "../../records/json.ts";
import { causeOfStatus, type Setback } from "../agent.ts";
import { RESULT_LIMIT } from "../tool-server.ts";
import type { Account, CliAdapter } from "./adapter.ts";
import { eventsOf, setbackOf, totalUsage, unexplained } from "./output.ts";
import { waitNamedIn } from "./reset-time.ts";

const Servers = z.array(z.object({ name: z.string() }));
const Catalog = z.looseObject({ models: z.array(z.looseObject({})) });
const Message = z.object({
  type: z.literal("item.completed"),
  item: z.object({ type: z.literal("agent_message"), text: z.string() }),
});
const Completed = z.object({
  type: z.literal("turn.completed"),
  usage: z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() }),
});
const Failed = z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) });
const Retry = z.object({ type: z.literal("error"), message: z.string() });

const CATALOG_FILE = "models.json";
const FEATURES_OFF = [
  "shell_tool",
  "shell_snapshot",
  "view_image",
  "image_generation",
  "browser_use",
  "computer_use",
  "multi_agent",
  "goals",
  "sleep_tool",
  "memories",
  "apps",
  "plugins",
  "tool_suggest",
  "hooks",
  "skill_mcp_dependency_install",
  "unbounded_connection_retries",
];

const overrides = (settings: Record<string, unknown>): string[] =>
  // These values read the same in JSON and in TOML.
  Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);

// Unlike --disable, this form survives a version that lacks one of the features.
const CONFINED = overrides({
  ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
  // With no markers, no folder above is taken for the project.
  project_root_markers: [],
  project_doc_max_bytes: 0,
  "skills.include_instructions": false,
  "agents.enabled": false,
  "tools.experimental_request_user_input.enabled": false,
  web_search: "disabled",
  notify: [],
});

export const adapter: CliAdapter = {
  async account(ask) {
    const login = await ask(["login", "status"]);
    const payer = payerOf(login.stdout + login.stderr);
    const listed = await ask(["mcp", "list", "--json", ...CONFINED], payer.env);
    const servers = parseJson(listed.stdout, Servers);
    const shown = await ask(["debug", "models", ...CONFINED], payer.env);
    const catalog = parseJson(shown.stdout, Catalog);
    if (!servers || !catalog) {
      const { message } = setbackOf("setup", (servers ? shown : listed).stderr);
      return {
        problem: `Codex did not list its servers and models. Check its config.toml, or update it. ${message}`,
      };
    }
    // The user's settings can hold their login and provider, so they stay, and only their servers go.
    const serversOff = servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`);
    // No setting removes the patch tool: only a model's entry in the catalog does.
    const models = catalog.models.map((entry) => ({ ...entry, apply_patch_tool_type: null }));
    return {
      ...payer,
      // Overrides count only after the command's name, and this one must come before our own server's.
      args: ["exec", "-c", `mcp_servers={${serversOff.join(",")}}`],
      files: { [CATALOG_FILE]: JSON.stringify({ ...catalog, models }) },
    };
  },

  invocation: ({ model, folder, server: { name, command, args }, deadlineMs }) => ({
    args: [
      "--json",
      "--ephemeral",
      "--ignore-rules",
      "--skip-git-repo-check",
      "--sandbox=read-only",
      ...(model ? [`--model=${model}`] : []),
      ...CONFINED,
      ...overrides({
        approval_policy: "never",
        model_catalog_json: `${folder}/${CATALOG_FILE}`,
        tool_output_token_limit: RESULT_LIMIT / 4,
        [`mcp_servers.${name}.command`]: command,
        [`mcp_servers.${name}.args`]: args,
        [`mcp_servers.${name}.enabled`]: true,
        [`mcp_servers.${name}.required`]: true,
        [`mcp_servers.${name}.default_tools_approval_mode`]: "approve",
        [`mcp_servers.${name}.omit_tools_from`]: ["deferred", "code_mode"],
        [`mcp_servers.${name}.tool_timeout_sec`]: Math.ceil(deadlineMs / 1000),
      }),
    ],
  }),

  retryIn(line) {
    const failure = parseJson(line, Retry)?.message.match(/^Reconnecting[^(]*\((.*)\)$/s)?.[1];
    // After a failed WebSocket it still has HTTP to try.
    return failure && !/url: wss?:/.test(failure) ? explain(failure) : undefined;
  },

  read(output) {
    const usage = totalUsage(
      eventsOf(Completed, output).map(({ usage: { input_tokens, cached_input_tokens, output_tokens } }) => ({
        input_tokens: input_tokens - cached_input_tokens,
        output_tokens,
        cached_tokens: cached_input_tokens,
      })),
    );
    const failure = eventsOf(Failed, output).at(-1)?.error.message;
    if (failure !== undefined) return { setback: explain(failure), usage };
    if (!usage) return { setback: unexplained(output, /^error: unexpected argument|^Error loading config/m) };
    return { text: eventsOf(Message, output).at(-1)?.item.text ?? "", usage };
  },
};

/** "Not logged in" settles nothing, because another provider needs no login. */
function payerOf(status: string): Exclude<Account, { problem: string }> {
  const hasKey = Boolean(process.env.CODEX_API_KEY);
  if (/^Logged in using ChatGPT/m.test(status))
    return {
      env: { CODEX_API_KEY: undefined },
      note: hasKey ? "Codex will use your login, not CODEX_API_KEY." : undefined,
    };
  if (hasKey) return { note: "Codex will bill the key in CODEX_API_KEY." };
  return /^Logged in using an API key/m.test(status)
    ? { note: "Codex will bill the API key that it is logged in with." }
    : {};
}

const explain = (message: string): Setback => setbackOf(causeOf(message), message, waitNamedIn(message));

/** Codex reports a failure only in words. */
function causeOf(message: string): Setback["cause"] {
  const status = Number(message.match(/\bstatus"?:? ?(\d{3})\b/)?.[1] ?? 0);
  if (/out of credits|spend cap/i.test(message)) return "quota";
  const needsUser =
    /model_not_found|model is not supported|Missing environment variable|(log|sign) in again|upgrade to Plus/i;
  const cause = causeOfStatus(status, message);
  if (cause !== "error") return cause;
  if (needsUser.test(message)) return "setup";
  return /rate limit|at capacity/i.test(message) ? "rate-limit" : "error";
}
