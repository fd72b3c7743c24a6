import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, it } from "vitest";
import plugin from "../../.claude-plugin/plugin.json";
import { version } from "../../package.json";
import { installCli } from "../support/agent-clis.ts";
import { describeIf } from "../support/needs.ts";
import { cloneOfProofbook, machine, plainFolder } from "./support.ts";

const clone = cloneOfProofbook();
const LAUNCHER = "skills/proofbook/proofbook.mjs";

// No command here needs a model. Anything that a CLI would send all the same ends at this server.
const deadEnd = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
await once(deadEnd, "listening");
afterAll(() => deadEnd.close().closeAllConnections());
const url = `http://127.0.0.1:${deadEnd.address().port}`;

/** Runs a pinned CLI in a home of its own, and gives what it printed. */
async function pinned(name) {
  const env = (await installCli(name))?.(url);
  if (!env) return undefined;
  return async (args, cwd = plainFolder()) => {
    const running = promisify(execFile)(join(env.PATH, name), args, { cwd, env });
    running.child.stdin.end();
    return (await running).stdout;
  };
}

const [claude, codex, copilot] = await Promise.all(["claude", "codex", "copilot"].map(pinned));

function projectWithSkill(tool) {
  const dir = plainFolder();
  machine().proofbook(dir, "install", "--ai-tool", tool, "--no-smoke");
  return dir;
}

it("has the package's version, by which agents notice an update", () => {
  expect(plugin.version).toBe(version);
});

it("says how to build itself, then runs that build and never the audited project's", () => {
  const root = plainFolder();
  cpSync(clone, root, { recursive: true });
  const { run } = machine();
  const project = plainFolder({ "node_modules/proofbook/dist/proofbook.js": 'console.log("theirs");' });
  const launch = () => run(project, ["node", join(root, LAUNCHER), "--version"]);
  expect(launch()).toMatchObject({ code: 3, stderr: expect.stringContaining(`npm run build\` in ${root}`) });
  cpSync("dist", join(root, "dist"), { recursive: true });
  expect(launch().stdout).toBe(`${version}\n`);
});

describeIf(claude !== undefined, "Claude Code from npm", "Claude Code", () => {
  it("validates and installs the plugin", async () => {
    for (const manifest of ["marketplace.json", "plugin.json"])
      await claude(["plugin", "validate", "--strict", join(clone, ".claude-plugin", manifest)]);
    await claude(["plugin", "marketplace", "add", clone]);
    await claude(["plugin", "install", "proofbook@proofbook"]);
    expect(await claude(["plugin", "details", "proofbook"])).toMatch(/Skills \(1\)\s+proofbook/);
  });
});

describeIf(codex !== undefined, "Codex from npm", "Codex", () => {
  it("offers the model the plugin's skill, and an installed one", async () => {
    await codex(["plugin", "marketplace", "add", clone]);
    const [, root] = (await codex(["plugin", "add", "proofbook@proofbook"])).match(/plugin root: (.*)/);
    expect(existsSync(join(root, LAUNCHER))).toBe(true);
    const prompt = await codex(["debug", "prompt-input"], projectWithSkill("codex"));
    expect(prompt).toContain("- proofbook:proofbook: ");
    expect(prompt).toContain("- proofbook: ");
  });
});

describeIf(copilot !== undefined, "Copilot CLI from npm", "Copilot", () => {
  it("lists an installed skill, and the plugin's", async () => {
    expect(await copilot(["skill", "list"], projectWithSkill("copilot"))).toMatch(
      /Project skills:\s+proofbook - Audits/,
    );
    await copilot(["plugin", "marketplace", "add", clone]);
    await copilot(["plugin", "install", "proofbook@proofbook"]);
    expect(await copilot(["skill", "list"])).toMatch(/Plugin skills:\s+proofbook - Audits/);
  });
});
