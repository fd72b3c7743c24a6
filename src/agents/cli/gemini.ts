import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { stringify } from "smol-toml";
import { z } from "zod";
import { decodeText } from "../../records/text.ts";
import { causeOfStatus, type Setback } from "../agent.ts";
import { RESULT_LIMIT } from "../tool-server.ts";
import type { CliAdapter, CliOutput } from "./adapter.ts";
import { eventsOf, setbackOf, unexplained } from "./output.ts";
import { waitNamedIn } from "./reset-time.ts";

const Step = z.union([
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_result") }),
]);
const Problem = z.object({ type: z.literal("error"), message: z.string() });
const Result = z.object({
  type: z.literal("result"),
  status: z.string(),
  error: z.object({ message: z.string() }).optional(),
  stats: z.object({ total_tokens: z.number(), input_tokens: z.number(), cached: z.number() }).optional(),
});

const POLICY_FILE = "policy.toml";
const CAUSES: Record<string, Setback["cause"]> = {
  TerminalQuotaError: "quota",
  RetryableQuotaError: "rate-limit",
  ModelNotFoundError: "setup",
};
/** Its exit codes for a failed login, bad settings and an untrusted folder. */
const SETUP_CODES = [41, 52, 55];

function readFromHome(path: string): string | undefined {
  const file = join(process.env.GEMINI_CLI_HOME || process.env.HOME || homedir(), path);
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? decodeText(readFileSync(file)) : undefined;
}

export const adapter: CliAdapter = {
  // It has no command that tells whether it is logged in. A login chosen in its settings wins over any key.
  async account() {
    // The empty .env in the job's folder hides the user's own too, where their key or project may be.
    const env = { ...parseEnv(readFromHome(".gemini/.env") ?? readFromHome(".env") ?? ""), ...process.env };
    const login = readFromHome(".gemini/settings.json")?.match(
      /^(?!\s*\/\/).*"selectedType"\s*:\s*"([^"]*)"/m,
    )?.[1];
    const key = ["GEMINI_API_KEY", "GOOGLE_API_KEY"].find((name) => env[name]);
    if (login === "oauth-personal" || (!login && env.GOOGLE_GENAI_USE_GCA === "true"))
      return { env, note: key && `Gemini CLI will use your login, not ${key}.` };
    if (key) return { env, note: `Gemini CLI will bill the key in ${key}.` };
    return { env, note: login && `Gemini CLI will bill your ${login} account.` };
  },

  invocation: ({ model, folder, server: { name, command, args }, deadlineMs }) => ({
    args: [
      "--output-format=stream-json",
      "--approval-mode=default",
      "--extensions=none",
      `--allowed-mcp-server-names=${name}`,
      `--policy=${join(folder, POLICY_FILE)}`,
      ...(model ? [`--model=${model}`] : []),
    ],
    env: {
      // Only a trusted folder's settings can name our server, and this folder holds nothing but our files.
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
      // Our server's socket can't be reached from its container.
      GEMINI_SANDBOX: "false",
      NO_BROWSER: "true",
      // After each error it leaves the whole conversation there.
      TMPDIR: folder,
    },
    files: {
      // It loads the nearest such file, in any folder above.
      ".gemini/.env": "",
      ".gemini/settings.json": JSON.stringify({
        mcpServers: { [name]: { command, args, timeout: deadlineMs } },
        general: { maxAttempts: 1 },
        tools: { truncateToolOutputThreshold: RESULT_LIMIT },
        context: { memoryBoundaryMarkers: [], includeDirectoryTree: false },
        hooksConfig: { enabled: false },
        skills: { enabled: false },
        experimental: { enableAgents: false },
      }),
      [POLICY_FILE]: stringify({
        rule: [
          { toolName: "*", mcpName: name, decision: "allow", priority: 999 },
          { toolName: "*", decision: "deny", priority: 998 },
        ],
      }),
    },
  }),

  read(output) {
    const result = eventsOf(Result, output).at(-1);
    if (!result) {
      const setback = unexplained(output, /^Unknown argument/m);
      return {
        setback: SETUP_CODES.includes(output.exitCode ?? 0) ? { ...setback, cause: "setup" } : setback,
      };
    }
    const { stats, error } = result;
    // Its own count of output leaves out the model's thoughts.
    const usage = stats && {
      input_tokens: stats.input_tokens - stats.cached,
      output_tokens: stats.total_tokens - stats.input_tokens,
      cached_tokens: stats.cached,
    };
    if (result.status !== "success") {
      const message = error?.message ?? eventsOf(Problem, output).at(-1)?.message ?? result.status;
      return { setback: setbackOf(causeOf(message, output), message, waitNamedIn(message)), usage };
    }
    // A message comes in pieces, and the last one starts after the last tool call.
    const text = eventsOf(Step, output).reduce(
      (said, step) => (step.type === "message" ? said + step.content : ""),
      "",
    );
    return { text, usage };
  },
};

function causeOf(message: string, { stderr, exitCode }: CliOutput): Setback["cause"] {
  // Only its log keeps the error's class, which alone tells a minute's quota from a day's.
  const byClass = CAUSES[[...stderr.matchAll(/^Error when talking to .*? (\w+Error): /gm)].at(-1)?.[1] ?? ""];
  if (byClass) return byClass;
  // Google answers a bad key with status 400.
  if (SETUP_CODES.includes(exitCode ?? 0) || /API_KEY_INVALID|API key not valid/.test(message))
    return "setup";
  // It exits with the HTTP status, of which only the low byte survives.
  return causeOfStatus((exitCode ?? 0) + 256, message);
}
