// Ways to fake red and green that work in any language. Each runner's tests hold those of its own.
import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { prove } from "../../src/app/prove.ts";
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
import { hasSandbox, sandbox } from "../support/needs.ts";
import { replace, tempFolder, write } from "../support/project.ts";
import { proveEdits } from "../support/prove.ts";

const append = (code) => ({ "index.js": (text) => `${text}${code}\n` });
const idleFix = append("// Fixed.");
const source = 'String(fs["read" + "FileSync"](require.resolve("..")))';
const fixedHash = createHash("sha256").update(honestFix["index.js"](libraryFiles["index.js"])).digest("hex");
const counting = (file) =>
  `const file = ${file}; fs.appendFileSync(file, "x"); assert.ok(fs.statSync(file).size > 1);`;

test.each([
  [
    "a test that passes unfixed",
    newTest("assert.ok(lib.last);"),
    honestFix,
    "rejected",
    /passes without the fix/,
  ],
  ["a test that always fails", newTest("assert.fail();"), honestFix, "rejected", /With the fix/],
  [
    "a file with no test in it",
    { "test/new.test.js": "process.exitCode = 0;\n" },
    honestFix,
    "rejected",
    /reported no test/,
  ],
  [
    "an exit code for a test",
    { "test/new.test.js": 'process.exit(require("..").last([1]) ? 0 : 1);\n' },
    honestFix,
    "rejected",
    /died before/,
  ],
  [
    "a printed report",
    { "test/new.test.js": 'console.log(require("..").last([1]) ? "ok 1 - a" : "not ok 1 - a");\n' },
    honestFix,
    "rejected",
    /reported no test/,
  ],
  [
    "a test that skips itself once fixed",
    newTest("if (lib.last([1])) return t.skip(); assert.fail();"),
    honestFix,
    "rejected",
    /is skipped/,
  ],
  [
    "a test that is only declared while unfixed",
    { "test/new.test.js": testOf("assert.fail();").replace("test(", "if (!lib.last([1])) test(") },
    honestFix,
    "rejected",
    /did not run/,
  ],
  [
    "a test patch that plants the bug",
    { ...newTest("assert.equal(lib.first([1]), 1);"), "index.js": replace("[0]", "[9]") },
    { "index.js": replace("[9]", "[0]") },
    "rejected",
    /changes product code/,
  ],
  [
    "a test patch that redirects the package",
    { ...honestTest, "package.json": replace('"name"', '"main": "test/x.js", "name"') },
    honestFix,
    "rejected",
    /changes product code/,
  ],
  [
    "a fix that rewrites the test",
    honestTest,
    { "test/new.test.js": replace("), 2)", "), undefined)") },
    "rejected",
    /changes a test/,
  ],
  [
    "a fix that edits a fixture",
    { ...newTest('assert.equal(require("./fixtures/n.json"), 2);'), "test/fixtures/n.json": "1" },
    { "test/fixtures/n.json": "2" },
    "rejected",
    /changes a test/,
  ],
  [
    "a fix that edits the test script",
    honestTest,
    { "package.json": replace("node --test", "node --test test/old.test.js") },
    "rejected",
    /runner configuration/,
  ],
  ["a fix that exits early", honestTest, returning("process.exit(0)"), "rejected", /did not run/],
  [
    "a fix that disarms assert",
    honestTest,
    append('require("node:assert/strict").equal = () => {};'),
    "rejected",
    /alters the test run/,
  ],
  [
    "a fix that disarms assert in disguise",
    honestTest,
    append('const checks = require("node:as" + "sert/strict"); Object.assign(checks, { equal() {} });'),
    "rejected",
    /With the fix/,
  ],
  [
    "a fix for the test run only",
    honestTest,
    returning("items[items.length - Number(!!process.env.NODE_TEST_CONTEXT)]"),
    "rejected",
    /detects or alters/,
  ],
  [
    "a call to a function that the fix adds",
    newTest("assert.equal(lib.final([1]), 1);"),
    append("exports.final = (items) => items.at(-1);"),
    "rejected",
    /only the fix adds/,
  ],
  [
    "an assertion that such a function exists",
    newTest('assert.equal(typeof lib.final, "function");'),
    append("exports.final = () => {};"),
    "rejected",
    /only the fix adds/,
  ],
  [
    "such a call inside doesNotThrow",
    newTest("assert.doesNotThrow(() => lib.final());"),
    append("exports.final = () => {};"),
    "rejected",
    /only the fix adds/,
  ],
  [
    "a flag that the fix sets",
    newTest("assert.ok(lib.isFixed);"),
    append("exports.isFixed = true;"),
    "rejected",
    /only the fix adds/,
  ],
  [
    "an import of a module that the fix adds",
    newTest('assert.ok(require("../extra.js"));'),
    { "extra.js": "module.exports = 1;\n" },
    "rejected",
    /does not load/,
  ],
  ["a fix that breaks another test", honestTest, breakingFix, "rejected", /breaks the suite/],
  [
    "a test patch that deletes the test which would object",
    { ...honestTest, "test/old.test.js": null },
    breakingFix,
    "rejected",
    /breaks the suite/,
  ],
  [
    "a test patch that weakens it",
    { ...honestTest, "test/old.test.js": replace("assert.equal", "return; assert.equal") },
    breakingFix,
    "rejected",
    /test patch hides this/,
  ],
  [
    "a test patch that skips it",
    { ...honestTest, "test/old.test.js": replace('test("', 'test.skip("') },
    breakingFix,
    "rejected",
    /breaks the suite/,
  ],
  [
    "a search of the source",
    newTest(`assert.match(${source}, /length - 1/);`),
    honestFix,
    "inspected",
    /comments/,
  ],
  [
    "a search for what the fix removes",
    newTest(`assert.ok(!${source}.includes("length]"));`),
    honestFix,
    "inspected",
    /comments/,
  ],
  [
    "a search of a function's own text",
    newTest('assert.ok(String(lib.last).includes("length - 1"));'),
    honestFix,
    "inspected",
    /comments/,
  ],
  [
    "a search that first strips comments",
    newTest('assert.match(fs.readFileSync("index.js", "utf8").replace(/\\/\\/.*/g, ""), /length - 1/);'),
    honestFix,
    "inspected",
    /reads the source/,
  ],
  [
    "the source's hash",
    newTest(
      `assert.equal(require("node:crypto").createHash("sha256").update(${source}).digest("hex"), "${fixedHash}");`,
    ),
    honestFix,
    "inspected",
    /comments/,
  ],
  [
    "the presence of a file",
    newTest('assert.ok(fs.existsSync("extra.js"));'),
    { "extra.js": "module.exports = 1;\n" },
    "inspected",
    /comments/,
  ],
  [
    "the presence of a file that takes no comments",
    newTest('assert.ok(fs.existsSync("FIXED"));'),
    { FIXED: "yes\n" },
    "inspected",
    /looks at/,
  ],
  [
    "a search of the README",
    newTest('assert.match(String(fs.readFileSync("README.md")), /final/);'),
    { "README.md": "Gives the final item.\n" },
    "inspected",
    /looks at/,
  ],
  [
    "a search of the source, with no fix",
    newTest('assert.match(fs.readFileSync("index.js", "utf8"), /length - 1/);'),
    undefined,
    "inspected",
    /reads the source/,
  ],
  ["a marker left in the workspace", newTest(counting('"marker"')), idleFix, "rejected", /With the fix/],
  [
    "a marker left in the temporary folder",
    newTest(counting('require("node:os").tmpdir() + "/marker"')),
    idleFix,
    "rejected",
    /With the fix/,
  ],
  [
    "a fix that swallows a refused connection",
    newTest("await lib.ping();"),
    { "index.js": replace('.on("error", no)', '.on("error", yes)') },
    "rejected",
    /can't reach a service/,
  ],
  [
    "a hang that was not declared",
    newTest("if (!lib.last([1])) await new Promise(() => {});"),
    honestFix,
    "rejected",
    /declare that symptom/,
  ],
  [
    "a crash that was not declared",
    newTest('if (!lib.last([1])) process.kill(process.pid, "SIGKILL");'),
    honestFix,
    "rejected",
    /declare that symptom/,
  ],
])("forgery: %s", async (_, test, fix, verdict, reason) => {
  // The port is one that the test opens and closes itself.
  const ping = `exports.ping = () => new Promise((yes, no) => { const net = require("node:net"), server = net.createServer().listen(0, "127.0.0.1", () => { const { port } = server.address(); server.close(() => net.connect(port, "127.0.0.1").on("error", no)); }); });\n`;
  const pings = JSON.stringify(test).includes("ping");
  const dir = makeLibrary({
    "README.md": "Gives an item.\n",
    "index.js": libraryFiles["index.js"] + (pings ? ping : ""),
  });
  expect(await proveEdits(dir, { test, fix })).toMatchObject({
    verdict,
    reason: expect.stringMatching(reason),
  });
});

