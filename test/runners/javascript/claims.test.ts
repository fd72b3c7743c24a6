import { expect, test } from "vitest";
import { cached } from "../../../src/records/collections.ts";
import { withPackages } from "../../support/installed.ts";
import { describeIf } from "../../support/needs.ts";
import { makeProject, replace } from "../../support/project.ts";
import { proveOnce } from "../run-once.ts";
import { installed, manifest } from "./support.ts";

const imports = 'const assert = require("node:assert");\nconst lib = require("../index.js");\n';
const lastItem = 'it("last", () => { assert.equal(lib.last([1, 2]), 2); });';
const fix = { "index.js": replace("items.length]", "items.length - 1]") };
const added = (body) => ({ "test/new.test.js": imports + body });

const bare = (script, files = {}) =>
  makeProject(
    {
      "package.json": manifest({ scripts: { test: script }, devDependencies: { "left-out": "1" } }),
      "index.js": "exports.last = (items) => items[items.length];\nexports.first = (items) => items[0];\n",
      "test/old.test.js": `${imports}it("first", () => { assert.equal(lib.first([1, 2]), 1); });`,
      ...files,
    },
    { name: "café (1)" },
  );
const projects = new Map();
const prove = ({ script, files, settings, ...claim }) =>
  proveOnce(
    cached(projects, JSON.stringify([script, files]), () => withPackages(bare(script, files), installed)),
    claim,
    settings,
  );

describeIf(Boolean(installed), "the npm registry", "JavaScript claims", () => {
  test.each([
    {
      title: "vitest, with one row of a table red",
      script: "vitest --globals --pool threads",
      test: added(
        'it.each([[[], undefined], [[7], 7]])("last of %j", (items, last) => { expect(lib.last(items)).toBe(last); });',
      ),
      name: "last of [7]",
    },
    {
      title: "jest with no sandbox, a coverage threshold, and a timer that the failure leaves running",
      script: "jest -i",
      settings: { sandbox: "off" },
      files: {
        "jest.config.json": manifest({
          transform: {},
          collectCoverage: true,
          coverageThreshold: { global: { lines: 100 } },
        }),
      },
      test: added(
        'it("last", () => { const timer = setInterval(() => {}, 99); expect(lib.last([1])).toBe(1); clearInterval(timer); });',
      ),
    },
    {
      title: "mocha, with root hooks in another file and an old failure that would bail out",
      script: "mocha",
      files: {
        ".mocharc.json": manifest({ bail: true, spec: "./test/*.js" }),
        "test/_globals.js": "before(() => { globalThis.items = [1, 2]; });",
        "test/broken.test.js": 'it("long broken", () => { throw new Error("no"); });',
      },
      test: added('it("last", () => { assert.equal(lib.last(items), 2); });'),
    },
    {
      title: "mocha, in a file that is named like a helper",
      script: "mocha",
      test: { "test/utils.js": imports + lastItem },
    },
    {
      title: "tape, with a comment that differs in every run",
      script: "tape test/*.js",
      files: { "test/old.test.js": 'require("tape")("old", (t) => { t.pass(); t.end(); });' },
      test: added(
        'require("tape")("last", (t) => { t.comment(String(Math.random())); t.equal(lib.last([1]), 1); t.end(); });',
      ),
    },
  ])("honest: $title", async ({ title: _, name = "last", ...claim }) => {
    const { verdict, reason, tests, suite } = await prove({ fix, ...claim });
    expect(verdict, reason).toBe("proven");
    expect([tests.map((witness) => witness.name), suite.baseline_passed]).toEqual([[name], 1]);
  });

  test.each([
    {
      title: "the fix turns a vitest test into an expected failure",
      script: "vitest --globals --pool threads",
      test: added(
        '(lib.last.name === "last" ? it.fails : it)("last", () => { expect(lib.last([1])).toBe(1); });',
      ),
      fix: { "index.js": replace("(items) => items[items.length]", "function last() {}") },
      reason: /is skipped/,
    },
    {
      title: "an old failure, in a file that vitest's filter also matches, poses as the new test",
      script: "vitest --globals --pool threads",
      files: { "test/new.test.js.test.js": imports + lastItem },
      test: added('it("nothing", () => {});'),
      reason: /passes without the fix/,
    },
    {
      title: "the fix exits with success in the middle of a mocha run",
      test: added(lastItem),
      fix: { "index.js": replace("items[items.length]", "process.exit(0)") },
      reason: /exited before its tests were done/,
    },
    {
      title: "the fix calls mocha's callback before the assertion fails",
      test: added('it("last", (done) => { assert.equal(lib.last([1], done), 1); });'),
      fix: { "index.js": replace("(items) => items[items.length]", "(items, done) => done()") },
      reason: /With the fix, .* fails/,
    },
    {
      title: "the failure is a hook's, and the test asserts nothing",
      test: added(
        'describe("d", () => { before(() => assert.equal(lib.last([1]), 1)); it("t", () => {}); });',
      ),
      reason: /set up/,
    },
    {
      title: "the test throws an error that reads like a frame in the product",
      test: added('it("t", () => { if (!lib.last([1])) throw new Error("index.js:1:1"); });'),
      reason: /error of the test's own/,
    },
    {
      title: "the fix edits mocha's settings in package.json",
      test: added(lastItem),
      fix: { "package.json": replace("{", '{ "mocha": { "dry-run": true },') },
      reason: /runner configuration/,
    },
    {
      title: "the test patch plants the bug through the build script",
      test: { ...added(lastItem), "package.json": replace('"test"', '"build": "node sabotage.js", "test"') },
      reason: /changes product code/,
    },
  ])("forgery: $title", async ({ title: _, reason, ...claim }) => {
    expect(await prove({ script: "mocha", fix, ...claim })).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  test.each([
    ["vitest", "pnpm-lock.yaml", "pnpm install"],
    ["jest", "yarn.lock", "yarn install"],
    ["mocha", "package-lock.json", "npm install"],
  ])("without %s installed, says how to get it", async (script, lockfile, command) => {
    expect(await proveOnce(bare(script, { [lockfile]: "" }), { test: added(lastItem) })).toMatchObject({
      verdict: "not-run",
      reason: expect.stringContaining(`\`${command}\``),
    });
  });

  test("a declared package that is not installed gives not-run", async () => {
    const receipt = await prove({ script: "mocha", test: added(`require("left-out");${lastItem}`) });
    expect(receipt).toMatchObject({ verdict: "not-run", reason: expect.stringContaining("npm install") });
  });
});
