import { join } from "node:path";
import { expect, test } from "vitest";
import { claimOf } from "../../src/proof/range.ts";
import { honestFix, libraryFiles, newTest, testOf } from "../support/library.ts";
import { commit, makeProject, replace } from "../support/project.ts";
import { proveCommits } from "../support/prove.ts";

test.each([
  ["Cleaned up first", "same-behaviour"],
  ["Tidied first", "same-behaviour"],
  ["Extracted a helper", "same-behaviour"],
  ["Bumps the parser", "same-behaviour"],
  ["[chore] use at", "same-behaviour"],
  ["lib: perf tweak", "same-behaviour"],
  ["lib: docs(api): use at", "same-behaviour"],
  ["chore: fix lint", "same-behaviour"],
  ["refactor(lib)!: fix the names", "same-behaviour"],
  ["Rename the fix command", "same-behaviour"],
  ["Fix crash in cleanup", "fix"],
  ["fix: extract the first item of an empty list", "fix"],
  ["fix(build): rename no file twice", "fix"],
  ["cleanup: fix a crash", "fix"],
  ["Simplify first and fix it for empty lists", "fix"],
  ["Use the extractor", undefined],
  ["lib: build the index lazily", undefined],
])("the subject %j claims %s", (subject, claim) => {
  expect(claimOf(subject)).toBe(claim);
});

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, edit]) => [`${folder}/${path}`, edit]));

test("a subproject's range may add a shared fixture, and its neighbour's tests are not its claim", async () => {
  const root = makeProject({
    "package.json": libraryFiles["package.json"],
    ...under("a", libraryFiles),
    ...under("b", libraryFiles),
  });
  commit(root, "Fix last", {
    "test/fixtures/two.json": "2\n",
    ...under("a", {
      ...honestFix,
      ...newTest('assert.equal(lib.last([1, 2]), require("../../test/fixtures/two.json"));'),
    }),
    ...under("b", {
      "index.js": (text) => `${text}exports.size = () => 0;\n`,
      "test/old.test.js": replace("first item", "the first item"),
      "test/size.test.js": testOf("assert.equal(lib.size(), 0);"),
    }),
  });
  const result = await proveCommits(join(root, "a"), "HEAD~1..HEAD");
  expect(result, result.reason).toMatchObject({
    kind: "fix",
    verdict: "proven",
    tests: [{ file: "a/test/new.test.js" }],
  });
});
