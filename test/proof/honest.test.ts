// Honest claims in awkward repositories. Each runner's tests hold those of its own language.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { applyClaim } from "../../src/proof/claim.ts";
import {
  honestFix,
  honestTest,
  libraryFiles,
  makeLibrary,
  newTest,
  returning,
  runNumber,
  testOf,
} from "../support/library.ts";
import { sandbox } from "../support/needs.ts";
import { commit, git, makePatches, makeProject, replace, tempFolder, write } from "../support/project.ts";
import { proveEdits } from "../support/prove.ts";

const source = libraryFiles["index.js"];
const crlf = (text) => text.replaceAll("\n", "\r\n");
const withLast = (body) => ({ "index.js": source.replace("return items[items.length];", body) });
const serving = `const server = require("node:http").createServer((_, response) => response.end(String(lib.last([1, 2]))));
  await new Promise((listening) => server.listen(47811, "127.0.0.1", listening));
  t.after(() => { server.closeAllConnections(); server.close(); });
  const body = await (await fetch("http://127.0.0.1:47811")).text();`;
const after = (dir, prepare) => {
  prepare(dir);
  return dir;
};

const requiring = (...modules) => ({
  "index.js": `${source}${modules.map((name) => `require("${name}");`).join(" ")}\n`,
});
const latin1 = (text) => ({ "index.js": Buffer.from(`#!/usr/bin/env node\n// caf\xe9\n${text}`, "latin1") });

