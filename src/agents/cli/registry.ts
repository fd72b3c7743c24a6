import type { CliAdapter } from "./adapter.ts";

export interface AgentCli {
  /** Also the program's name. */
  name: string;
  /** The command that installs it. */
  install: string;
  /** On demand, because `--help` reads this list. */
  load(): Promise<{ adapter: CliAdapter }>;
}

/** With no agent named, the first of these that is installed is used. */
export const AGENT_CLIS: readonly AgentCli[] = [
  { name: "claude", install: "npm install -g @anthropic-ai/claude-code", load: () => import("./claude.ts") },
  { name: "codex", install: "npm install -g @openai/codex", load: () => import("./codex.ts") },
  { name: "copilot", install: "npm install -g @github/copilot", load: () => import("./copilot.ts") },
  { name: "gemini", install: "npm install -g @google/gemini-cli", load: () => import("./gemini.ts") },
];
