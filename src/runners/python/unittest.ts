import type { Package } from "../package.ts";
import type { Runner } from "../runner.ts";
import { pythonRunner } from "./common.ts";
import { installCommand } from "./dependencies.ts";
import { holdsTests } from "./detection.ts";
import { guardFor } from "./guard.ts";
import { isProject } from "./project.ts";
import advice from "./unittest.md?raw";

/** Discovery also takes the tests in a package's own file. */
const isTestPackage = (file: string, pkg: Package): boolean =>
  /(^|\/)tests?\/__init__\.py$/.test(file) && /^[ \t]+(async )?def test/m.test(pkg.read(file) ?? "");

export const unittest: Runner = {
  ...pythonRunner("unittest", (pkg) =>
    pkg.files.filter((file) => holdsTests(file, pkg) || isTestPackage(file, pkg)),
  ),
  builtIn: true,
  advice,
  detect: isProject,
  install: (pkg) => installCommand(pkg),
  guard: guardFor("unittest"),
};
