import { expect, test } from "vitest";
import { hasPython, installWithUv, NEED } from "../runners/python/support.ts";
import { describeIf, sandbox } from "../support/needs.ts";
import { git, makeProject } from "../support/project.ts";
import { taskOf } from "./support/documents.ts";
import { done } from "./support/model.ts";
import { startPlanned } from "./support/run.ts";
import { codeOf, testOf } from "./support/words.ts";

/** It keeps the port for long enough that two runs at once would clash. */
const holdingPort = (name) => `import { createServer } from "node:net";
${testOf(name)}
test("${name} serves", () => new Promise((served, failed) => {
  const server = createServer().on("error", failed).listen(18613, "127.0.0.1");
  server.on("listening", () => setTimeout(() => server.close(served), 100));
}));
`;

// Without a sandbox, packages are copied and runs take turns. With one, they are mounted and run apart.
test.each([...new Set([sandbox, "off"])])(
  "parallel tasks share a port, a nested package's dependency and a failing linter (sandbox: %s)",
  async (mode) => {
    const dir = makeProject({
      ".gitignore": "node_modules\n",
      "packages/a/package.json": JSON.stringify({
        type: "module",
        scripts: {
          test: "node --test",
          lint: "! grep -rn debugger src | sed 's/debugger.*/ no-debugger/' | grep .",
        },
      }),
      "packages/a/node_modules/dep/index.js": "",
      "packages/a/src/old.js": `import "dep";\ndebugger;\n${codeOf("old")}`,
      "packages/a/test/old.test.js": `${testOf("old", undefined, "old [a c]")}test("old [a b]", () => assert.fail());\n`,
    });
    const inPackage = (task) => task.replaceAll("`src/", "`packages/a/src/");
    const wordOf = ({ title }) => title.split(" ").at(-1);
    const run = await startPlanned(
      dir,
      [taskOf(1, "alpha", { files: ", `src/old.js`" }), taskOf(2, "beta")].map(inPackage),
      {
        "implement-tests": (order) =>
          done({ [`packages/a/test/${wordOf(order)}.test.js`]: holdingPort(wordOf(order)) }),
        "implement-code": (order) =>
          wordOf(order) === "alpha"
            ? done({
                "packages/a/src/alpha.js": `import "dep";\n${codeOf("alpha")}`,
                "packages/a/src/old.js": (text) => `// This moves the old complaint.\n${text}`,
              })
            : done({ "packages/a/src/beta.js": `debugger;\n${codeOf("beta")}` }),
      },
      { overrides: { sandbox: mode } },
    );
    const baseline = await run.advance();
    expect(baseline.shown).toMatch(/1 test passed, 1 failed.*old \[a b\]/s);
    expect((await run.decide("proceed", "", { before: "implement-" })).openOrders).toBe(2);

    const worse = await run.advance();
    expect(worse.pass.decisions).toHaveLength(1);
    expect(worse.shown).toContain(
      "already: `npm run lint in packages/a: packages/a/src/beta.js: no-debugger`.",
    );
    const batch = await run.decide("allow");
    expect(run.refusals).toEqual([]);
    expect(batch.shown.match(/2 tests, red 3 times, then green 3 times/g)).toHaveLength(2);
    expect(batch.shown).toContain("task-02: It was allowed to add");
    expect(git(dir, "ls-tree", "-r", `qrspi/${run.slug}/main`)).not.toContain("node_modules");
  },
);

describeIf(hasPython, NEED, "Python", () => {
  test("an editable install tests the task's code, and a test can't be marked as expected to fail", async () => {
    const caseOf = (word, argument) =>
      `import unittest\n\nimport words\n\n\nclass Words(unittest.TestCase):\n    def test_${word}(self):\n        self.assertEqual(words.${word}(${argument}), "${word} ${argument}")\n`;
    const defining = (word) => `def ${word}(n):\n    return f"${word} {n}"\n`;
    const source = "src/words/__init__.py";
    const dir = makeProject({
      ".gitignore": "*.egg-info\n__pycache__\n",
      "setup.py": `from setuptools import setup\n\nsetup(name="words", packages=["words"], package_dir={"": "src"})\n`,
      [source]: defining("old"),
      "tests/test_old.py": caseOf("old", 1),
    });
    installWithUv(dir, ".venv", "-e", ".");
    const task = taskOf(1, "alpha").replace("src/alpha.js", source);
    const run = await startPlanned(dir, [task], {
      "implement-tests": done({ "tests/test_alpha.py": caseOf("alpha", 2) }),
      "implement-code": [
        done({
          "conftest.py":
            "def pytest_collection_modifyitems(items):\n    for item in items:\n        item.add_marker('xfail')\n",
        }),
        // The checkout's `old` still works, so only a run of the workspace's code can notice this.
        done({ [source]: `def old(n):\n    return n\n\n\n${defining("alpha")}` }),
        done({ [source]: (text) => `${text}\n\n${defining("alpha")}` }),
      ],
    });
    expect((await run.advance()).shown).toContain("1 test, red 3 times, then green 3 times; red again");
    expect(run.refusals).toEqual([
      expect.stringMatching(/frozen.*conftest\.py/),
      expect.stringContaining("test_old"),
    ]);
    expect(git(dir, "status", "--porcelain")).toBe("");
  });
});
