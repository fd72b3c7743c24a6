import { expect, test } from "vitest";
import { describeIf } from "../../support/needs.ts";
import { replace } from "../../support/project.ts";
import { proveOnce } from "../run-once.ts";
import { caseFile, fixture, hasPython, NEED, projectIn, runOnce } from "./support.ts";

const inBothRunners = {
  "test_a_script.py": "load",
  "test_broken.py": "load",
  "test_cases.py > Cases::test_passes": "passed",
  "test_cases.py > Cases::test_asserts": "assertion",
  "test_cases.py > Cases::test_target_raises": "error",
  "test_cases.py > Cases::test_own_error": "error",
  "test_cases.py > Cases::test_late_import": "load",
  "test_cases.py > Cases::test_one_subtest_fails": "assertion",
  "test_cases.py > Cases::test_one_subtest_skips": "skipped",
  "test_cases.py > Cases::test_skipped": "skipped",
  "test_cases.py > Cases::test_expected_failure": "skipped",
  "test_cases.py > Cases::test_unexpected_success": "skipped",
  "test_cases.py > BrokenSetUp::test_it": "load",
  "test_skipped.py": "skipped",
  "test_zz_exit.py > Exit::test_exits": "crash",
};

function expectFrames({ results }) {
  const framesOf = (name) => results.find((result) => result.name === name).failure.frames;
  expect(framesOf("Cases::test_target_raises")).toEqual(["calc.py", "test_cases.py"]);
  expect(framesOf("Cases::test_own_error")).toEqual(["test_cases.py"]);
}

describeIf(hasPython, NEED, "Python outcomes", () => {
  const from = fixture("outcomes");

  test("pytest reports every test, whatever the project's options", async () => {
    const options = "-x --sw -n 2 --cov=calc --cov-fail-under=100 --doctest-modules --tb=no";
    const run = await runOnce(
      projectIn("plugins", { "pytest.ini": `[pytest]\naddopts = ${options}\n` }, { from }),
      "calc.py",
    );
    expect(run.outcomes).toEqual({
      ...inBothRunners,
      "calc.py > calc.load": "assertion",
      "test_functions.py > test_x[a b]": "assertion",
      "test_functions.py > test_x[a c]": "passed",
      "test_functions.py > test_x[a::\\xe9]]": "passed",
      "test_functions.py > test_does_not_raise": "assertion",
      "test_functions.py > test_setup": "load",
      "test_functions.py > test_teardown": "error",
      "test_functions.py > test_xfail": "skipped",
      "test_functions.py > test_xpass": "skipped",
      "test_functions.py > test_strict_xpass": "skipped",
      "test_functions.py > test_timeout": "timeout",
      "test_functions.py > test_passes_on_retry": "assertion",
      "test_functions.py > test_never_awaited": "load",
    });
    expectFrames(run);
  });

  test("unittest reports the same where pytest is neither used nor installed", async () => {
    const run = await runOnce(projectIn("bare", { "test_functions.py": null }, { from }), "calc.py");
    expect(run.runner).toBe("unittest");
    expect(run.outcomes).toEqual(inBothRunners);
    expectFrames(run);
  });

  test("an installed pytest runs a unittest project, files that it would overlook included", async () => {
    const run = await runOnce(
      projectIn("pytest", { "calc.py": "", "tests.py": caseFile("pass") }),
      "calc.py",
    );
    expect(run).toMatchObject({ runner: "pytest", outcomes: { "tests.py > Last::test_it": "passed" } });
  });

  test("unittest keeps two files of one name apart", async () => {
    const files = {
      "calc.py": "",
      "tests/a/test_x.py": caseFile("pass"),
      "tests/b/test_x.py": caseFile("self.fail()"),
    };
    expect((await runOnce(projectIn("bare", files), "calc.py")).outcomes).toEqual({
      "tests/a/test_x.py > Last::test_it": "passed",
      "tests/b/test_x.py > Last::test_it": "assertion",
    });
  });

  test("unittest runs what `discover -s tests` would, with its warnings and its import path", async () => {
    const recording = "with warnings.catch_warnings(record=True) as seen: calc.old()\n        assert seen";
    const files = {
      "calc.py": 'import warnings\n\ndef old():\n    warnings.warn("old", DeprecationWarning)\n',
      "tests/__init__.py": caseFile("pass"),
      "tests/helpers.py": "",
      "tests/test_x.py": `import helpers, warnings\n${caseFile(recording)}`,
    };
    expect((await runOnce(projectIn("bare", files), "calc.py")).outcomes).toEqual({
      "tests/__init__.py > Last::test_it": "passed",
      "tests/test_x.py > Last::test_it": "passed",
    });
  });

  test("a test stopped at the deadline has not crashed", async () => {
    const dir = projectIn("bare", { "calc.py": "", "test_x.py": caseFile("import time; time.sleep(60)") });
    expect(await runOnce(dir, "calc.py", undefined, 1500)).toMatchObject({ timedOut: true, results: [] });
  });
});

