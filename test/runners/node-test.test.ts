import { realpathSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { describeIf } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { proveEdits } from "../support/prove.ts";
import { openProject, proveOnce, shared } from "./run-once.ts";

const library =
  "export const last = (items) => items[items.length];\nexport const head = (text) => text.split(' ')[0];\n";
const fix = { "index.js": replace("items.length]", "items.length - 1]") };
const file = (body) => `import assert from "node:assert/strict";
import { before, describe, it, test } from "node:test";
import { head, last } from "../index.js";
${body}
`;
const project = (files = {}) =>
  makeProject({ "package.json": '{"type":"module"}', "index.js": library, ...files });
const plain = shared(project);
const added = (body) => ({ "test/new.test.js": file(body) });
const prove = (body, claim = { fix }, files = undefined) =>
  proveOnce(files ? project(files) : plain(), { test: added(body), ...claim });

test("a project with no tests is proved with the built-in runner", async () => {
  const test = added('describe("last", () => { it("of two", () => assert.equal(last([1, 2]), 2)); });');
  const receipt = await proveEdits(plain(), { test, fix });
  expect(receipt).toMatchObject({
    verdict: "proven",
    tests: [{ file: "test/new.test.js", name: "last > of two" }],
  });
  const outcomes = (phase) =>
    receipt.executions.filter((run) => run.phase === phase).map((run) => run.passed);
  expect(outcomes("red")).toEqual([false, false, false]);
  expect(outcomes("green")).toEqual([true, true, true]);
});

test("two tests of one name keep their own outcomes", async () => {
  const receipt = await prove('test("same", () => {}); test("same", () => assert.equal(last([1]), 1));');
  expect(receipt.verdict).toBe("proven");
});

test("the test script's options and variables apply", async () => {
  const receipt = await prove(
    'test("t", () => { if (process.env.MODE && globalThis.ready) assert.equal(last([1]), 1); });',
    { fix },
    {
      "package.json": JSON.stringify({
        type: "module",
        scripts: { test: "MODE=1 c8 node --import ./test/setup.js --test" },
      }),
      "test/setup.js": "globalThis.ready = true;\n",
    },
  );
  expect(receipt.verdict).toBe("proven");
});

test.each([
  ["an error from the target", 'test("t", () => head(null));', "reproduced", /red every time/],
  ["an error in the test", 'test("t", () => last([]).length);', "rejected", /error of the test's own/],
  ["a syntax error", 'test("t", () => {', "rejected", /does not load/],
  [
    "a failing hook",
    'describe("d", () => { before(() => assert.fail()); it("t", () => {}); });',
    "rejected",
    /set up/,
  ],
  ["an exit code", 'test("t", () => process.exit(1));', "rejected", /died before it reported/],
  ["a to-do", 'test("t", { todo: true }, () => assert.fail());', "rejected", /skipped/],
])("%s", async (_, body, verdict, reason) => {
  expect(await prove(body, {})).toMatchObject({ verdict, reason: expect.stringMatching(reason) });
});

const otherNodes = process.env.OTHER_NODES?.split(delimiter) ?? [];
describeIf(otherNodes.length > 0, "OTHER_NODES, a list of paths to node", "the project's own Node", () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each([process.execPath, ...otherNodes])("%s runs a file with brackets in its name", async (node) => {
    vi.stubEnv("PATH", [dirname(node), process.env.PATH].join(delimiter));
    const path = "test/[id] {a,b} (1).test.js";
    const edits = {
      [path]: file(`test("t", () => assert.equal(process.execPath, "${realpathSync(node)}"));`),
    };
    const { results } = await (await openProject(project())).run(edits, { files: [path] });
    expect(results).toMatchObject([{ id: `${path} > t`, status: "passed" }]);
  });
});
