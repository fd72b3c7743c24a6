import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readInside, writeAtomically } from "../../workspace/files.ts";
import { type ProcessResult, runProcess } from "../../workspace/process.ts";
import type { Agent, Job, Reply, Setback } from "../agent.ts";
import { withToolServer } from "../tool-server.ts";
import type { Account, CliAdapter, CliOutput, EnvChanges, Invocation } from "./adapter.ts";
import type { AgentCli } from "./registry.ts";

type LoadedCli = AgentCli & CliAdapter;

const QUESTION_DEADLINE_MS = 60_000;

const outputOf = ({ stdout, stderr, exitCode }: ProcessResult): CliOutput => ({
  stdout: stdout.toString(),
  stderr,
  exitCode,
});

// Some CLIs trust PWD over their real folder.
const envIn = (folder: string, changes?: EnvChanges): NodeJS.ProcessEnv => ({
  ...process.env,
  PWD: folder,
  ...changes,
});

async function ask({ name }: AgentCli, args: string[], env?: EnvChanges): Promise<ProcessResult> {
  // Anyone can leave settings in the shared temporary folder itself.
  const cwd = mkdtempSync(join(tmpdir(), "proofbook-"));
  try {
    return await runProcess({
      argv: [name, ...args],
      cwd,
      env: envIn(cwd, env),
      deadlineMs: QUESTION_DEADLINE_MS,
    });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const isInstalled = async (cli: AgentCli): Promise<boolean> =>
  (await ask(cli, ["--version"])).ending !== "not-started";

const notInstalled = ({ name, install }: AgentCli): string =>
  `${name} is not installed. Install it with \`${install}\`.`;

export async function cliAgent(cli: AgentCli, model?: string): Promise<Agent> {
  const adapter: LoadedCli = { ...cli, ...(await cli.load()).adapter };
  let lookup: Promise<Account> | undefined;
  // Work waits for this too, so that no call can reach the wrong account by skipping the check.
  async function findAccount(): Promise<Account> {
    lookup ??= adapter.account(async (args, env) => outputOf(await ask(adapter, args, env)));
    const account = await lookup;
    if ("problem" in account) lookup = undefined;
    return account;
  }
  return {
    name: model ? `${adapter.name}:${model}` : adapter.name,
    reportsDollars: adapter.reportsDollars,

    async check() {
      if (!(await isInstalled(adapter))) return { problem: notInstalled(adapter) };
      const account = await findAccount();
      return "problem" in account ? account : { note: account.note };
    },

    async work(job) {
      const account = await findAccount();
      if ("problem" in account) return { setback: { cause: "setup", message: account.problem } };
      return call(adapter, account, job, model);
    },
  };
}

function call(adapter: LoadedCli, account: Invocation, job: Job, model?: string): Promise<Reply> {
  const { prompt, tools, folder, deadlineMs } = job;
  return withToolServer(tools, async (server): Promise<Reply> => {
    const toolNames = tools.map(({ name }) => name);
    const { args = [], env, files } = adapter.invocation({ model, folder, server, toolNames, deadlineMs });
    for (const [name, text] of Object.entries({ ...account.files, ...files }))
      writeAtomically(join(folder, name), text);
    let limit: Setback | undefined;
    const result = await runProcess({
      argv: [adapter.name, ...(account.args ?? []), ...args],
      cwd: folder,
      env: envIn(folder, { ...account.env, ...env }),
      input: prompt,
      deadlineMs,
      // It would sleep for as long as the provider says, while the other calls ran into the same limit.
      givesUpAt(line) {
        const failure = adapter.retryIn?.(line);
        if (failure?.cause === "rate-limit" || failure?.cause === "quota") limit = failure;
        return limit !== undefined;
      },
    });
    if (result.ending === "not-started")
      return { setback: { cause: "setup", message: notInstalled(adapter) } };
    const reply = adapter.read(outputOf(result), (name) =>
      readInside(folder, join(folder, name))?.toString(),
    );
    // A CLI that spent its time retrying has said why.
    const isExplained = "setback" in reply && reply.setback.cause !== "error";
    if (result.ending !== "timed-out" || isExplained) return reply;
    const message = `No answer in ${Math.round(deadlineMs / 1000)} seconds.`;
    return { setback: limit ?? { cause: "timeout", message }, usage: reply.usage };
  });
}
