import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { applyClaim } from "../../src/proof/claim.ts";
import { SuiteChecker } from "../../src/proof/suite-check.ts";
import { sandbox } from "../support/needs.ts";
import { makePatches, makeProject, replace, write } from "../support/project.ts";

const testOf = (name, check) =>
  `const { test } = require("node:test");\ntest("${name}", () => require("node:assert").ok(require("../src/${name}.js") ${check}));\n`;

async function checkTogether(dir, claims) {
  const context = await openContext(dir, { sandbox });
  const lab = await openLab(context, await context.snapshots.take());
  const patchOf = (edits) => readFileSync(makePatches(dir, edits)[0], "utf8");
  const contenders = [];
  for (const { test, fix, revisedTests = [] } of claims) {
    const patches = { test: patchOf(test), fix: patchOf(fix), symptom: "failure" };
    const claim = await applyClaim(lab.snapshots, lab.base, patches);
    contenders.push({ claim, revisedTests, testFiles: Object.keys(test) });
  }
  return new SuiteChecker(lab).check(contenders);
}

test("the fix that breaks a pool is set apart, and the others share one run of the old tests", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const dir = makeProject({
    "package.json": "{}",
    "test/old.test.js": testOf("d", "=== 1"),
    "test/other.test.js": testOf("a", "> 0"),
    ...Object.fromEntries(names.map((name) => [`src/${name}.js`, "module.exports = 1;\n"])),
  });
  const checks = await checkTogether(
    dir,
    names.map((name) => ({
      test: { [`test/${name}.test.js`]: testOf(name, "=== 2") },
      fix: { [`src/${name}.js`]: "module.exports = 2;\n" },
    })),
  );
  expect(checks.map(({ outcome, pool_size }) => `${outcome} ${pool_size}`)).toEqual([
    "kept 4",
    "kept 4",
    "kept 4",
    "broken 1",
    "kept 4",
  ]);
  const filesRunFor = ({ commands }) => commands.join().match(/\w+(?=\.test\.js)/g);
  expect([checks[0], checks[3]].map(filesRunFor)).toEqual([["old", "other"], ["old"]]);
});

test("one claim's edit to an old test covers for no other claim's fix", async () => {
  const OLD = "test/old.test.js";
  const dir = makeProject({
    "package.json": "{}",
    [OLD]: `const { ok } = require("node:assert");
require("node:test")("all", () => {
  ok(require("../src/a.js") === 1);${"\n".repeat(10)}
  ok(require("../src/b.js") === 1 && require("../src/c.js") === 1);
});\n`,
    ...Object.fromEntries([..."abc"].map((name) => [`src/${name}.js`, "module.exports = 1;\n"])),
  });
  const setting = (name) => ({ [`src/${name}.js`]: "module.exports = 2;\n" });
  const [revises, loosens, standsApart] = await checkTogether(dir, [
    { test: { [OLD]: replace("=== 1", "=== 2") }, fix: setting("a"), revisedTests: [`${OLD} > all`] },
    { test: { [OLD]: replace("=== 1 &&", "||") }, fix: setting("b") },
    { test: { "test/c.test.js": testOf("c", "=== 2") }, fix: setting("c") },
  ]);
  expect.soft(revises.outcome).toBe("kept");
  expect
    .soft(loosens)
    .toMatchObject({ outcome: "broken", reason: expect.stringContaining("patch hides this") });
  expect
    .soft(standsApart)
    .toMatchObject({ outcome: "broken", reason: expect.stringMatching(/passed before\.$/) });
});

test("from a subproject, a range may rename a dependent's test, and the enclosing runner may be missing", async () => {
  const manifest = (rest) => JSON.stringify({ scripts: { test: "node --test" }, ...rest });
  const dir = makeProject({
    "package.json": manifest({ scripts: { test: "mocha" }, devDependencies: { mocha: "11" } }),
    "test/root.test.js": 'it("works", () => {});\n',
    "a/package.json": manifest({ name: "a" }),
    "a/src/a.js": "module.exports = 1;\n",
    "a/test/a.test.js": testOf("a", "> 0"),
    "b/package.json": manifest({ dependencies: { a: "file:../a" } }),
    "b/test/b.test.js": 'require("node:test")("old name", () => {});\n',
  });
  const context = await openContext(join(dir, "a"), { sandbox });
  const lab = await openLab(context, await context.snapshots.take());
  const treeWith = (edits) => {
    write(dir, edits);
    return context.snapshots.take();
  };
  const red = await treeWith({ "a/test/new.test.js": testOf("a", "=== 2") });
  const green = await treeWith({
    "a/src/a.js": replace("1", "2"),
    "b/test/b.test.js": replace("old", "new"),
  });
  const claim = { red, green, symptom: "failure", isRange: true };
  const [check] = await new SuiteChecker(lab).check([{ claim, revisedTests: [] }]);
  expect(check.reason).toBe(
    "1 of 2 tests that passed before still pass. Renamed or dropped: b/test/b.test.js > old name. Could not run: mocha.",
  );
});

test("a fix that breaks every file is judged on a few of them", async () => {
  const files = [..."abcdef"].map((name) => [`test/${name}.test.js`, testOf("x", "=== 1")]);
  const dir = makeProject({
    "package.json": "{}",
    "src/x.js": "module.exports = 1;\n",
    ...Object.fromEntries(files),
  });
  const [check] = await checkTogether(dir, [
    { test: { "test/new.test.js": testOf("x", "=== 2") }, fix: { "src/x.js": "module.exports = 2;\n" } },
  ]);
  expect([check.outcome, check.flaky_tests]).toEqual(["broken", []]);
  expect(check.reason.match(/\w(?=\.test\.js > x)/g)).toEqual([..."abc"]);
});
