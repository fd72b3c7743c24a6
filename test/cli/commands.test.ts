import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { proofbook } from "../support/cli-in-process.ts";
import { honestFix, honestTest, makeLibrary, newTest } from "../support/library.ts";
import { makePatches, tempFolder, write } from "../support/project.ts";
import { BUGS, claimed, makeShop } from "../support/shop.ts";

test("a bare call prints help and changes nothing", async () => {
  const dir = tempFolder();
  expect(await proofbook(dir, [])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Usage: proofbook"),
  });
  expect(readdirSync(dir)).toEqual([]);
});

test.each([
  [["frobnicate"], {}, /unknown command/],
  [["survey", "nowhere"], {}, /nowhere is not a folder/],
  [["prove"], {}, /Give either --test/],
  [["prove", "--test", "nowhere.patch"], {}, /no file at nowhere.patch/],
  [["prove", "--test", "index.js"], {}, /not a patch/],
  [["status"], {}, /No run has been started/],
  [["recheck"], {}, /no audit results yet/],
  [["audit", "--agent", "oracle"], {}, /no agent "oracle". Choose one of/],
  [["audit"], { "quality/metrics.md": "Ours.\n" }, /left alone.*--output/],
  [["audit"], { "quality/.store/steps/forged.json": "{}" }, /git rm -r --cached/],
  [["audit"], { "proofbook.json": "{ oops" }, /proofbook.json is not valid JSON/],
  [["audit"], { "proofbook.json": '{ "sandbox": "off" }' }, /Unrecognized key: "sandbox"/],
  [["audit"], { "proofbook.json": '\uFEFF{\r\n"output": "../elsewhere"\r\n}' }, /inside the project/],
])("%j with %j is bad input", async (args, files, message) => {
  const { code, stderr, json } = await proofbook(makeLibrary(files), [...args, "--json"]);
  expect([code, json.error]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("prove's exit code follows its verdict, also for a patch that PowerShell saved", async () => {
  const dir = makeLibrary();
  const [test, fix] = makePatches(dir, honestTest, honestFix);
  writeFileSync(fix, `\uFEFF${readFileSync(fix, "utf8")}`, "utf16le");
  const [vacuous] = makePatches(dir, newTest(""));
  expect(await proofbook(dir, ["prove", "--test", test, "--fix", fix])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^proven: .*failed 3 of 3/s),
  });
  expect(await proofbook(tempFolder(), ["prove", dir, "--test", vacuous, "--json"])).toMatchObject({
    code: 1,
    json: { verdict: "rejected" },
  });
  expect(await proofbook(dir, ["prove", "--range", "HEAD..HEAD", "--json"])).toMatchObject({
    code: 0,
    json: { kind: "nothing-to-prove" },
  });
});

test.runIf(process.platform === "linux")(
  "with no sandbox to be had, nothing runs and nothing is written",
  async () => {
    const [dir, path] = [makeLibrary(), tempFolder()];
    symlinkSync(execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim(), join(path, "git"));
    const env = { PATH: path, PROOFBOOK_SANDBOX: "" };
    expect(await proofbook(dir, ["audit"], { env })).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/apt install bubblewrap.*--sandbox off/),
    });
    expect(existsSync(join(dir, "quality"))).toBe(false);
    expect((await proofbook(dir, ["doctor", "--json"], { env })).json.checks.at(-1)).toMatchObject({
      name: "sandbox",
      status: "problem",
    });
  },
);

test("doctor reports the baseline, and the remedy for a missing runner", async () => {
  expect(await proofbook(makeLibrary(), ["doctor"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 test passed, 0 failed"),
  });
  const needsTape = makeLibrary({ "package.json": '{ "scripts": { "test": "tape test/*.js" } }' });
  expect(await proofbook(needsTape, ["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("npm install"),
  });
});

test("--agent none says that no model was used, and does not pass the gate", async () => {
  const dir = makeLibrary();
  expect(await proofbook(dir, ["audit", "--agent", "none"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No model was used"),
  });
  expect((await proofbook(dir, ["gate"])).code).toBe(3);
  expect((await proofbook(dir, ["audit", "--agent", "manual"])).code).toBe(3);
});

test("an agent can finish an audit with only what the commands and prompts tell it", async () => {
  const dir = makeShop();
  const started = await proofbook(dir, ["audit", "--agent", "manual", "--effort", "quick", "--json"]);
  expect(started).toMatchObject({
    code: 3,
    json: { state: "orders", orders: [{ kind: "explore" }, { kind: "explore" }] },
  });
  const submit = (order, answer) => {
    write(dirname(order.answerFile), { "answer.json": JSON.stringify(answer) });
    return proofbook(dir, ["submit", order.id, order.answerFile, "--json"]);
  };
  const [first, second] = started.json.orders;
  expect(JSON.parse(readFileSync(first.schemaFile, "utf8")).required).toEqual(["notes", "candidates"]);

  const probe = [
    "node",
    "-e",
    'require("fs").writeFileSync("probe.txt", ""); console.log("probed"); process.exit(7)',
  ];
  expect(await proofbook(dir, ["exec", first.id, "--", ...probe])).toMatchObject({
    code: 7,
    stdout: "probed\n",
  });
  expect([first.workspace, dir].map((folder) => existsSync(join(folder, "probe.txt")))).toEqual([
    true,
    false,
  ]);

  expect((await submit(first, { candidates: "none" })).code).toBe(1);
  expect((await submit(first, { notes: "Read.", candidates: [BUGS.shipping.report] })).code).toBe(0);
  const proving = (await proofbook(dir, ["next", "--json"])).json.orders.find(({ kind }) => kind === "prove");
  write(proving.workspace, BUGS.shipping.edits);
  const [, script] = readFileSync(proving.promptFile, "utf8").match(/^ {4}(.*) NAME$/m);
  expect(spawnSync("sh", ["-c", `${script} C1`], { cwd: "/", encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("C1 is saved"),
  });
  await submit(proving, { results: [claimed("C1")] });
  expect((await submit(second, { notes: "Read.", candidates: [] })).json.state).toBe("waiting");
  expect((await proofbook(dir, ["status", "--json"])).json.state).toBe("waiting");
  expect((await proofbook(dir, ["next", "--wait", "--json"])).json).toMatchObject({
    state: "done",
    bugs: [{ id: "BUG-001", verdict: "proven" }],
  });
  expect((await proofbook(dir, ["gate"])).stdout).toMatch(/Total: 0 FAIL, 0 WARN\nRESULT: GATE PASSED\n$/);
});
