import { posix } from "node:path";
import type { Role } from "../records/survey.ts";
import { distinctSuites, type Suite } from "../runners/suites.ts";
import { isUnder } from "../workspace/files.ts";
import type { Lab } from "./lab.ts";
import { roleIn, sideOf } from "./sides.ts";

/** The suites that could notice a change to these files, and those of them that the files belong to. */
export function affectedSuites(lab: Lab, changed: string[]): Promise<{ all: Suite[]; own: Suite[] }> {
  const { project } = lab.snapshots;
  // A package may have no tests but inline ones.
  const isMixed = (path: string): boolean =>
    lab.settings.runners.some(({ mixedFiles }) => mixedFiles?.match.test(path));

  return lab.withBench(async (bench) => {
    const map = await bench.suitesAt(lab.base);
    const liesAmong = (role: Role, { dir }: Suite): boolean =>
      !isUnder(dir, project.prefix) && roleIn(project, `${posix.dirname(dir)}/file.js`) === role;
    // A package deep inside a test folder is data for that folder's suite, unless it loads another package.
    const isFixture = (suite: Suite): boolean =>
      liesAmong("fixture", suite) ||
      (liesAmong("test", suite) && !suite.runner.dependsOn?.(map.files.packageAt(suite.dir)).length);
    // Among tests, it may yet be the suite that the claim rests on.
    const own = distinctSuites(changed.flatMap((path) => map.suiteFor(path) ?? [])).filter(
      (suite) => !liesAmong("fixture", suite),
    );
    const withTests = map.suitesOf(
      map.files.paths.filter((path) => sideOf(project, path) === "tests" || isMixed(path)),
    );
    const suites = distinctSuites([...withTests.filter((suite) => !isFixture(suite)), ...own]);
    return { all: map.affected(suites, changed), own };
  });
}
