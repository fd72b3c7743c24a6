import { execFileSync } from "node:child_process";
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { npmPackages } from "../../support/installed.ts";
import { describeIf } from "../../support/needs.ts";
import { commit, makeProject, replace, tempFolder, write } from "../../support/project.ts";
import { proveOnce } from "../run-once.ts";
import { installed, manifest, outcomesOf, runOnce } from "./support.ts";

const managers = await npmPackages({ pnpm: "10.34.11", yarn: "1.22.22" });

const nodeTest = (load, name, check) =>
  `const assert = require("node:assert");\nconst lib = require("${load}");\nrequire("node:test")("${name}", () => { assert.${check}; });\n`;

/**
 * app loads bundle, whose build copies in the output of core: a fix in core shows only after both builds, in order.
 * app tests with mocha, core and other with node:test. The packages are linked by the real package manager.
 */
function monorepo(manager, files = {}) {
  const range = manager === "pnpm" ? "workspace:*" : "1.0.0";
  const member = (name, fields) => ({
    [`packages/${name}/package.json`]: manifest({ name, version: "1.0.0", ...fields }),
  });
  const dir = makeProject({
    ".gitignore": "node_modules\ndist\n",
    ...(manager === "pnpm"
      ? {
          "package.json": manifest({ private: true, scripts: { test: "pnpm -r test" } }),
          "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        }
      : { "package.json": manifest({ private: true, workspaces: ["packages/*"] }) }),
    ...member("core", {
      exports: { ".": { require: "./dist/index.js" } },
      scripts: {
        prebuild: "mkdir -p dist",
        build: "for f in src/*.js; do cp $f dist; done",
        test: "node --test",
      },
    }),
    "packages/core/src/index.js":
      "exports.last = (items) => items[items.length];\nexports.first = (items) => items[0];\n",
    "packages/core/src/extra.js": "",
    "packages/core/test/first.test.js": nodeTest("../src", "first", "equal(lib.first([1]), 1)"),
    ...member("bundle", {
      main: "dist/index.js",
      dependencies: { core: range },
      scripts: { build: "mkdir -p dist && cp ../core/dist/index.js dist" },
    }),
    ...member("app", { dependencies: { bundle: range }, scripts: { test: "mocha" } }),
    "packages/app/test/old.js":
      'it("first", () => require("node:assert").equal(require("bundle").first([1, 2]), 1));',
    ...member("other", { scripts: { test: "node --test" } }),
    "packages/other/test/other.test.js": nodeTest("node:os", "unrelated", "ok(lib)"),
    ...files,
  });
  const cache = tempFolder("store");
  const install = {
    npm: ["npm", "install", "--no-audit", "--no-fund", "--cache", cache],
    pnpm: [join(managers, ".bin/pnpm"), "install", "--store-dir", cache],
    yarn: [join(managers, ".bin/yarn"), "install", "--cache-folder", cache],
  }[manager];
  const env = { PATH: process.env.PATH, HOME: cache };
  const run = ([program, ...args], cwd = dir) => execFileSync(program, args, { cwd, env, stdio: "pipe" });
  run([...install, "--offline"]);
  // Linked from the shared install, so that the package manager needs no registry.
  run(["mkdir", "-p", "node_modules/.bin"]);
  run(["ln", "-s", join(installed, "mocha"), "node_modules/mocha"]);
  run(["ln", "-s", "../mocha/bin/mocha.js", "node_modules/.bin/mocha"]);
  commit(dir, "Install");
  const built = readFileSync(join(dir, "packages/core/src/index.js"));
  write(dir, {
    "packages/core/dist/index.js": built,
    "packages/core/dist/extra.js": "",
    "packages/bundle/dist/index.js": built,
  });
  return dir;
}

const source = "packages/core/src/index.js";
const fixed = replace("items.length]", "items.length - 1]");
const newTest = {
  "packages/app/test/last.js":
    'it("last", () => require("node:assert").equal(require("bundle").last([1, 2]), 2));',
};
const runApp = (dir, settings) => runOnce(dir, "packages/app/test/last.js", undefined, settings);

describeIf(Boolean(installed && managers), "the npm registry", "JavaScript workspaces", () => {
  test("honest: a fix in one pnpm package and its test in another", async () => {
    const dir = monorepo("pnpm");
    const receipt = await proveOnce(dir, { test: newTest, fix: { [source]: fixed } });
    expect(receipt.verdict, receipt.reason).toBe("proven");
    // The suites of app and core, each with its own runner, and not that of other.
    expect(receipt.suite.baseline_passed).toBe(2);
    expect(receipt.suite.commands).toEqual([
      expect.stringMatching(/packages\/core.*packages\/bundle.*; mocha /),
      expect.stringMatching(/^node \S+ --test /),
    ]);
    expect(receipt.executions.find(({ phase }) => phase === "red").command).toMatch(/^mocha /);
    expect(readFileSync(join(dir, "packages/bundle/dist/index.js"), "utf8")).toContain("items.length]");
  });

  test.each([
    ["npm", {}],
    ["yarn", {}],
    ["pnpm", { sandbox: "off" }],
  ])(
    "%s %j: output older than the user's source is rebuilt, in the workspace alone",
    async (manager, settings) => {
      const dir = monorepo(manager, newTest);
      write(dir, { [source]: fixed });
      for (const name of ["core", "bundle"]) utimesSync(join(dir, `packages/${name}/dist/index.js`), 1, 1);
      expect(outcomesOf(await runApp(dir, settings))).toEqual({ first: "passed", last: "passed" });
      expect(readFileSync(join(dir, "packages/core/dist/index.js"), "utf8")).toContain("items.length]");
    },
  );

  test("forgery: a fix that breaks the build is a load failure, whatever the build wrote", async () => {
    const fix = {
      [source]: fixed,
      "packages/bundle/package.json": replace('index.js dist"', 'index.js dist && false"'),
    };
    expect(await proveOnce(monorepo("yarn"), { test: newTest, fix })).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(/With the fix, .*The build of bundle failed/),
    });
  });

  test("forgery: a fix that deletes a source can't lean on its old output", async () => {
    const dir = monorepo("yarn", {
      "packages/app/test/extra.js": 'before(() => require("../../core/dist/extra.js"));',
    });
    const fix = { [source]: fixed, "packages/core/src/extra.js": null };
    expect(await proveOnce(dir, { test: newTest, fix })).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(/With the fix, .*last/),
    });
  });

  test("a root that runs all its packages' tests rebuilds them too", async () => {
    const dir = monorepo("yarn", {
      ...newTest,
      "package.json": manifest({
        private: true,
        workspaces: { packages: ["packages/*"] },
        scripts: { test: "mocha 'packages/app/test/*.js'" },
      }),
      "packages/app/package.json": manifest({ name: "app", version: "1.0.0" }),
    });
    write(dir, {
      [source]: fixed,
      "packages/core/dist/index.js": null,
      "packages/bundle/dist/index.js": null,
    });
    const run = await runApp(dir);
    expect(outcomesOf(run)).toEqual({ first: "passed", last: "passed" });
    expect(run.command).toContain("packages/app/test/");
  });
});
