import { posix } from "node:path";
import picomatch from "picomatch";
import { unique } from "../../records/collections.ts";
import type { Package } from "../package.ts";
import { declarations, PYTEST_FILES } from "./project.ts";

const TEST_NAME = /^(test_.*|.*_tests?|tests?|test[A-Z].*)\.py$/;
const DATA_FOLDER = /(^|\/)(_*fixtures?_*|test[_-]?data)\//;
const PYTHON_FILES = /^python_files\s*=\s*(\[[^\]]*\]|.*(?:\r?\n[ \t]+\S.*)*)/m;

export function holdsTests(file: string, pkg: Package): boolean {
  const name = posix.basename(file);
  if (!name.endsWith(".py") || DATA_FOLDER.test(file) || name === "conftest.py") return false;
  if (TEST_NAME.test(name)) return true;
  const isNamedAsTest =
    name.startsWith("test") || configuredNames(pkg).some((glob) => picomatch.isMatch(file, `**/${glob}`));
  return isNamedAsTest && /^[ \t]*(async )?def (test|check|it_|should)/m.test(pkg.read(file) ?? "");
}

const configuredNames = (pkg: Package): string[] =>
  [...PYTEST_FILES, "pyproject.toml", "tox.ini", "setup.cfg"].flatMap(
    (config) =>
      pkg
        .read(config)
        ?.match(PYTHON_FILES)?.[1]
        ?.match(/[^\s"',[\]]+/g) ?? [],
  );

/** The names of unittest files, such as `tests.py`, that pytest's defaults would leave out of the suite. */
export function overlookedNames(pkg: Package): string[] {
  if (configuredNames(pkg).length > 0) return [];
  const overlooked = pkg.files.filter(
    (file) =>
      !/(^|\/)test_[^/]*$|_test\.py$/.test(file) &&
      holdsTests(file, pkg) &&
      pkg.read(file)?.includes("TestCase"),
  );
  return unique(overlooked.map((file) => posix.basename(file)));
}

/** Whether the project chose pytest: it declares or configures it, or has tests that only pytest runs. */
export function usesPytest(pkg: Package): boolean {
  const isDeclared = (folder: Package): boolean =>
    PYTEST_FILES.some((file) => folder.has(file)) || /\bpytest\b|\bpy\.test\b/.test(declarations(folder));
  const needsPytest = (text = ""): boolean =>
    /^(import|from) pytest\b/m.test(text) ||
    (/^((async )?def test|class Test\w*(\(\))?:)/m.test(text) && !/unittest|TestCase/.test(text));
  return (
    pkg.lineage.some(isDeclared) ||
    pkg.files.some(
      (file) =>
        posix.basename(file) === "conftest.py" || (holdsTests(file, pkg) && needsPytest(pkg.read(file))),
    )
  );
}
