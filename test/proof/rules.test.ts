// The judgements that need no run.
import { expect, test } from "vitest";
import { deadlineFor } from "../../src/proof/deadlines.ts";
import { readsSource } from "../../src/proof/reading.ts";
import { judgeRed } from "../../src/proof/red.ts";
import { breachOfRoles } from "../../src/proof/rules.ts";

test.each([
  ["connect expects a port", "red"],
  ["listen event is missing", "red"],
  ["connect ETIMEDOUT 10.0.0.1:80", "blocked"],
  ["No such host is known", "blocked"],
  ["'Connection refused' is not what was spelt out", "red"],
  ["Cannot find module '../config.local.json'", "blocked"],
  ["ENOENT: no such file or directory, open 'keys/my secret.txt'", "blocked"],
  ["open ./.env: no such file or directory", "blocked"],
  ["FileNotFoundException: /srv/app/.env (No such file or directory)", "blocked"],
  ["ENOENT: no such file or directory, open '<scratch>/tmp/x/.env'", "red"],
  ["ENOENT: no such file or directory, open 'other/my secret.txt'", "red"],
  ["Got unwanted exception: m.größe is not a function", "missing"],
  ["module 'm' has no attribute 'größe'", "missing"],
])("the failure %j is %s", (message, is) => {
  const result = { id: "a > b", status: "failed", failure: { kind: "assertion", message, frames: [] } };
  const context = {
    symptom: "failure",
    newNames: { all: ["größe"], used: [] },
    withheld: [".env", "config.local.json", "keys/my secret.txt"],
    testText: 'assert.equal(reason(), "connection refused");',
    isProduct: () => true,
  };
  expect(judgeRed(result, context).is).toBe(is);
});

test.each([
  ["../..data/x", false],
  ["./../index.js", false],
  ["..", false],
  ["../..", true],
  ["link-to-the-root/..", true],
])("a link in test/ to %s leaves the project: %s", (newText, leaves) => {
  const link = { path: "test/link", after: { mode: "120000" }, newText };
  expect(breachOfRoles([link], undefined, { folders: [], files: [] }) !== undefined).toBe(leaves);
});

test("tests that are known to be slow get longer, unless the user set the deadline", () => {
  const deadline = (settings, usualMs) => deadlineFor({ settings }, [], usualMs) / 1000;
  expect([deadline({}), deadline({}, 70_000), deadline({ testTimeoutSeconds: 9 }, 70_000)]).toEqual([
    60, 350, 9,
  ]);
});

test.each([
  ["t.c", 'FILE *file = fopen("src/lib.c", "r");', ["src/lib.c"], true],
  [
    "t.js",
    'const text = fs.readFileSync(\n  join(__dirname, "..", "index.js"),\n  "utf8",\n);',
    ["index.js"],
    true,
  ],
  ["t.js", 'assert.match(fs.readFileSync("style.css", "utf8"), /blue/);', ["style.css"], true],
  ["t.js", 'lib.check(fs.readFileSync("schema.json"));', ["schema.json", "index.js"], false],
  ["t.js", 'assert.equal(fs.readFileSync(join(tmp, "index.js"), "utf8"), "hello");', ["index.js"], false],
  ["t.js", "// readFile callers meet this through index.js too", ["index.js"], false],
  ["t.js", 'test("open() in index.js gives the last", () => {', ["index.js"], false],
])("in %s, %j reads %j: %s", (path, code, product, reads) => {
  expect(readsSource([{ path, hunks: [{ added: code.split("\n") }] }], product) !== undefined).toBe(reads);
});
