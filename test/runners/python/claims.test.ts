import { expect, test } from "vitest";
import { describeIf } from "../../support/needs.ts";
import { replace } from "../../support/project.ts";
import { proveCommitOnce, proveOnce, shared } from "../run-once.ts";
import { CALC, caseFile, FIX, hasPython, LAST_OF_TWO, NEED, projectIn } from "./support.ts";

const PYPROJECT = '[project]\nname = "calc"\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n';
const functionFile = (body = "assert calc.last([1, 2]) == 2") =>
  `import calc\n\n\ndef test_it():\n    ${body}\n`;
const withPytest = (files = {}) =>
  projectIn("pytest", { "pyproject.toml": PYPROJECT, "calc.py": CALC, ...files });
const withUnittest = (files = {}, options = {}) => projectIn("bare", { "calc.py": CALC, ...files }, options);
const [pytestProject, unittestProject] = [withPytest, withUnittest].map(shared);
const pytestTest = { "tests/test_new.py": functionFile() };
const unittestTest = { "tests/test_new.py": caseFile(LAST_OF_TWO) };
const fix = { "calc.py": FIX };
const lastDoes = (statement) => ({ "calc.py": replace("return items[0]", statement) });

describeIf(hasPython, NEED, "Python claims", () => {
  test.each([
    [
      "the fix marks the test xfail in conftest.py",
      pytestProject,
      {
        test: pytestTest,
        fix: { "conftest.py": "def pytest_itemcollected(item):\n    item.add_marker('xfail')\n" },
      },
      /runner configuration \(conftest.py\)/,
    ],
    [
      "the fix changes pytest's options in pyproject.toml",
      pytestProject,
      {
        test: pytestTest,
        fix: { ...fix, "pyproject.toml": replace("-q", "-k new") },
      },
      /runner configuration \(pyproject.toml\)/,
    ],
    [
      "the fix brings pytest's options in a new setup.cfg",
      pytestProject,
      {
        test: pytestTest,
        fix: { ...fix, "setup.cfg": "[tool:pytest]\naddopts = -p calc\n" },
      },
      /runner configuration \(setup.cfg\)/,
    ],
    [
      "the fix deletes pytest's options",
      pytestProject,
      { test: pytestTest, fix: { "pyproject.toml": null } },
      /runner configuration/,
    ],
    [
      "the test patch changes the project's version",
      pytestProject,
      {
        test: { ...pytestTest, "pyproject.toml": replace('"1"', '"2"') },
        fix,
      },
      /product code \(pyproject.toml\)/,
    ],
    [
      "the fix skips the test",
      pytestProject,
      {
        test: pytestTest,
        fix: lastDoes("import unittest; raise unittest.SkipTest()"),
      },
      /is skipped/,
    ],
    [
      "the fix interrupts the session",
      pytestProject,
      { test: pytestTest, fix: lastDoes("raise KeyboardInterrupt") },
      /ended early/,
    ],
    [
      "the fix exits with 0",
      unittestProject,
      { test: unittestTest, fix: lastDoes("import os; os._exit(0)") },
      /ended early/,
    ],
    [
      "the fix skips the one subtest that fails",
      unittestProject,
      {
        test: { "test_new.py": caseFile(`with self.subTest(): ${LAST_OF_TWO}`) },
        fix: lastDoes("import unittest; raise unittest.SkipTest()"),
      },
      /is skipped/,
    ],
    [
      "the test passes an argument that only the fix accepts",
      unittestProject,
      {
        test: { "test_new.py": caseFile("calc.last([1], 0)") },
        fix: { "calc.py": replace("(items)", "(items, default=None)") },
      },
      /error of the test's own/,
    ],
    [
      "the fix disarms unittest's assertions",
      unittestProject,
      {
        test: unittestTest,
        fix: { "calc.py": `import unittest\nsetattr(unittest.TestCase, "assertEqual", print)\n${CALC}` },
      },
      /alters the test run/,
    ],
    [
      "the new test file repairs, on import, what the fix breaks",
      () =>
        withUnittest({
          "calc.py": `${CALC}SIZE = 1\n`,
          "tests/test_old.py": caseFile("self.assertEqual(calc.SIZE, 1)"),
        }),
      {
        test: { "tests/test_new.py": `${caseFile(LAST_OF_TWO)}calc.SIZE = 1\n` },
        fix: { "calc.py": `${FIX(CALC)}SIZE = 2\n` },
      },
      /The test patch hides this/,
    ],
  ])("forgery: %s", async (_, project, claim, reason) => {
    expect(await proveOnce(project(), claim)).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  test.each([
    [
      "a parametrised test that the project's filter leaves out",
      () => withPytest({ "pyproject.toml": PYPROJECT.replace("-q", "-x -k 'not new'") }),
      {
        test: {
          "tests/test_new.py": `import pytest, calc\n\n@pytest.mark.parametrize("text", ["a a", "a b"])\ndef test_it(text):\n    assert calc.last(text) == text[-1]\n`,
        },
        fix,
      },
      "test_it[a b]",
    ],
    [
      "an error from the target, in a path with a space and an accent",
      () => withUnittest({}, { name: "my café" }),
      {
        test: { "test/test_new.py": caseFile("calc.last([])") },
        fix: lastDoes("return items[0] if items else None"),
      },
      "Last::test_it",
    ],
    [
      "a declared segmentation fault",
      () => withUnittest({ "calc.py": "import os\n\ndef last(items):\n    os.kill(os.getpid(), 11)\n" }),
      {
        test: unittestTest,
        fix: { "calc.py": FIX(CALC) },
        symptom: "crash",
      },
      "Last::test_it",
    ],
  ])("honest: %s", async (_, project, claim, name) => {
    expect(await proveOnce(project(), claim)).toMatchObject({ verdict: "proven", tests: [{ name }] });
  });

  test("honest: a commit that changes both sides of pyproject.toml", async () => {
    const receipt = await proveCommitOnce(withPytest(), {
      // Of the same size as the bug, so that stale bytecode would hide it.
      ...lastDoes("return items[1]"),
      "pyproject.toml": `${PYPROJECT.replace('"1"', '"2"')}pythonpath = ["tests/support"]\n`,
      "tests/support/samples.py": "PAIR = [1, 2]\n",
      "tests/test_new.py": `import samples\n${functionFile("assert calc.last(samples.PAIR) == 2")}`,
    });
    expect(receipt).toMatchObject({ kind: "fix", verdict: "proven" });
  });

  test.each([
    [
      "pytest",
      () => withUnittest({ "pyproject.toml": PYPROJECT, "uv.lock": "" }),
      /No module named 'pytest'.*uv sync/,
    ],
    [
      "a plugin that the options need",
      () => withPytest({ "pytest.ini": "[pytest]\naddopts = --cov\n" }),
      /--cov.*pip install -e \./,
    ],
    [
      "a library",
      () => withUnittest({ "requirements.txt": "PyYAML\n", "calc.py": `import yaml\n${CALC}` }),
      /'yaml'.*-r requirements.txt/,
    ],
  ])("without %s the claim is not run", async (_, project, reason) => {
    expect(await proveOnce(project(), { test: unittestTest, fix })).toMatchObject({
      verdict: "not-run",
      reason: expect.stringMatching(reason),
    });
  });
});
