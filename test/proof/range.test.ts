import { expect, test } from "vitest";
import {
  breakingFix,
  honestFix,
  honestTest,
  libraryFiles,
  makeLibrary,
  newTest,
  returning,
  testOf,
} from "../support/library.ts";
import { commit, git, replace, write } from "../support/project.ts";
import { proveCommits } from "../support/prove.ts";

const renameFirst = {
  "index.js": replace("exports.first", "exports.head"),
  "test/old.test.js": replace("lib.first", "lib.head"),
};
const tidy = { "index.js": replace("items[0]", "items.at(0)") };
const passingTest = newTest("assert.equal(lib.first([]), undefined);");

test.each([
  [
    "Fix last, and rename a test",
    {
      ...honestTest,
      ...honestFix,
      "README.md": "Docs\n",
      "test/old.test.js": replace("first item", "the first item"),
    },
    "fix",
    "proven",
  ],
  [
    "Add size",
    {
      ...newTest("assert.equal(lib.size([1]), 1);"),
      "index.js": (text) => `${text}exports.size = (items) => items.length;\n`,
    },
    "feature",
    "proven",
  ],
  [
    "Add a module",
    { ...newTest('assert.equal(require("../one.js"), 1);'), "one.js": "module.exports = 1;\n" },
    "feature",
    "proven",
  ],
  ["Fix a typo", { "README.md": "Docs\n" }, "nothing-to-prove", null],
  ["Test more", passingTest, "nothing-to-prove", null],
  ["Use at", tidy, "nothing-to-prove", null],
  ["Call it head", renameFirst, "nothing-to-prove", null],
  ["Refactor first", { ...tidy, ...passingTest }, "nothing-to-prove", null],
  ["Fix first for empty lists", { ...tidy, ...passingTest }, "fix", "rejected"],
  [
    "Fix last under test",
    { ...honestTest, ...returning("process.env.NODE_TEST_CONTEXT && items.at(-1)") },
    "fix",
    "rejected",
  ],
  ["Fix last", { ...honestTest, ...breakingFix }, "fix", "rejected"],
])("%s", async (message, edits, kind, verdict) => {
  const dir = makeLibrary();
  commit(dir, message, edits);
  const result = await proveCommits(dir, "HEAD~1..HEAD");
  expect(result, result.reason).toMatchObject({ kind, verdict });
});

const lastDoing = (code) => ({
  "index.js": libraryFiles["index.js"].replace("return items[items.length];", code),
});
const callingLast = { "test/old.test.js": replace("assert.equal", "lib.last([]); assert.equal") };

test.concurrent.each([
  [
    "tests that hang on the new code",
    {},
    { ...lastDoing("setInterval(() => {}, 1000);"), ...callingLast },
    /past their deadline/,
  ],
  [
    "tests that crash on the old",
    lastDoing("process.abort();"),
    { ...lastDoing(""), ...callingLast },
    /declare that symptom/,
  ],
])("%s are no refactor", async (_, files, edits, reason) => {
  const dir = makeLibrary(files);
  commit(dir, "Rework last", edits);
  expect(await proveCommits(dir, "HEAD~1..HEAD", { testTimeoutSeconds: 5 })).toMatchObject({
    verdict: "rejected",
    reason: expect.stringMatching(reason),
  });
});

test("a range starts where the branch left its base, and ignores uncommitted work", async () => {
  const dir = makeLibrary({ "test/known.test.js": testOf("assert.fail();", "known") });
  git(dir, "switch", "-qc", "topic");
  commit(dir, "Rename a failing test", { "test/known.test.js": replace("known", "known issue") });
  commit(dir, "Add the test", honestTest);
  commit(dir, "Make it pass", honestFix);
  git(dir, "switch", "-q", "main");
  commit(dir, "Fix it on main too", honestFix);
  write(dir, { "index.js": "syntax error(" });
  expect(await proveCommits(dir, "main..topic")).toMatchObject({ kind: "fix", verdict: "proven" });
});

test.each([
  ["main", /not a range/],
  ["main..nowhere", /no commit "nowhere"/],
  ["--output=x..main", /no commit/],
])("%s is bad input", async (range, message) => {
  await expect(proveCommits(makeLibrary(), range)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(message),
  });
});
