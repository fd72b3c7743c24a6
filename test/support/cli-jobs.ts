import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { cliAgent } from "../../src/agents/cli/cli-agent.ts";
import { AGENT_CLIS } from "../../src/agents/cli/registry.ts";
import { mockModel } from "./mock-model.ts";
import { tempFolder, write } from "./project.ts";

export const fileTools = (workspace: string) => [
  {
    name: "read",
    description: "Reads a file.",
    input: z.object({ path: z.string() }),
    run: async ({ path }) => readFileSync(join(workspace, path), "utf8"),
  },
  {
    name: "write",
    description: "Writes a file.",
    input: z.object({ path: z.string(), text: z.string() }),
    async run({ path, text }) {
      writeFileSync(join(workspace, path), text);
      return "Written.";
    },
  },
];

/** For one test, makes this process a user who has only that CLI, with a scripted model behind it. */
export async function userOf(name: string, envFor, script, { env = {}, home = {}, model = undefined } = {}) {
  const mock = await mockModel(script);
  const real = process.env;
  process.env = { ...envFor(mock.url), ...env };
  onTestFinished(() => {
    process.env = real;
    mock.close();
    expect(mock.errors).toEqual([]);
  });
  write(process.env.HOME, home);
  const agent = await cliAgent(
    AGENT_CLIS.find((cli) => cli.name === name),
    model,
  );
  const work = (job = {}) =>
    agent.work({
      prompt: "Do the job.",
      tools: fileTools(tempFolder("workspace")),
      folder: tempFolder("job"),
      deadlineMs: 120_000,
      isDone: () => false,
      ...job,
    });
  return { mock, agent, work };
}
