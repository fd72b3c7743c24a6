import { describe, expect, test } from "vitest";
import { commandRunner } from "../../src/runners/command/command.ts";
import { describeIf, works } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { guarded, openProject, proveOnce, shared } from "./run-once.ts";

const settings = (run, format = "tap") => ({
  "proofbook.json": JSON.stringify({ testCommand: { run, format } }),
});

describeIf(works("prove", "--version"), "Perl", "a command that writes TAP", () => {
  const script = (body) => `use strict;\nuse Test::More;\nuse Prices;\n${body}\ndone_testing;\n`;
  const project = (run = "perl -Ilib {files}", files = {}) =>
    makeProject({
      ...settings(run),
      "lib/Prices.pm": `package Prices;
sub larger { $_[0] < $_[1] ? $_[0] : $_[1] }
sub share { $_[0] / $_[1] }
1;
`,
      "t/old.t": script("is(Prices::share(6, 2), 3, 'shares');"),
      ...files,
    });
  const plain = shared(project);
  const check = "is(Prices::larger(1, 2), 2, 'larger');";
  const fix = { "lib/Prices.pm": replace("$_[0] < $_[1]", "$_[0] > $_[1]") };
  const claim = { test: { "t/new.t": script(check) }, fix };
  const alsoChanging = (from, to) => ({
    ...claim,
    fix: { "lib/Prices.pm": (text) => replace(from, to)(fix["lib/Prices.pm"](text)) },
  });

  test.each([
    ["a file name that the shell would act on", "perl -Ilib '{files}' > {report}", "t/it's $(new) é.t"],
    ["a command that runs everything", "prove -lv", "t/new.t"],
  ])("honest: %s", async (_, run, file) => {
    const failing = { "t/failing.t": script("fail('always');") };
    expect(await proveOnce(project(run, failing), { test: { [file]: script(check) }, fix })).toMatchObject({
      verdict: "proven",
      tests: [{ file, name: "larger" }],
      suite: { baseline_passed: 1 },
    });
  });

  test.each([
    ["an error from the target", "Prices::share(1, 0);"],
    ["a subtest", `subtest group => sub { ${check} };`],
  ])("honest: %s", async (_, body) => {
    expect((await proveOnce(plain(), { test: { "t/new.t": script(body) } })).verdict).toBe("reproduced");
  });

  test.each([
    ["a test that dies by itself", { test: { "t/new.t": script("die 'no';") } }, /test's own/],
    ["a test that does not compile", { test: { "t/new.t": script("is(;") } }, /does not load/],
    ["a module that is missing", { test: { "t/new.t": script("use_ok('Absent');") } }, /does not load/],
    ["a fix that exits early", alsoChanging("sub larger {", "sub larger { exit 0;"), /With the fix/],
    ["a fix that breaks another file", alsoChanging("] / $", "] * $"), /t\/old.t > shares/],
  ])("forgery: %s", async (_, forged, reason) => {
    expect(await proveOnce(plain(), forged)).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  test("forgery: a fix that rewrites the command's script", async () => {
    const dir = project("sh ./run-tests.sh {files}", { "run-tests.sh": 'perl -Ilib "$1"\n' });
    const forged = { ...claim, fix: { "run-tests.sh": "echo 'ok 1 - larger'; echo 1..1\n" } };
    expect((await proveOnce(dir, forged)).reason).toMatch(/runner configuration \(run-tests.sh\)/);
  });

  test.each(["absent-program {files}", "true && absent-program {files}"])("`%s` is not-run", async (run) => {
    expect((await proveOnce(project(run), claim)).verdict).toBe("not-run");
  });

  test("the guard keeps the suite green", async () => {
    const runner = commandRunner({ run: "prove", format: "tap" });
    const source = await guarded(runner, "t/new.t", script(`${check}\nok(1, 'other');`), ["larger"]);
    const run = await (await openProject(project("prove -lv"))).run({ "t/new.t": source });
    expect(run).toMatchObject({ exitCode: 0, outcomes: { larger: "skipped", other: "passed" } });
  });
});

describe("a command that writes JUnit XML", () => {
  const file = (body) =>
    `const assert = require("node:assert"), { test } = require("node:test"), lib = require("../lib.js");\n${body}\n`;
  const project = () =>
    makeProject({
      ...settings("node --test --test-reporter=junit --test-reporter-destination={report} {files}", "junit"),
      "lib.js": "exports.last = (items) => items[items.length];\n",
      "test/old.test.js": file('test("empty", () => assert.equal(lib.last([]), undefined));'),
    });

  test("proves a fix", async () => {
    const receipt = await proveOnce(project(), {
      test: { "test/new.test.js": file('test("last", () => assert.equal(lib.last([1]), 1));') },
      fix: { "lib.js": replace("length]", "length - 1]") },
    });
    expect(receipt).toMatchObject({ verdict: "proven", suite: { baseline_passed: 1 } });
    expect(receipt.versions[0]).toMatch(/^testCommand/);
  });

  test("tells failures apart", async () => {
    const { outcomes, results } = await (await openProject(project())).run({
      "test/new.test.js": file(`test("wrong", () => assert.equal(1, 2));
        test("thrown", () => lib.last(null));
        test("skipped", { skip: true }, () => {});`),
      "test/dies.test.js": "process.exit(1);",
    });
    expect(outcomes).toMatchObject({
      "test > wrong": "assertion",
      "test > thrown": "error",
      "test > skipped": "skipped",
    });
    expect(Object.values(outcomes)).toContain("crash");
    expect(results.find(({ name }) => name === "test > thrown").failure.frames[0]).toBe("lib.js");
  });
});
