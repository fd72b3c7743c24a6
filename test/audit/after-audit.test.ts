import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { sealed } from "../../src/audit/results/folder.ts";
import { proofbook } from "../support/cli-in-process.ts";
import { commit, git, makeProject, replace, tempFolder, write } from "../support/project.ts";
import { BUGS, finishAudit, shopFiles } from "../support/shop.ts";

let origin: string;
const clone = (...options) => {
  const dir = join(tempFolder(), "clone");
  git(origin, "clone", "-q", ...options, `file://${origin}`, dir);
  return dir;
};

// Its fix touches the same line as the first bug's, and its test has two parts.
const negative = {
  report: { ...BUGS.shipping.report, title: "Nothing to ship still costs", severity: "LOW" },
  edits: {
    "test/empty.test.js": `${BUGS.shipping.edits["test/shipping.test.js"].replace("50 ships", "0 ships").replace("(50)", "(0)")}test("refunds ship free", () => assert.equal(cart.shipping(-1), 0));\n`,
    "src/cart.js": replace("total > 50", "total <= 0 || total > 50"),
  },
};

beforeAll(async () => {
  origin = makeProject({
    ...shopFiles,
    ".gitignore": "*.log\n",
    "package.json": JSON.stringify({
      type: "module",
      scripts: { test: "node --test", lint: "! grep -rn 'at(-1)' src", format: "node format.mjs" },
    }),
    "format.mjs": `import fs from "node:fs"; const file = "src/text.js"; fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("().replaceAll", "()\\n  .replaceAll"));`,
  });
  write(origin, { "src/notes.txt": Buffer.from("uncommitted caf\xe9\n", "latin1") });
  await finishAudit(origin, { bugs: [...Object.values(BUGS), negative] });
  commit(origin, "Add the audit");
});

test("results that came from another clone are not written over by this clone's own run", async () => {
  const dir = clone();
  await proofbook(dir, ["audit"]);
  git(dir, "checkout", "quality");
  expect(await proofbook(dir, ["status"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("results of another audit"),
  });
  expect(git(dir, "status", "--porcelain")).toBe("");
});

describe("gate", () => {
  test("without the audited commit, the verdict is not-run", async () => {
    const dir = clone("--depth=1");
    commit(dir, "Move on", { "src/text.js": "" });
    expect(await proofbook(dir, ["gate", "--rerun", "--json"])).toMatchObject({
      code: 3,
      json: { verdict: "not-run" },
    });
  });

  test.each([
    ["results/BUG-001.red.log", "RED\nforged\n"],
    ["patches/BUG-001-fix.patch", replace(">= 50", ">= 49")],
    ["bugs_manifest.json", replace("LOW", "HIGH")],
    ["audit.json", replace('"highest_bug_number": 4', '"highest_bug_number": 9')],
    ["results/BUG-002.receipt.json", null],
  ])("an edit to %s fails it", async (path, edit) => {
    const dir = clone();
    write(join(dir, "quality"), { [path]: edit });
    const { code, stdout } = await proofbook(dir, ["gate", "--rerun"]);
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(new RegExp(`FAIL  .*${path}[^]*RESULT: GATE FAILED`)),
    ]);
  });

  test("--rerun runs the audited code and not today's, and so catches a forged fix with every hash recomputed", async () => {
    const dir = clone("-c", "core.autocrlf=true");
    write(dir, { "src/text.js": "throw new Error('rewritten since');\n" });
    const folder = join(dir, "quality");
    const hash = (path) =>
      createHash("sha256")
        .update(readFileSync(join(folder, path)))
        .digest("hex");
    const patch = "patches/BUG-001-fix.patch";
    const honest = hash(patch);
    write(folder, { [patch]: replace(">= 50", ">= 51") });
    write(folder, { "results/BUG-001.receipt.json": replace(honest, hash(patch)) });
    const { seal: _, ...record } = JSON.parse(readFileSync(join(folder, "audit.json"), "utf8"));
    const files = Object.fromEntries(Object.keys(record.files).map((path) => [path, hash(path)]));
    write(folder, { "audit.json": JSON.stringify(sealed({ ...record, files })) });
    const { code, json, stdout } = await proofbook(dir, ["gate", "--rerun", "--json"]);
    expect([code, json.reruns.map(({ verdict }) => verdict)]).toEqual([
      1,
      ["rejected", "proven", "proven", "proven"],
    ]);
    expect(stdout).toContain("BUG-001 is now rejected");
  });
});

