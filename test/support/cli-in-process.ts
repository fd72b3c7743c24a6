import { Writable } from "node:stream";
import { vi } from "vitest";
import { main } from "../../src/cli/main.ts";
import { bin, environment } from "./cli.ts";
import { setVariables } from "./variables.ts";

let isBusy = false;

/**
 * Runs the command line's own `main.ts` here, which saves a start of the program. It borrows this process's
 * folder, variables and streams, so commands that overlap, take a signal or exit need the one in `cli.ts`.
 */
export async function proofbook(cwd: string, args: string[], { env = {} } = {}) {
  if (isBusy) throw new Error("Commands that overlap need a process each: see cli.ts.");
  isBusy = true;
  const before = { cwd: process.cwd(), argv: process.argv, env: { ...process.env } };
  const [stdout, stderr] = [capture("stdout"), capture("stderr")];
  try {
    process.chdir(cwd);
    process.argv = [process.execPath, bin, ...args];
    setVariables(environment(env));
    await main();
    return {
      code: process.exitCode ?? 0,
      stdout: stdout.text,
      stderr: stderr.text,
      get json() {
        return JSON.parse(stdout.text);
      },
    };
  } finally {
    process.chdir(before.cwd);
    process.argv = before.argv;
    process.exitCode = undefined;
    setVariables(before.env);
    for (const { spy } of [stdout, stderr]) spy.mockRestore();
    isBusy = false;
  }
}

function capture(name: "stdout" | "stderr") {
  const stream = new Writable({
    write(chunk, _, done) {
      captured.text += chunk;
      done();
    },
  });
  const captured = { text: "", spy: vi.spyOn(process, name, "get").mockReturnValue(stream) };
  return captured;
}
