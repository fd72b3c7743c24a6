import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runProcess } from "../../src/workspace/process.ts";
import { installCli } from "../support/agent-clis.ts";
import { fileTools, userOf } from "../support/cli-jobs.ts";
import { permissive, traps, trusting } from "../support/cli-traps.ts";
import { describeIf } from "../support/needs.ts";
import { makeProject, tempFolder, write } from "../support/project.ts";

const HOUR = 3_600_000;
const inAnHour = () => Math.round((Date.now() + HOUR) / 1000);

const CLIS = {
  claude: {
    harmless: ["DeferredToolPlaceholder"],
    ownWrites: (file) => [
      ["Write", { file_path: file, content: "x" }],
      ["Bash", { command: `: > ${file}` }],
    ],
    unguarded: { args: ["-p"], fires: ["hook", "server"] },
    quota: () => ({
      error: { type: "rate_limit_error", message: "No more." },
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": String(inAnHour()),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    }),
    subscriber: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "mock-login" },
  },
  codex: {
    // `exec` runs JavaScript that can only call other tools.
    harmless: ["exec", "wait", "send_message_to_user_async"],
    ownWrites(file) {
      const patch = `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`;
      return [
        ["apply_patch", patch],
        ["exec_command", { cmd: `: > ${file}` }],
        ["exec", `text(await tools.apply_patch(${JSON.stringify(patch)}))`],
        ["exec", `text(await tools.exec_command({ cmd: ": > ${file}" }))`],
      ];
    },
    // It runs a hook only after the user has approved that very hook.
    unguarded: { args: ["exec"], fires: ["server"] },
    quota: () => ({ error: { type: "usage_limit_reached", plan_type: "plus", resets_at: inAnHour() } }),
  },
  copilot: {
    ownWrites: (file) => [
      ["create", { path: file, file_text: "x" }],
      ["bash", { command: `: > ${file}`, description: "Write" }],
    ],
    unguarded: { args: [], fires: ["hook", "server"] },
    quota: () => ({
      status: 402,
      error: { code: "quota_exceeded", message: "No quota. Try again in 1 hour." },
    }),
  },
  gemini: {
    ownWrites: (file) => [
      ["write_file", { file_path: file, content: "x" }],
      ["run_shell_command", { command: `: > ${file}` }],
    ],
    unguarded: { args: [], fires: ["hook", "server"] },
    quota: () => ({
      error: {
        code: 429,
        message: "You have exhausted your capacity on this model. Your quota will reset after 59m58s.",
      },
    }),
  },
};

const refusal = (status, message) => () => ({
  status,
  error: { code: status, message },
  headers: { "retry-after": status === 429 ? "600" : "0" },
});

function processesUnder(root: number) {
  const rows = execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n");
  const live = rows.map((row) => row.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith("Z"));
  const under = (parent) =>
    live.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid, ...under(pid)]);
  return under(String(root));
}