// A proof takes 13 runs, so each row tries an awkward claim in an awkward repository. Either can fail it.
test.each([
  {
    claim: "a test added to an existing file",
    test: { "test/old.test.js": (text) => `${text}test("last", () => assert.equal(lib.last([1]), 1));\n` },
    amid: "staged, unstaged, untracked and deleted work",
    repository: () =>
      after(makeLibrary({ "index.js": "", "test/gone.test.js": "" }), (dir) => {
        write(dir, { "staged.js": "" });
        git(dir, "add", "staged.js");
        write(dir, {
          ...requiring("./staged", "./untracked"),
          "untracked.js": "",
          "test/gone.test.js": null,
        });
      }),
  },
  {
    claim: "an old test that expected the bug",
    files: { "test/wrong.test.js": testOf("assert.equal(lib.last([1]), undefined);") },
    test: { "test/wrong.test.js": replace("undefined", "1") },
    amid: "a suite that is already red",
    repository: (files) =>
      makeLibrary({
        ...files,
        "test/red.test.js": testOf("assert.fail();"),
        "test/broken.test.js": "syntax error(",
      }),
  },
  {
    claim: "a new case in test data alone",
    files: {
      "test/table.test.js": testOf(
        'for (const [items, last] of require("./fixtures/cases.json")) assert.equal(lib.last(items), last);',
      ),
      "test/fixtures/cases.json": "[]",
      "package.json": '{ "scripts": { "test": "node --test" }, "devDependencies": { "absent": "1" } }\n',
      "test/optional.test.js": 'require("absent");\n',
    },
    test: { "test/fixtures/cases.json": "[[[1], 1]]" },
    amid: "a submodule, and a test file that lacks its dependency",
    repository: (files) =>
      after(makeLibrary({ ...files, ...requiring("./deps/sub/sub.js") }), (dir) => {
        git(dir, "submodule", "add", "-q", makeProject({ "sub.js": "" }), "deps/sub");
        commit(dir, "Add a submodule");
      }),
  },
  {
    claim: "a fix with a new module, a new helper and a changelog",
    fix: {
      ...returning('require("./end.js").endOf(items)'),
      "end.js": "exports.endOf = (items) => items.at(-1);\n",
      "CHANGELOG.md": "Fixed.\n",
    },
    amid: "ignored generated code and data",
    repository: () =>
      makeLibrary({
        ".gitignore": "parser.js\ntable.json\ndist/\n",
        "parser.js": "",
        "table.json": "{}",
        "dist/x.dat": "",
        "index.js": `${source}require("./parser"); require("./table.json"); require("fs").statSync(__dirname + "/dist/x.dat");\n`,
      }),
  },
  {
    claim: "a fix that adds a data file",

    fix: { ...returning('items[items.length - require("./offset.json")]'), "offset.json": "1\n" },
    amid: "a dependency that only a nested package has",
    repository() {
      const files = Object.entries({ ...libraryFiles, ...requiring("dep"), "node_modules/dep/index.js": "" });
      const nested = Object.fromEntries(files.map(([path, text]) => [`packages/a/${path}`, text]));
      return join(makeProject({ ".gitignore": "node_modules\n", ...nested }), "packages/a");
    },
  },
  {
    claim: "a fix to what the package exports",
    files: {
      "package.json": '{ "main": "old.js" }\n',
      "old.js": "exports.version = 1;\n",
      "new.js": "exports.version = 2;\n",
    },
    test: newTest('assert.equal(require("..").version, 2);'),
    fix: { "package.json": '{ "main": "new.js" }\n' },
    amid: "a linked worktree with a detached HEAD",
    repository: (files) =>
      after(join(tempFolder(), "linked"), (dir) =>
        git(makeLibrary(files), "worktree", "add", "-q", "--detach", dir),
      ),
  },
  {
    claim: "a test of how a refused connection is handled",
    test: newTest('assert.equal(lib.last(["ECONNREFUSED"]), "ECONNREFUSED");'),
    amid: "a quality/ folder that is the project's own",
    repository: () => makeLibrary({ "quality/score.js": "", ...requiring("./quality/score") }),
  },
  {
    claim: "a test that opens a port",
    test: newTest(`${serving} assert.equal(body, "2");`),
    amid: "a suite that litters its folder",
    repository: () =>
      makeLibrary({
        "test/litter.test.js": testOf(
          'fs.mkdirSync("out"); fs.writeFileSync("package.json", "{}");',
          "litters",
        ),
      }),
  },
  {
    claim: "a fix inside a multi-line string",
    files: withLast("return `a\nb\n`;"),
    test: newTest('assert.equal(lib.last(), "a\\nc\\n");'),
    fix: { "index.js": replace("\nb\n", "\nc\n") },
    amid: "tests that hold a fixed port",
    repository: (files) =>
      makeLibrary({ ...files, "test/port.test.js": testOf(`${serving} assert.ok(body);`, "serves") }),
  },
  {
    claim: "a fix to data and templates, which also deletes a module that hid another",
    files: {
      ...withLast(
        'return [require("./limits.json").most, require("./end"), ...["a.md", "a.yaml"].map((name) => String(require("fs").readFileSync(name)))];',
      ),
      "limits.json": '{ "most": 1 }\n',
      "end.js": "module.exports = 1;\n",
      "end/index.js": "module.exports = 2;\n",
      "a.md": "Helo\n",
      "a.yaml": "n: 1\n",
    },
    test: newTest('assert.deepEqual(lib.last(), [2, 2, "Hello\\n", "n: 2\\n"]);'),
    fix: { "limits.json": '{ "most": 2 }\n', "end.js": null, "a.md": "Hello\n", "a.yaml": "n: 2\n" },
    amid: "no git, and spaces and accents in the path",
    repository: (files) => makeLibrary(files, { inGit: false, name: "mon café (copie)" }),
  },
  {
    claim: "a test that reads what the code wrote",
    files: withLast('require("fs").writeFileSync("out.txt", "wrong");'),
    test: newTest('lib.last(); assert.equal(fs.readFileSync("out.txt", "utf8"), "right");'),
    fix: { "index.js": replace("wrong", "right") },
    amid: "no commit yet",
    repository: (files) => after(makeLibrary(files, { inGit: false }), (dir) => git(dir, "init", "-q")),
  },
  {
    claim: "Latin-1 source under a shebang",
    files: latin1(source),
    fix: latin1(honestFix["index.js"](source)),
    amid: "hooks and filters, which must not run",
    repository: (files) =>
      after(makeLibrary({ ...files, ".gitattributes": "*.js filter=trap\n" }), (dir) => {
        for (const key of ["filter.trap.clean", "filter.trap.smudge", "core.fsmonitor"])
          git(dir, "config", key, "echo broken; exit 1");
        git(dir, "config", "filter.trap.required", "true");
      }),
  },
  {
    claim: "a test file with an awkward name",
    test: { "test/-é [1] x.test.js": crlf(honestTest["test/new.test.js"]) },
    amid: "CRLF source",
    repository: () => makeLibrary({ "index.js": crlf(source) }),
  },
])("honest: $claim; $amid", async ({ repository, files, test = honestTest, fix = honestFix }) => {
  const result = await proveEdits(repository(files), { test, fix });
  expect(result, result.reason).toMatchObject({
    verdict: "proven",
    suite: { baseline_passed: expect.toSatisfy((passed) => passed >= 1) },
  });
});