test("recheck runs each test on today's code, so a fix written differently counts", async () => {
  const dir = clone();
  write(dir, {
    "src/cart.js": (text) =>
      text.replace("total > 50", "total === 0 || !(total < 50)").replace("const last", "const final"),
    // A weakened copy of the test must not count.
    "test/slug.test.js": "",
  });
  const { code, json } = await proofbook(dir, ["recheck", "--json"]);
  expect([code, Object.fromEntries(json.results.map(({ summary, status }) => [summary, status]))]).toEqual([
    0,
    {
      [BUGS.shipping.report.title]: "FIXED",
      [BUGS.slug.report.title]: "STILL_OPEN",
      [BUGS.last.report.title]: "INCONCLUSIVE",
      [negative.report.title]: "PARTIALLY_FIXED",
    },
  ]);
  const written = readdirSync(join(dir, "quality/results")).filter((name) =>
    name.startsWith("recheck-results"),
  );
  expect(written).toEqual([
    expect.stringMatching(/-\d{8}T\d{6}Z\.json/),
    "recheck-results-latest.json",
    "recheck-results.json",
  ]);
  expect((await proofbook(dir, ["gate"])).code).toBe(0);
});

describe("fix", () => {
  test("makes a commit per fix, names a conflict, runs the project's checks, and leaves the checkout alone", async () => {
    const dir = clone();
    write(dir, { "src/cart.js": (text) => `// Work in progress\n${text}` });
    const { code, json } = await proofbook(dir, ["fix", "--json"]);
    expect(json).toMatchObject({
      branch: "proofbook/fixes",
      leftOut: [{ id: "BUG-003", reason: expect.stringContaining("conflicts with BUG-001") }],
      checks: [
        { name: "npm run format", outcome: "passed" },
        { name: "npm run lint", outcome: "failed" },
      ],
    });
    expect(code).toBe(1);
    expect(
      git(dir, "log", "--reverse", "--format=%s", "HEAD..proofbook/fixes").match(/^Fix BUG-\d+|^Format/gm),
    ).toEqual(["Fix BUG-001", "Fix BUG-002", "Fix BUG-004", "Format"]);
    expect(git(dir, "status", "--porcelain", "--branch")).toBe("## main...origin/main\n M src/cart.js\n");
  });

  test("leaves out a fix that breaks a test written since", async () => {
    const dir = clone();
    commit(dir, "Pin a slug", {
      "test/pinned.test.js": BUGS.slug.edits["test/slug.test.js"].replace("a-b-c", "a-b c"),
    });
    const { json } = await proofbook(dir, ["fix", "BUG-002", "bug-1", "--json"]);
    expect(json).toMatchObject({
      applied: [{ id: "BUG-001" }],
      leftOut: [{ id: "BUG-002", reason: expect.stringContaining("test/pinned.test.js") }],
    });
  });

  test("--tests-only adds guarded tests, and a later fix removes the guard", async () => {
    const dir = clone();
    expect((await proofbook(dir, ["fix", "BUG-001", "--tests-only"])).code).toBe(0);
    git(dir, "merge", "-q", "proofbook/tests");
    expect(readFileSync(join(dir, "test/shipping.test.js"), "utf8")).toContain("BUG-001 is not fixed yet");
    expect((await proofbook(dir, ["fix", "BUG-001", "--branch", "mine"])).code).toBe(0);
    expect(git(dir, "show", "mine:test/shipping.test.js")).toBe(BUGS.shipping.edits["test/shipping.test.js"]);
  });

  test.each([
    [["fix", "BUG-099"], /no bug "BUG-099"/],
    [["fix", "--branch", "main"], /exists, and is left alone/],
  ])("%j is bad input", async (args, message) => {
    expect(await proofbook(clone(), args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });

  test("needs a commit to start from", async () => {
    const dir = clone();
    rmSync(join(dir, ".git"), { recursive: true });
    expect(await proofbook(dir, ["fix"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("needs a git commit"),
    });
  });
});