describeIf(hasPython, NEED, "Django", () => {
  const from = fixture("shop");

  test("a bug is proved through manage.py", async () => {
    const added =
      "\n    def test_sold_out(self):\n        Item.objects.create(stock=0)\n        self.assertFalse(available())\n";
    const receipt = await proveOnce(projectIn("django", {}, { from }), {
      test: {
        "store/test_sold_out.py": `from django.test import TestCase\nfrom .models import *\n\nclass Stock(TestCase):${added}`,
      },
      fix: { "store/models.py": replace("__gte", "__gt") },
    });
    expect(receipt).toMatchObject({
      verdict: "proven",
      versions: [expect.stringMatching(/^django: 5/)],
      tests: [{ file: "store/test_sold_out.py", name: "Stock::test_sold_out" }],
      suite: { baseline_passed: 1 },
    });
  });

  test("a module that does not import is a load failure of its file", async () => {
    const dir = projectIn("django", { "store/test_broken.py": "from .models import absent\n" }, { from });
    const { results } = await runOnce(dir, "manage.py", ["store/test_broken.py"]);
    expect(results).toMatchObject([{ file: "store/test_broken.py", name: "", failure: { kind: "load" } }]);
  });

  test("an application in a folder that the settings put on the path is tested under its own name", async () => {
    const tests = "apps/till/tests.py";
    const files = {
      "settings.py": (text) =>
        `import sys\nsys.path.append("apps")\n${text.replace('"store"', '"store", "till"')}`,
      "apps/till/__init__.py": "",
      "apps/till/models.py": "from django.db import models\n\nclass Sale(models.Model):\n    pass\n",
      [tests]:
        "from django.test import TestCase\nfrom .models import Sale\n\nclass Till(TestCase):\n    def test_it(self):\n        Sale.objects.create()\n",
    };
    const dir = projectIn("django", files, { from });
    const own = { [`${tests} > Till::test_it`]: "passed" };
    expect((await runOnce(dir, "manage.py", [tests])).outcomes).toEqual(own);
    expect((await runOnce(dir, "manage.py")).outcomes).toEqual({
      ...own,
      "store/tests.py > Stock::test_in_stock": "passed",
    });
  });

  test("pytest-django gives tests their database", async () => {
    const files = {
      "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npython_files = tests.py test_*.py\n",
      "store/test_db.py":
        "from .models import *\n\ndef test_sold_out(db):\n    Item.objects.create(stock=0)\n    assert not available()\n",
    };
    expect(await runOnce(projectIn("django", files, { from }), "manage.py")).toMatchObject({
      runner: "pytest",
      outcomes: {
        "store/tests.py > Stock::test_in_stock": "passed",
        "store/test_db.py > test_sold_out": "assertion",
      },
    });
  });
});