test.each([
  ["with CRLF and a byte order mark", source, (text) => `\uFEFF${crlf(text)}`],
  ["as UTF-16 by PowerShell", source, (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le")],
  [
    "under a mail header, from a checkout with other line endings",
    crlf(source),
    (text) => `Subject: Fix\n\nA title on top.\n\n${text.trimEnd()}`,
  ],
])("honest: patches saved %s give the trees that clean ones do", async (_, onDisk, save) => {
  const { snapshots } = await openContext(makeLibrary({ "index.js": onDisk }), { sandbox });
  const base = await snapshots.take();
  const [test, fix] = makePatches(makeLibrary(), honestTest, honestFix).map((file) => readFileSync(file));
  const clean = await applyClaim(snapshots, base, { test, fix });
  expect(clean).toHaveProperty("green");
  const [savedTest, savedFix] = [test, fix].map((patch) => Buffer.from(save(String(patch))));
  expect(await applyClaim(snapshots, base, { test: savedTest, fix: savedFix })).toEqual(clean);
});

test.concurrent.each([
  // As deaf as an endless loop, and it leaves the processor to the other tests.
  ["hang", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);"],
  ["crash", 'process.kill(process.pid, "SIGKILL");'],
])("honest: a declared %s, in an old test, with a fix that can't load as comments", async (symptom, body) => {
  const rules =
    'for (const name of require("fs").readdirSync(__dirname + "/rules")) require("./rules/" + name);';
  const dir = makeLibrary({ "index.js": `${withLast(body)["index.js"]}${rules}\n`, "rules/a.json": "{}" });
  const result = await proveEdits(dir, {
    test: { "test/old.test.js": replace("assert.equal", 'lib.last(["b.json"]); assert.equal') },
    fix: { "index.js": replace(body, "return items.at(-1);"), "rules/b.json": "{}" },
    symptom,
  });
  expect(result.verdict, result.reason).toBe("proven");
});

// Without a sandbox a test can count its runs, which makes these flaky in a way that is not left to chance.
const everyOtherRun = () => `${runNumber()} % 2`;

test.concurrent("honest: a declared intermittent failure", async () => {
  const body = `return ${everyOtherRun()} ? items.at(-1) : 0;`;
  const claim = {
    test: honestTest,
    fix: { "index.js": replace(body, "return items.at(-1);") },
    symptom: "intermittent",
  };
  const result = await proveEdits(makeLibrary(withLast(body)), claim, { sandbox: "off" });
  expect(result.verdict, result.reason).toBe("proven");
  expect(result.executions.filter(({ phase }) => phase === "green").length).toBeGreaterThan(10);
});

test.concurrent("honest: a flaky suite", async () => {
  const flaky = { "test/flaky.test.js": testOf(`assert.ok(${everyOtherRun()});`, "flaky") };
  const result = await proveEdits(
    makeLibrary(flaky),
    { test: honestTest, fix: honestFix },
    { sandbox: "off" },
  );
  expect(result).toMatchObject({ verdict: "proven", suite: { flaky_tests: ["test/flaky.test.js > flaky"] } });
});

test.concurrent("honest: an old test of the same file that fails in the first red run alone", async () => {
  const once = `assert.notEqual(${runNumber()}, 2);`;
  const test = {
    "test/flaky.test.js": (text) => `${text}test("last", () => assert.equal(lib.last([1]), 1));\n`,
  };
  const dir = makeLibrary({ "test/flaky.test.js": testOf(once, "flaky") });
  expect(await proveEdits(dir, { test, fix: honestFix }, { sandbox: "off" })).toMatchObject({
    verdict: "proven",
    tests: [{ name: "last" }],
    revised_tests: [],
  });
});

test.concurrent("honest: a new case in test data, with no fix", async () => {
  const table = testOf(
    'for (const last of require("./fixtures/cases.json")) assert.equal(lib.last([last]), last);',
  );
  const dir = makeLibrary({ "test/table.test.js": table, "test/fixtures/cases.json": "[]" });
  expect((await proveEdits(dir, { test: { "test/fixtures/cases.json": "[1]" } })).verdict).toBe("reproduced");
});

test.concurrent("honest: a test in a new package of its own", async () => {
  const test = {
    "test/apart/package.json": libraryFiles["package.json"],
    "test/apart/new.test.js": honestTest["test/new.test.js"].replace("../", "../../"),
  };
  const result = await proveEdits(makeLibrary(), { test });
  expect(result.verdict, result.reason).toBe("reproduced");
});

test.concurrent("an ignored folder is reported as missing, never as red", async () => {
  const files = {
    ".gitignore": "data\n",
    "data/x.csv": "",
    ...withLast('require("fs").readdirSync("data");'),
  };
  expect(await proveEdits(makeLibrary(files), { test: honestTest })).toMatchObject({
    verdict: "not-run",
    reason: expect.stringContaining("needs the ignored file data."),
  });
});

test.concurrent("an ignored .env is reported as missing, never as red, until it is granted", async () => {
  const dir = makeLibrary({
    ".gitignore": ".env\n",
    ".env": "A=1\n",
    ...withLast('require("fs").readFileSync(__dirname + "/.env"); return items[items.length];'),
  });
  const claim = { test: honestTest, fix: honestFix };
  expect(await proveEdits(dir, claim)).toMatchObject({
    verdict: "not-run",
    reason: expect.stringContaining("needs the ignored file .env"),
  });
  expect((await proveEdits(dir, claim, { grants: { paths: [join(dir, ".env")] } })).verdict).toBe("proven");
});