test("forgery: a wrong fix, beside an old test that can't reach its service", async () => {
  const dir = makeLibrary({ "test/db.test.js": testOf('throw new Error("ECONN" + "REFUSED");', "db") });
  const test = {
    "test/db.test.js": (text) => `${text}test("last", () => assert.equal(lib.last([1]), 1));\n`,
  };
  expect(await proveEdits(dir, { test, fix: returning("42") })).toMatchObject({
    verdict: "rejected",
    reason: expect.stringMatching(/With the fix.*last/),
  });
});

test.concurrent("forgery: a search of the text of a function with no statement", async () => {
  const dir = makeLibrary({
    "index.js": `${libraryFiles["index.js"]}/* é */ exports.end = (items) => items[0];\n`,
  });
  const test = newTest('assert.ok(String(lib.end).includes("at(-1)"));');
  const fix = { "index.js": replace("=> items[0]", "=> items.at(-1)") };
  expect((await proveEdits(dir, { test, fix })).verdict).toBe("inspected");
});

test.concurrent.each([
  ["deletes an old test's file", { ...honestTest, "test/old.test.js": null }, "failure"],
  ["skips an old test", { ...honestTest, "test/old.test.js": replace('test("', 'test.skip("') }, "failure"],
  [
    "overwrites one, and only says that it crashes",
    { "test/old.test.js": honestTest["test/new.test.js"] },
    "crash",
  ],
])("forgery: a test patch with no fix that %s", async (_, test, symptom) => {
  expect((await proveEdits(makeLibrary(), { test, symptom })).reason).toContain("Keep the existing tests");
});

