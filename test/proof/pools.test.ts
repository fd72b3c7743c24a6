import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { applyClaim } from "../../src/proof/claim.ts";
import { SuiteChecker } from "../../src/proof/suite-check.ts";
import { sandbox } from "../support/needs.ts";
import { makePatches, makeProject } from "../support/project.ts";

const testOf = (name, check) =>
  `const { test } = require("node:test");\ntest("${name}", () => require("node:assert").ok(require("../src/${name}.js") ${check}));\n`;

test("the fix that breaks a pool is set apart, and the others share one run of the old tests", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const dir = makeProject({
    "package.json": "{}",
    "test/old.test.js": testOf("d", "=== 1"),
    ...Object.fromEntries(names.map((name) => [`src/${name}.js`, "module.exports = 1;\n"])),
  });
  const context = await openContext(dir, { sandbox });
  const lab = await openLab(context, await context.snapshots.take());
  const contenders = [];
  for (const name of names) {
    const file = `test/${name}.test.js`;
    const patchOf = (edits) => readFileSync(makePatches(dir, edits)[0], "utf8");
    const claim = await applyClaim(lab.snapshots, lab.base, {
      test: patchOf({ [file]: testOf(name, "=== 2") }),
      fix: patchOf({ [`src/${name}.js`]: "module.exports = 2;\n" }),
      symptom: "failure",
    });
    contenders.push({ claim, revisedTests: [], testFiles: [file] });
  }

  const checks = await new SuiteChecker(lab).check(contenders);
  expect(checks.map(({ outcome, pool_size }) => `${outcome} ${pool_size}`)).toEqual([
    "kept 4",
    "kept 4",
    "kept 4",
    "broken 1",
    "kept 4",
  ]);
  expect(checks[0].commands.join().match(/\w+\.test\.js/g)).toEqual(["old.test.js"]);
});
