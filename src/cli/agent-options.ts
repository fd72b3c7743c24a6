import { type Command, Option } from "commander";
import { AGENTS } from "../agents/names.ts";
import type { Overrides } from "../app/settings.ts";
import { type CommonFlags, numberUpTo, overridesFrom } from "./options.ts";

export type AgentFlags = CommonFlags &
  Partial<Record<"claude" | "codex" | "copilot" | "sequential", boolean>> &
  Pick<Overrides, "agent" | "model" | "agentCommand" | "baseUrl" | "budget" | "jobs"> & {
    orderTimeout?: number;
  };

const agentSwitch = (name: string): Option =>
  new Option(`--${name}`, `the same as --agent ${name}`)
    .conflicts(["agent", "claude", "codex", "copilot"].filter((other) => other !== name))
    .hideHelp();

/** The options of every command that can take orders to a model. */
export const withAgentOptions = (command: Command): Command =>
  command
    .optionsGroup("The model:")
    .option("--agent <name>", `${AGENTS.join(", ")} (default: the CLI that is installed)`)
    .addOption(agentSwitch("claude"))
    .addOption(agentSwitch("codex"))
    .addOption(agentSwitch("copilot"))
    .option("--model <name>", "the agent's model; for api, PROVIDER/MODEL")
    .option("--base-url <url>", "for api: an OpenAI-compatible server")
    .option(
      "--agent-command <command>",
      "any other agent: a shell command that takes the prompt on standard input",
    )
    .optionsGroup("Spending:")
    .option("--budget <amount>", "2M (tokens), 5usd, 30min, 10orders or none (default: 20M)")
    .option("--jobs <n>", "the most orders to run at once (default: 4)", numberUpTo(64))
    .addOption(new Option("--sequential", "one order at a time").conflicts(["parallel", "jobs"]))
    .option(
      "--order-timeout <seconds>",
      "deadline for one attempt at an order (default: 2400)",
      numberUpTo(86_400),
    )
    .option("--wait", "sleep through an exhausted quota instead of pausing")
    .optionsGroup("Options:");

export function overridesWithAgent(flags: AgentFlags): Overrides {
  const { model, agentCommand, baseUrl, budget } = flags;
  const agent =
    flags.agent ??
    (["claude", "codex", "copilot"] as const).find((name) => flags[name]) ??
    (agentCommand && "command");
  return {
    ...overridesFrom(flags),
    agent,
    model,
    agentCommand,
    baseUrl,
    budget,
    jobs: flags.sequential ? 1 : flags.jobs,
    orderTimeoutSeconds: flags.orderTimeout,
  };
}