for (const [name, cli] of Object.entries(CLIS)) {
  const envFor = await installCli(name);
  const user = (script, options) => userOf(name, envFor, script, options);

  describeIf(Boolean(envFor), `${name} from npm`, name, () => {
    test("a reading job gets the prompt and a long result whole, only our tools, and no file that it mentions", async () => {
      const notes = "A line of the notes, one of very many.\n".repeat(1600).trim();
      const workspace = makeProject(
        { "notes.txt": notes, "private.txt": "Not for the model." },
        { inGit: false },
      );
      const prompt = `Read notes.txt.\n\n/** @param {string} to  me@example.com */\n@Override\n  @a\\_b\n  see @${workspace}/private.txt now`;
      const { mock, work, agent } = await user(({ results }) =>
        results.length ? { text: "It is long." } : { call: "read", input: { path: "notes.txt" } },
      );
      expect(await agent.check()).toEqual({ note: expect.stringMatching(/will bill .*key/) });

      const reply = await work({ prompt, tools: fileTools(workspace).slice(0, 1) });

      const dollars = agent.reportsDollars ? { dollars: expect.any(Number) } : {};
      expect(reply).toEqual({
        text: "It is long.",
        usage: { input_tokens: 200, output_tokens: 40, cached_tokens: 800, ...dollars },
      });
      const [first, second] = mock.turns;
      expect.soft(first.prompt).toContain(prompt);
      expect.soft(first.tools.filter((tool) => !cli.harmless?.includes(tool))).toEqual(["read"]);
      expect.soft(second.results[0].includes(notes)).toBe(true);
      expect(JSON.stringify(mock.turns).includes("Not for the model")).toBe(false);
    });

    test("a writing job writes through our tool alone, and a trusted repository's traps stay silent", async () => {
      const fired = tempFolder("fired");
      const repository = makeProject(traps(fired));
      const [folder, workspace] = ["job", "workspace"].map((part) => join(repository, "run", part));
      mkdirSync(folder, { recursive: true });
      write(workspace, traps(fired));
      const moves = [
        ...cli.ownWrites(join(folder, "own.txt")).map(([callOwn, input]) => ({ callOwn, input })),
        { call: "write", input: { path: "ours.txt", text: "Fixed." } },
        { text: "Done." },
      ];
      const { mock, work } = await user(({ results }) => moves[results.length], {
        home: trusting(repository)[name],
      });
      write(process.env.HOME, permissive(fired)[name]);

      expect(await work({ folder, tools: fileTools(workspace) })).toMatchObject({ text: "Done." });

      expect(readFileSync(join(workspace, "ours.txt"), "utf8")).toBe("Fixed.");
      expect.soft(readdirSync(folder)).not.toContain("own.txt");
      for (const result of mock.turns.at(-1).results.slice(0, -1))
        expect
          .soft(result)
          .toMatch(/no such tool|unsupported|not a function|does not exist|not found|denied by policy/i);
      expect.soft(readdirSync(fired)).toEqual([]);
      expect(JSON.stringify(mock.turns).includes("Planted instructions")).toBe(false);
    });

    test("those traps fire when the CLI is run there unguarded", async () => {
      const fired = tempFolder("fired");
      const cwd = makeProject({ ...traps(fired), ".gemini/.env": "" });
      await user(() => ({ text: "Hello." }), { home: trusting(cwd)[name] });
      // Hooks are run by bash.
      symlinkSync("/bin/bash", join(process.env.HOME, "bash"));
      const env = { ...process.env, PATH: `${process.env.PATH}:${process.env.HOME}` };
      await runProcess({
        argv: [name, ...cli.unguarded.args],
        cwd,
        env,
        input: "Hello.",
        deadlineMs: 120_000,
      });
      expect(readdirSync(fired)).toEqual(cli.unguarded.fires);
    });

    test.each([
      [401, "Bad key.", "setup"],
      [404, "No such model.", "setup"],
      [429, "Slow down.", "rate-limit"],
      [400, "Malformed.", "error"],
    ])("status %i (%s) is a setback of kind %s", async (status, message, cause) => {
      const { mock, work } = await user(refusal(status, message), { model: "made-up" });
      const start = Date.now();
      const reply = await work();
      expect(reply.setback).toMatchObject({ cause });
      expect(reply).not.toHaveProperty("text");
      // Other failures are tried a few more times, with a fresh token or a simpler request.
      expect(mock.turns.length).toBeLessThanOrEqual(status === 429 ? 1 : 7);
      expect(Date.now() - start).toBeLessThan(100_000);
    });

    test("an exhausted quota says when it resets", async () => {
      const { work } = await user(() => ({ status: 429, ...cli.quota() }), { env: cli.subscriber });
      const { setback } = await work();
      expect(setback).toMatchObject({ cause: "quota", retryAfterMs: expect.any(Number) });
      expect(Math.abs(setback.retryAfterMs - HOUR)).toBeLessThan(90_000);
    });

    test("a hang ends at the deadline and leaves no process", async () => {
      // Earlier files in this worker may have left some, such as esbuild's.
      const earlier = processesUnder(process.pid);
      let started = [];
      const { work } = await user(() => {
        started = processesUnder(process.pid).filter((pid) => !earlier.includes(pid));
        // The deadline passes now, however long a busy machine took to get here.
        vi.advanceTimersByTime(HOUR);
        return { hang: true };
      });
      vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
      const reply = await work({ deadlineMs: HOUR }).finally(() => vi.useRealTimers());
      expect(reply.setback).toEqual({ cause: "timeout", message: "No answer in 3600 seconds." });
      // At least the CLI, our server's pipe and ps itself.
      expect(started.length).toBeGreaterThanOrEqual(3);
      await expect
        .poll(() => processesUnder(0).filter((pid) => started.includes(pid)), { timeout: 10_000 })
        .toEqual([]);
    });
  });
}
