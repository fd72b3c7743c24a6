import { AGENT_CLIS } from "./cli/registry.ts";

/** The agents that proofbook calls itself. */
export const DRIVEN_AGENTS = [...AGENT_CLIS.map(({ name }) => name), "api", "command"];

export const AGENTS = [...DRIVEN_AGENTS, "manual", "none", "recorded"];
