import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { ProjectSettings, UserSettings } from "../../src/records/settings.ts";
import { bin, proofbook as inOwnProcess } from "../support/cli.ts";
import { proofbook } from "../support/cli-in-process.ts";
import { sandbox } from "../support/needs.ts";
import { git, makeProject, tempFolder, write } from "../support/project.ts";
import { makeShop, shopFiles } from "../support/shop.ts";

function scripted(behaviour) {
  const folder = tempFolder();
  write(folder, { calls: "" });
  const command = `"${process.execPath}" "${resolve("test/support/scripted-agent.mjs")}" ${behaviour} "${join(folder, "calls")}"`;
  const calls = () =>
    readFileSync(join(folder, "calls"), "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { args: ["audit", "--agent-command", command], calls };
}

const withSettings = (files) => {
  const home = tempFolder("home");
  write(home, files);
  return { env: { HOME: home, XDG_CONFIG_HOME: "", PROOFBOOK_AGENT: "" } };
};

test("a custom agent runs an audit unattended, after an estimate, with its role's model", async () => {
  const [dir, agent] = [makeShop(), scripted("clean")];
  const settings = withSettings({
    ".config/proofbook/config.json": '{ "model": "small", "models": { "explore": "large:8b" } }',
  });
  const { code, stdout, stderr } = await proofbook(dir, agent.args, settings);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/read 2 of 2 units.*Used .* in 2 calls: explore/s),
  ]);
  expect(stderr).toMatch(/Expect roughly 6 orders.*The budget is 20M tokens.*Answered/s);
  expect(agent.calls().map(({ model }) => model)).toEqual(["large:8b", "large:8b"]);
  expect(
    readdirSync(join(dir, "quality/logs"), { recursive: true }).filter((name) => /\.(md|txt)$/.test(name)),
  ).toHaveLength(4);
  expect(git(dir, "status", "--porcelain", "-uall")).not.toContain("logs");
});

test("a failed login pauses with the key hidden, and saves no result", async () => {
  const [dir, env] = [makeShop(), { VENDOR_API_KEY: "dummy-key-0123456789" }];
  const { code, stdout } = await proofbook(dir, scripted("logged-out").args, { env });
  expect([code, stdout]).toEqual([
    3,
    expect.stringMatching(/Paused.*The key <VENDOR_API_KEY> is not valid.*Correct the agent's login/s),
  ]);
  expect(existsSync(join(dir, "quality/bugs_manifest.json"))).toBe(false);
  git(dir, "add", "-f", "quality");
  expect(git(dir, "diff", "--cached")).not.toContain("dummy-key");
  git(dir, "reset", "-q");
  expect((await proofbook(dir, scripted("clean").args)).code).toBe(0);
});

test("prose is never taken for no findings", async () => {
  const { code, json } = await proofbook(makeShop(), [...scripted("prose").args, "--json"]);
  expect([code, json.gaps]).toEqual([
    3,
    [expect.stringMatching(/2 units .* went unread: 3 answers were refused/)],
  ]);
});

test("a budget stops the run, lists what was not read, and holds on resume", async () => {
  const [dir, agent] = [makeShop(), scripted("clean")];
  await proofbook(dir, [...agent.args, "--budget", "1order"]);
  const { code, json } = await proofbook(dir, ["audit", "--json"], { env: { PROOFBOOK_AGENT: "" } });
  expect([code, json.gaps, agent.calls().length]).toEqual([
    3,
    [expect.stringContaining("(src/text.js) went unread: the budget")],
    1,
  ]);
});

test("nothing is spent while the runner does not work, unless unproven findings are accepted", async () => {
  const [dir, agent] = [
    makeProject({ ...shopFiles, "package.json": '{ "scripts": { "test": "tap" } }' }),
    scripted("clean"),
  ];
  expect(await proofbook(dir, agent.args)).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/Nothing was spent.*npm install.*--allow-unproven/),
  });
  expect(agent.calls()).toEqual([]);
  await proofbook(dir, [...agent.args, "--allow-unproven"]);
  expect(agent.calls()).toHaveLength(2);
});

test.each(["Ctrl-C", "stop"])("%s leaves no child running and loses no accepted answer", async (how) => {
  const [dir, agent] = [makeShop(), scripted("hang-second")];
  const child = spawn(process.execPath, [bin, ...agent.args, "--sequential", "--sandbox", sandbox], {
    cwd: dir,
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  await vi.waitFor(() => expect(agent.calls()).toHaveLength(2), { timeout: 120_000 });
  if (how === "stop") expect((await proofbook(dir, ["audit", "--kill"])).stdout).toMatch(/^Stopped/);
  else child.kill("SIGINT");
  await exited;
  // An orphan stays a zombie where nothing reaps it, and then has no working directory.
  const { pid } = agent.calls()[1];
  await vi.waitFor(
    () =>
      expect(() =>
        process.platform === "linux" ? readdirSync(`/proc/${pid}/cwd`) : process.kill(pid, 0),
      ).toThrow(),
    { timeout: 10_000 },
  );
  expect([(await proofbook(dir, agent.args)).code, agent.calls().length]).toEqual([0, 3]);
});

test("with no agent installed the choices are explained, whatever keys are in the environment", async () => {
  const [dir, path] = [makeShop(), tempFolder()];
  symlinkSync(join(git(dir, "--exec-path").trim(), "git"), join(path, "git"));
  const { env } = withSettings({});
  const { code, stderr } = await proofbook(dir, ["audit"], {
    env: { ...env, PATH: path, ANTHROPIC_API_KEY: "dummy" },
  });
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/No agent CLI is installed.*--agent api.*--agent manual/s),
  ]);
  expect(existsSync(join(dir, "quality"))).toBe(false);
});

