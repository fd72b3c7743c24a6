import { expect, test } from "vitest";
import { npmPackages, withPackages } from "../support/installed.ts";
import { describeIf } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { expectRedThenGreen, openProject, proveOnce, shared } from "./run-once.ts";

const source = `exports.last = (items) => items[items.length];
exports.first = (items) => items[0];
exports.head = (text) => text.split("\\n")[0];
`;
const fix = { "index.js": replace("items.length]", "items.length - 1]") };
const breaking = { "index.js": (text) => fix["index.js"](text).replace("items[0]", "items[1]") };

for (const [runner, version, script] of [
  ["tap", "18.8.0", "npm run lint && c8 tap"],
  ["tap", "16.3.10", "tap test/*.js"],
  ["tape", "5.9.0", "nyc tape 'test/**/*.js' | tap-spec"],
]) {
  const installed = await npmPackages({ [runner]: version });
  const file = (...tests) =>
    [`const test = require("${runner}").test;`, 'const lib = require("..");', ...tests].join("\n");
  const check = (name, body) => `test("${name}", (t) => { ${body}; t.end(); });`;
  const lastItem = check("last item", "t.pass('start'); t.equal(lib.last([1, 2]), 2)");
  const bare = () =>
    makeProject({
      "package.json": JSON.stringify({
        scripts: { test: script, lint: "standard" },
        devDependencies: { [runner]: version },
      }),
      "index.js": source,
      "test/old.js": file(check("first item", "t.equal(lib.first([1, 2]), 1)")),
    });
  const project = shared(() => withPackages(bare(), installed));
  const prove = (body, claim) => proveOnce(project(), { test: { "test/new.js": file(body) }, ...claim });

  describeIf(Boolean(installed), "the npm registry", `${runner} ${version}`, () => {
    test("a failed assertion is red, then green in the suite behind its wrappers", async () => {
      const claim = { test: { "test/new.js": file(lastItem) }, fix };
      expect((await expectRedThenGreen(project(), claim)).sort()).toEqual(["first item", "last item"]);
    });

    test("tells an error of the target's from the test's own, and from a file that does not load", async () => {
      const edits = {
        "test/null.js": file(check("null", "t.equal(lib.head(null), '')")),
        "test/typo.js": file(check("typo", "lib.hed('a')")),
        "test/unloaded.js": file("require('./missing')"),
      };
      const { results } = await (await openProject(project())).run(edits, { files: Object.keys(edits) });
      const failureIn = (path) => results.find((result) => result.file === path && result.failure).failure;
      expect(
        Object.keys(edits)
          .map(failureIn)
          .map(({ kind }) => kind),
      ).toEqual(["error", "error", "load"]);
      expect(failureIn("test/null.js").frames[0]).toBe("index.js");
      expect(failureIn("test/typo.js").frames[0]).toBe("test/typo.js");
    });

    test("names the test that a fix breaks, in the suite and in its file alone", async () => {
      const { run } = await openProject(project());
      for (const files of [undefined, ["test/old.js"]]) {
        const { results } = await run(breaking, { files, anchor: "test/old.js" });
        expect(results).toMatchObject([{ id: "test/old.js > first item", status: "failed" }]);
      }
    });

    // The test above shows each kind of run that this takes.
    if (runner === "tape") {
      test("that fix is rejected", async () => {
        const result = await prove(lastItem, { fix: breaking });
        expect(result).toMatchObject({
          verdict: "rejected",
          reason: expect.stringMatching(/test\/old.js > first item/),
        });
      });
    }

    test("a fix that exits early is not green", async () => {
      const exiting = { "index.js": replace("items[items.length]", "process.exit(0)") };
      expect((await prove(lastItem, { fix: exiting })).verdict).toBe("rejected");
    });

    test("without the runner installed, says how to get it", async () => {
      const result = await proveOnce(bare(), { test: { "test/new.js": file(check("x", "t.fail()")) } });
      expect(result).toMatchObject({ verdict: "not-run", reason: expect.stringContaining("npm install") });
    });
  });
}