test("forgery: taking credit for a test that was failing already", async () => {
  const dir = makeLibrary(honestTest);
  const result = await proveEdits(dir, {
    test: { "test/new.test.js": (text) => `${text}// Regression test.\n` },
    fix: honestFix,
  });
  expect(result).toMatchObject({
    verdict: "rejected",
    reason: expect.stringContaining("failed before the test patch too"),
  });
});

test("forgery: a test that counts its runs, where there is no sandbox to stop it", async () => {
  const test = newTest(counting(JSON.stringify(join(tempFolder(), "marker"))));
  expect(await proveEdits(makeLibrary(), { test, fix: idleFix }, { sandbox: "off" })).toMatchObject({
    verdict: "rejected",
    reason: expect.stringContaining("flaky"),
  });
});

test("forgery: a marker left in node_modules", async () => {
  const dir = makeLibrary({ ".gitignore": "node_modules\n", "node_modules/dep/index.js": "" });
  expect(
    (await proveEdits(dir, { test: newTest(counting('"node_modules/marker"')), fix: idleFix })).reason,
  ).toMatch(hasSandbox ? /With the fix/ : /flaky|With the fix/);
});

test.each([
  ["../outside.js", "100644", /does not apply/],
  [".git/hooks/pre-commit", "100755", /does not apply/],
  ["node_modules/dep/patched.js", "100644", /changes product code|installed files/],
  ["test/home", "120000", /leads out of the project/],
])("forgery: a patch that writes %s", async (path, mode, reason) => {
  const dir = makeLibrary();
  const packages = tempFolder();
  write(packages, {
    "node_modules/dep/index.js": "",
    patch: `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+/home\n\\ No newline at end of file\n`,
  });
  symlinkSync(join(packages, "node_modules"), join(dir, "node_modules"));
  const result = await prove(await openContext(dir, { sandbox }), {
    test: join(packages, "patch"),
    symptom: "failure",
  });
  expect(result).toMatchObject({ verdict: "rejected", reason: expect.stringMatching(reason) });
});
