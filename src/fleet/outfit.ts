import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { checkAgents } from "../app/driving/driving.ts";
import { chooseAgent, isDriven, rosterOf } from "../app/driving/roster.ts";
import { type Overrides, resolveSettings } from "../app/settings.ts";
import { badInput } from "../records/failure.ts";
import { parseBudget } from "../records/spending.ts";
import { cacheHome, locateProject } from "../workspace/project.ts";
import type { Sandbox } from "../workspace/sandbox/confinement.ts";
import { openSandbox } from "../workspace/sandbox/sandbox.ts";
import { readQuota } from "./quota.ts";
import type { Fleet } from "./server.ts";

/** What a worker brings to every audit. None of it comes from the server or from a repository. */
export interface Outfit {
  overrides: Overrides;
  sandbox: Sandbox;
}

/** Throws if this worker could audit nothing, so that no repository is blamed for that. It spends nothing. */
export async function checkOutfit(
  fleet: Fleet,
  overrides: Overrides,
  log: (text: string) => void,
): Promise<Outfit> {
  const noProject = join(cacheHome(), "no-project");
  mkdirSync(noProject, { recursive: true });
  const settings = resolveSettings(await locateProject(noProject), overrides);
  const agent = chooseAgent(settings, log);
  if (agent !== "none" && !isDriven(agent))
    throw badInput(
      `A worker calls its model itself, so it can't use --agent ${agent}. Choose another agent.`,
    );
  if (agent === "none" && overrides.budget) throw badInput("--agent none spends nothing. Drop --budget.");
  if (settings.grants.service) {
    throw badInput(
      "A worker starts no service: the command would run outside the sandbox, among a repository's files. Start it yourself, and grant its port.",
    );
  }
  const sandbox = await openSandbox(settings.sandbox);
  if (isDriven(agent)) {
    const { budget = "" } = await readQuota(fleet);
    const roster = await rosterOf({ ...settings, agent }, ["explore"]);
    await checkAgents(
      [...roster.values()],
      parseBudget(budget)?.unit === "dollars" ? { ...settings, budget } : settings,
      log,
    );
  }
  return { overrides: { ...overrides, agent }, sandbox };
}