test.each([
  [
    [],
    { ".config/proofbook/config.json": '{ "agent": "manual", "modle": "x" }' },
    /Unrecognized key: "modle"/,
  ],
  [
    [],
    { ".qpb/config.json": '\uFEFF{ "runner": "cursor", "council_members": ["a"] }\r\n' },
    /no agent "cursor".*--agent-command/,
  ],
  [["--agent-command", "true", "--budget", "30m"], {}, /Write tokens as 500k/],
  [["--agent-command", "true", "--budget", "5usd"], {}, /does not report what it costs/],
  [["--agent", "manual", "--budget", "1M"], {}, /calls no model/],
])("audit %j with %j is bad input", async (args, files, message) => {
  expect(await proofbook(makeShop(), ["audit", ...args], withSettings(files))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test("--dry-run shows the estimate and what is skipped, and writes nothing", async () => {
  const dir = makeProject({
    ...shopFiles,
    "db/migrations/1.js": "a();",
    "vendor/a.js": "a();",
    "api.gen.js": "a();",
  });
  const { code, json } = await proofbook(dir, ["audit", "--dry-run", "--exclude", "text.js", "--json"]);
  expect([code, json.units, json.estimates[0].orders]).toEqual([0, 1, 3]);
  expect(json.skipped.map(({ reason }) => reason)).toEqual([
    "generated",
    "a migration",
    "excluded",
    "vendored",
  ]);
  expect(git(dir, "status", "--porcelain", "--ignored")).toBe("");
});

test("a run keeps its scope on resume, and workers that claim get different orders", async () => {
  const dir = makeProject({ ...shopFiles, "tools/big.js": "a();\n".repeat(400) });
  await proofbook(dir, ["audit", "--include", "./src/"]);
  expect((await proofbook(dir, ["audit", "--json"])).json.openOrders).toBe(2);
  const claims = await Promise.all([1, 2, 3].map(() => inOwnProcess(dir, ["next", "--claim", "--json"])));
  expect(claims.map(({ json }) => json.orders[0]?.title ?? json.state).sort()).toEqual([
    "Read src/cart.js",
    "Read src/text.js",
    "waiting",
  ]);
});

test("several folders are audited in one command", async () => {
  const dirs = [makeShop(), makeShop()];
  const { code, json } = await proofbook(tempFolder(), [
    ...scripted("clean").args,
    ...dirs,
    "--parallel",
    "--json",
  ]);
  expect([code, json.audits.map(({ dir, state }) => [dir, state])]).toEqual([
    0,
    dirs.map((dir) => [dir, "done"]),
  ]);
});

test("init proposes, and saves a grant only when it is named", async () => {
  const compose = 'services:\n  db:\n    image: postgres:16\n    ports: ["5433:5432"]\n';
  const dir = makeProject({
    ...shopFiles,
    "scripts/release.js": "a();",
    "compose.yaml": compose,
    "proofbook.json": '{ "output": "audit" }',
  });
  const settings = withSettings({});
  const own = join(settings.env.HOME, ".config/proofbook/config.json");
  expect((await proofbook(dir, ["init"], settings)).stdout).toMatch(
    /node:test.*--exclude \.\/scripts.*--allow-port 5433.*Nothing was saved/s,
  );
  await proofbook(dir, ["init", "--yes"], settings);
  expect([JSON.parse(readFileSync(join(dir, "proofbook.json"), "utf8")), existsSync(own)]).toEqual([
    { output: "audit", exclude: ["./scripts"] },
    false,
  ]);
  await proofbook(dir, ["init", "--allow-port", "5433"], settings);
  expect(JSON.parse(readFileSync(own, "utf8")).projects[dir].grants.ports).toEqual([5433]);
});

test.each([
  ["project", ProjectSettings],
  ["user", UserSettings],
])("the JSON Schema of %s settings is current (`npx vitest run -u` rewrites it)", async (name, schema) => {
  await expect(
    `${JSON.stringify(z.toJSONSchema(schema, { target: "draft-7", io: "input" }), null, 2)}\n`,
  ).toMatchFileSnapshot(`../../schemas/${name}-settings.json`);
});
