import { z } from "zod";
import { Grants } from "./grants.ts";
import { Effort } from "./plan.ts";
import { BUDGET_HELP, parseBudget } from "./spending.ts";

export const TestCommand = z.strictObject({
  run: z
    .string()
    .min(1)
    .describe("A shell command. {files} is the selected test files, {report} the report's path"),
  format: z
    .enum(["junit", "tap"])
    .describe("What it writes to {report}, or to its output when that is not used"),
});
export type TestCommand = z.infer<typeof TestCommand>;

const Globs = z.array(z.string().min(1));
const Seconds = z.number().positive().max(86_400);

/** Which product code an audit reads. */
export const Scope = z.object({
  include: Globs.default([]),
  exclude: Globs.default([]),
});
export type Scope = z.infer<typeof Scope>;

/** What `proofbook.json` in the project may set. Nothing here reaches outside the sandbox, or spends. */
export const ProjectSettings = z
  .strictObject({
    $schema: z.string(),
    output: z.string().min(1).describe("The folder for an audit's results, inside the project"),
    include: Globs.describe("Read only code that matches these folders, files or globs"),
    exclude: Globs.describe("Don't read code that matches these"),
    testCommand: TestCommand,
    testTimeoutSeconds: Seconds.describe("The deadline for one run of a claim's tests"),
    suiteTimeoutSeconds: Seconds.describe("The deadline for one run of a suite"),
  })
  .partial();
export type ProjectSettings = z.infer<typeof ProjectSettings>;

const SandboxMode = z.enum(["auto", "off"]);

const Model = z.string().min(1).describe("AGENT:MODEL, or only one of the two");

/** What only the user may set: what tests can reach, who is paid, and how much. */
export const PersonalSettings = z
  .strictObject({
    sandbox: SandboxMode,
    grants: Grants,
    effort: Effort.describe("How far an audit goes"),
    agent: z.string().min(1).describe("How a model is reached: a name that --agent takes"),
    model: z.string().min(1).describe("The agent's model; for api, PROVIDER/MODEL"),
    models: z
      .strictObject({
        explore: Model,
        prove: Model,
        develop: Model,
        review: Model,
        council: z.array(Model),
        secondReviewer: Model,
      })
      .partial()
      .describe("A model per role"),
    agentCommand: z
      .string()
      .min(1)
      .describe("For the agent `command`: a shell command that takes a prompt on standard input"),
    baseUrl: z.url().describe("For the agent `api`: the address of an OpenAI-compatible server"),
    approvals: z
      .enum(["any", "direct"])
      .describe("With direct, a decision counts only if you make it yourself, and not if an agent relays it"),
    jobs: z.int().min(1).max(64).describe("The most orders to run at once"),
    orderTimeoutSeconds: Seconds.describe("The deadline for one attempt at an order"),
    budget: z
      .string()
      .refine((text) => text === "none" || parseBudget(text) !== undefined, BUDGET_HELP)
      .describe("For one run: 2M, 5usd, 30min, 10orders or none"),
    dollarsPerMillionTokens: z
      .strictObject({
        input: z.number().min(0),
        output: z.number().min(0),
        cached: z.number().min(0).default(0),
      })
      .describe("Prices, for an agent that does not report what it costs"),
  })
  .partial();
export type PersonalSettings = z.infer<typeof PersonalSettings>;

const OwnSettings = ProjectSettings.extend(PersonalSettings.shape);

export const UserSettings = OwnSettings.extend({
  projects: z
    .record(z.string(), OwnSettings)
    .optional()
    .describe("Settings for one project, by its absolute path"),
});
export type UserSettings = z.infer<typeof UserSettings>;

/** The Quality Playbook's own settings file. */
export const PlaybookSettings = z.object({
  runner: z.string().nullish(),
  council_members: z.array(z.string()).nullish(),
});
