import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, posix } from "node:path";
import { z } from "zod";
import { badInput, describeIssues } from "../records/failure.ts";
import { Grants } from "../records/grants.ts";
import type { Effort } from "../records/plan.ts";
import { PersonalSettings, PlaybookSettings, ProjectSettings, UserSettings } from "../records/settings.ts";
import { type Budget, parseBudget } from "../records/spending.ts";
import { isInside, readJson, realPath } from "../workspace/files.ts";
import type { Project } from "../workspace/project.ts";
import { passesLink } from "../workspace/sandbox/reach.ts";

const DEFAULTS = {
  output: "quality",
  sandbox: "auto" as "auto" | "off",
  effort: "quick" as Effort,
  include: [] as string[],
  exclude: [] as string[],
  suiteTimeoutSeconds: 1800,
  jobs: 4,
  orderTimeoutSeconds: 2400,
  // An unattended run on a large project must not spend without end.
  budget: "20M",
};

export type Settings = ProjectSettings & PersonalSettings & typeof DEFAULTS & { grants: Grants };

/** What a caller passes for one command. Grants add to those in the user's settings. */
export type Overrides = Partial<Omit<Settings, "grants">> & { grants?: Partial<Grants> };

export const PROJECT_SETTINGS_FILE = "proofbook.json";

const Variables = z.object({
  PROOFBOOK_OUTPUT: ProjectSettings.shape.output,
  PROOFBOOK_TIMEOUT: z.coerce.number().positive().optional(),
  PROOFBOOK_SANDBOX: PersonalSettings.shape.sandbox,
  PROOFBOOK_EFFORT: PersonalSettings.shape.effort,
  PROOFBOOK_AGENT: PersonalSettings.shape.agent,
  PROOFBOOK_MODEL: PersonalSettings.shape.model,
  PROOFBOOK_BASE_URL: PersonalSettings.shape.baseUrl,
  PROOFBOOK_BUDGET: PersonalSettings.shape.budget,
});

export const budgetOf = ({ budget }: Settings): Budget | undefined => parseBudget(budget);

export const userSettingsFile = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "proofbook", "config.json");

/** Flags win over `PROOFBOOK_*` variables, then project settings, then user settings. */
export function resolveSettings(project: Project, overrides: Overrides): Settings {
  const { projects = {}, ...user } = readIfPresent(
    userSettingsFile(),
    UserSettings,
    "Correct it and try again.",
  );
  const forProject = Object.entries(projects).find(([path]) => realPath(path) === project.dir)?.[1] ?? {};
  const ownFile = join(project.dir, PROJECT_SETTINGS_FILE);
  if (!isInside(project.root, realPath(ownFile) ?? ownFile))
    throw badInput(`${ownFile} is a link out of the repository. Put a copy in its place.`);
  const own = readIfPresent(
    ownFile,
    ProjectSettings,
    `Correct it; the sandbox, grants, agents and budget belong in ${userSettingsFile()} or in flags.`,
  );
  const checked = PersonalSettings.pick({ budget: true, baseUrl: true }).loose().safeParse(overrides);
  if (!checked.success) throw badInput(`${describeIssues(checked.error).join("; ")}.`);
  const layers = [DEFAULTS, fromPlaybook(), user, forProject, own, fromVariables(), overrides];
  const merged: Settings = Object.assign({}, ...layers.map(withoutUnset));
  return {
    ...merged,
    models: Object.assign({}, ...layers.map((layer) => ("models" in layer ? layer.models : {}))),
    output: checkOutput(project, merged.output),
    grants: addUp([user.grants, forProject.grants, overrides.grants]),
  };
}

/** What the user said for one run: flags, over variables, over what they said earlier in it. */
export function explicitSettings(earlier: Overrides, flags: Overrides): Overrides {
  const now: Overrides = { ...withoutUnset(fromVariables()), ...withoutUnset(flags) };
  // One agent's model means nothing to another.
  const kept = now.agent && now.agent !== earlier.agent ? { ...earlier, model: undefined } : earlier;
  return {
    ...withoutUnset(kept),
    ...now,
    grants: addUp([earlier.grants, flags.grants]),
  };
}

function readIfPresent<T>(path: string, schema: z.ZodType<T>, remedy: string): Partial<T> {
  return existsSync(path) ? readJson(path, schema, remedy) : {};
}

function fromVariables(): Overrides {
  const parsed = Variables.safeParse(
    Object.fromEntries(Object.entries(process.env).filter(([, value]) => value)),
  );
  if (!parsed.success)
    throw badInput(`${describeIssues(parsed.error).join("; ")}. Correct or unset the variable.`);
  const { data } = parsed;
  return {
    output: data.PROOFBOOK_OUTPUT,
    testTimeoutSeconds: data.PROOFBOOK_TIMEOUT,
    sandbox: data.PROOFBOOK_SANDBOX,
    effort: data.PROOFBOOK_EFFORT,
    agent: data.PROOFBOOK_AGENT,
    model: data.PROOFBOOK_MODEL,
    baseUrl: data.PROOFBOOK_BASE_URL,
    budget: data.PROOFBOOK_BUDGET,
  };
}

function fromPlaybook(): Overrides {
  const { XDG_CONFIG_HOME } = process.env;
  const places = [...(XDG_CONFIG_HOME ? [join(XDG_CONFIG_HOME, "qpb")] : []), join(homedir(), ".qpb")];
  const file = places.map((folder) => join(folder, "config.json")).find(existsSync);
  const { runner, council_members } = file
    ? readJson(file, PlaybookSettings, "Correct it and try again.")
    : {};
  return { agent: runner ?? undefined, models: council_members ? { council: council_members } : undefined };
}

const withoutUnset = (layer: object): object =>
  Object.fromEntries(Object.entries(layer).filter(([, value]) => value !== undefined));

export function addUp(layers: (Partial<Grants> | undefined)[]): Grants {
  const all = <K extends "ports" | "sockets" | "env" | "envFiles" | "paths">(key: K): unknown[] => [
    ...new Set(layers.flatMap((layer): unknown[] => layer?.[key] ?? [])),
  ];
  return Grants.parse({
    network: layers.some((layer) => layer?.network),
    ports: all("ports"),
    sockets: all("sockets"),
    env: all("env"),
    envFiles: all("envFiles"),
    paths: all("paths"),
    service: layers.findLast((layer) => layer?.service)?.service,
  });
}

/** The project chooses this folder, so it must not lead our writes anywhere else. */
function checkOutput(project: Project, given: string): string {
  const output = posix.normalize(given).replace(/\/$/, "");
  if (isAbsolute(output) || /(^|\/)(\.\.?|\.git)(\/|$)/i.test(output) || passesLink(project.dir, output)) {
    throw badInput(
      `The output folder "${given}" must be a folder of its own inside the project, and no link. Set "output" in ${PROJECT_SETTINGS_FILE}.`,
    );
  }
  return output;
}
