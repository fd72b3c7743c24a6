import { expect, test } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { sideOf } from "../../src/proof/sides.ts";
import { SuiteChecker } from "../../src/proof/suite-check.ts";
import { sandbox } from "../support/needs.ts";
import { makeProject } from "../support/project.ts";

test.each([
  ["README.markdown", "either"],
  ["docs/guide.mdx", "either"],
  ["CHANGELOG", "either"],
  ["README.txt", "either"],
  ["src/pages/home.mdx", "product"],
  ["bin/changelog", "product"],
  ["words.txt", "product"],
])("%s is on the side: %s", (path, side) => {
  expect(sideOf({ prefix: "" }, path)).toBe(side);
});

test("a package in a test folder is a suite if it loads the project or is changed, and else a fixture", async () => {
  const goModule = (dir, rest = "") => ({
    [`${dir}/go.mod`]: `module example.com/${dir}\n${rest}`,
    [`${dir}/a_test.go`]: 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n',
  });
  const mochaPackage = (dir) => ({
    [`${dir}/package.json`]: '{"scripts":{"test":"mocha"},"devDependencies":{"mocha":"11"}}',
    [`${dir}/index.js`]: "",
    [`${dir}/test/a.test.js`]: 'it("works", () => {});',
  });
  const loadsLib = "require example.com/lib v0.0.0\nreplace example.com/lib => ../..\n";
  const dir = makeProject({
    ...goModule("lib"),
    ...goModule("lib/tests/integration", loadsLib),
    ...goModule("lib/tests/sample"),
    ...goModule("lib/testdata/user", loadsLib),
    "web/package.json": '{"scripts":{"test":"node --test"}}',
    "web/test/a.test.js": 'require("node:test")("works", () => {});',
    ...mochaPackage("web/test/fixtures/app"),
    ...mochaPackage("web/test/browser"),
  });
  const context = await openContext(dir, { sandbox });
  const checker = new SuiteChecker(await openLab(context, await context.snapshots.take()));
  for (const [changed, dirs] of [
    ["lib/a.go", ["lib", "lib/tests/integration"]],
    ["web/test/fixtures/app/index.js", ["web"]],
    ["web/test/fixtures/app/test/a.test.js", ["web"]],
    ["web/index.js", ["web"]],
    ["web/test/browser/test/a.test.js", ["web", "web/test/browser"]],
  ]) {
    const found = (await checker.suitesAffectedBy([changed])).map(({ dir }) => dir);
    const ofItsLanguage = found.filter((dir) => dir.startsWith(dirs[0]));
    expect.soft(ofItsLanguage, changed).toEqual(dirs);
  }
});
