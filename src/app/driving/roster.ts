import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { cliAgent } from "../../agents/cli/cli-agent.ts";
import { AGENT_CLIS } from "../../agents/cli/registry.ts";
import { commandAgent } from "../../agents/command.ts";
import { AGENTS, DRIVEN_AGENTS } from "../../agents/names.ts";
import { cached } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import type { Settings } from "../settings.ts";

export const isDriven = (agent: string | undefined): boolean => DRIVEN_AGENTS.includes(agent ?? "");

/** The agent that the user named, or else the CLI that they have installed. An API key never decides it. */
export function chooseAgent({ agent, agentCommand }: Settings, notify: (text: string) => void): string {
  if (agent !== undefined && !AGENTS.includes(agent)) {
    throw badInput(
      `There is no agent "${agent}". Choose one of ${AGENTS.join(", ")}. Others, such as Cursor and opencode, run through --agent-command.`,
    );
  }
  if (agent ?? agentCommand) return agent ?? "command";
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const [chosen, ...others] = AGENT_CLIS.map(({ name }) => name).filter((name) =>
    folders.some((folder) => existsSync(join(folder, name))),
  );
  if (!chosen) {
    throw badInput(
      [
        "No agent CLI is installed. Choose how to reach a model:",
        ...AGENT_CLIS.map(({ name, install }) => `  --agent ${name.padEnd(8)} after ${install}`),
        "  --agent api      with --model PROVIDER/MODEL and an API key, or a local server",
        "  --agent command  any other CLI, with --agent-command",
        "  --agent manual   your own agent answers the orders; `proofbook install` teaches it how",
        "  --agent none     only what needs no model",
      ].join("\n"),
    );
  }
  notify(
    `Using ${chosen}, which is installed.${others.length ? ` For ${others.join(" or ")}, pass --agent.` : ""}`,
  );
  return chosen;
}

/** The agent for each role. Roles that name the same model share one. */
export async function rosterOf(settings: Settings, roles: string[]): Promise<Map<string, Agent>> {
  const agents = new Map<string, Promise<Agent>>();
  const roster = new Map<string, Agent>();
  const { council = [], ...models } = settings.models ?? {};
  const choices: Record<string, string | undefined> = {
    ...models,
    ...Object.fromEntries(council.map((model, at) => [`council-${at + 1}`, model])),
  };
  for (const role of roles) {
    const { agent, model } = readChoice(choices[role], settings);
    roster.set(role, await cached(agents, `${agent}:${model}`, () => createAgent(agent, model, settings)));
  }
  return roster;
}

/** A model's own name may hold a colon, as in `llama3:8b`, so only a known agent counts as the prefix. */
function readChoice(
  choice: string | undefined,
  { agent = "", model }: Settings,
): { agent: string; model?: string } {
  const [prefix = "", ...rest] = choice?.split(":") ?? [];
  if (!DRIVEN_AGENTS.includes(prefix)) return { agent, model: choice ?? model };
  return { agent: prefix, model: rest.join(":") || (prefix === agent ? model : undefined) };
}

async function createAgent(name: string, model: string | undefined, settings: Settings): Promise<Agent> {
  const cli = AGENT_CLIS.find((candidate) => candidate.name === name);
  if (cli) return cliAgent(cli, model);
  if (name === "command") return commandAgent(settings.agentCommand, model);
  // The providers' libraries are large, and most runs need none.
  const { apiAgent } = await import("../../agents/api/api-agent.ts");
  return apiAgent({ model, baseUrl: settings.baseUrl });
}
