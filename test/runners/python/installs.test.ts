import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { describeIf, sandbox } from "../../support/needs.ts";
import { makeProject, tempFolder } from "../../support/project.ts";
import { expectRedThenGreen, proveOnce } from "../run-once.ts";
import { CALC, caseFile, FIX, hasPython, installWithUv, LAST_OF_TWO, NEED, projectIn } from "./support.ts";

// Only the install knows these layouts: the adapter can't read them from the manifest.
const HIDDEN_FOLDER = 'package_dir=dict([("", "lib")])';
const RENAMED_FOLDER = 'package_dir=dict(calc="lib/calc")';

function installed(folder, layout, args, venv = ".venv") {
  const dir = makeProject({
    ".gitignore": "*.egg-info\nbuild\n",
    "setup.py": `from setuptools import setup\n\nsetup(name="calc", version="1", packages=["calc"], ${layout})\n`,
    [`${folder}/calc/__init__.py`]: CALC,
  });
  installWithUv(dir, venv, ...args);
  return dir;
}

/** The test's child process must load the workspace's code too. */
const IN_A_CHILD = `import subprocess, sys; self.assertEqual(subprocess.check_output([sys.executable, "-c", "import calc; print(calc.last([1, 2]))"]), b"2\\n")`;
const claimIn = (folder) => ({
  test: { "tests/test_new.py": caseFile(`${LAST_OF_TWO}; ${IN_A_CHILD}`) },
  fix: { [`${folder}/calc/__init__.py`]: FIX },
});

afterEach(() => vi.unstubAllEnvs());

describeIf(hasPython, NEED, "Python installs", () => {
  test.each([
    [".pth", HIDDEN_FOLDER, false],
    ["finder", RENAMED_FOLDER, true],
  ])(
    "an editable install by %s loads the workspace, in the sandbox and without",
    async (_, layout, hasFinder) => {
      const dir = installed("lib", layout, ["-e", "."]);
      const files = readdirSync(join(dir, ".venv"), { recursive: true });
      expect(files.some((file) => file.endsWith("_finder.py"))).toBe(hasFinder);
      for (const mode of new Set([sandbox, "off"]))
        await expectRedThenGreen(dir, claimIn("lib"), { sandbox: mode });
    },
  );

  test("a src layout beats its copy in the active environment", async () => {
    const venv = join(tempFolder(), "active");
    const dir = installed("src", 'package_dir={"": "src"}', ["."], venv);
    vi.stubEnv("VIRTUAL_ENV", venv);
    const receipt = await proveOnce(dir, claimIn("src"));
    expect(receipt.verdict).toBe("proven");
    expect(receipt.executions[0].command).toContain(`${venv}/bin/python`);
  });

  test("tests in a package named like the standard library's run, from an sdist and with an installed copy", async () => {
    const files = {
      "setup.py":
        'from setuptools import setup\n\nsetup(name="calc", version="1", packages=["calc", "test"])\n',
      "calc/__init__.py": CALC,
      "test/__init__.py": "",
      "test/common.py": "",
      "test/test_old.py": caseFile("import test.common"),
    };
    const sdist = projectIn("pytest", {
      ...files,
      "calc.egg-info/PKG-INFO": "Metadata-Version: 2.1\nName: calc\nVersion: 1\n",
      "calc.egg-info/SOURCES.txt": "calc/__init__.py\ntest/common.py\n",
    });
    const copied = makeProject({ ".gitignore": "*.egg-info\nbuild\n", ...files });
    installWithUv(copied, ".venv", ".");
    for (const dir of [sdist, copied]) {
      const test = { "test/test_new.py": caseFile(`import test.common; ${LAST_OF_TWO}`) };
      await expectRedThenGreen(dir, { test, fix: { "calc/__init__.py": FIX } });
    }
  });

  test("a copy that can't be replaced stops the proof, and is named", async () => {
    expect(await proveOnce(installed("lib", RENAMED_FOLDER, ["."]), claimIn("lib"))).toMatchObject({
      verdict: "not-run",
      reason: expect.stringMatching(/`import calc` loads from .*site-packages\/calc.*pip install -e \./),
    });
  });
});
