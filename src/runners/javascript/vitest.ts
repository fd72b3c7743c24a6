import { join } from "node:path";
import type { Runner } from "../runner.ts";
import { afterBuilds } from "./builds.ts";
import { javascript, versionOf, withPackageBins } from "./common.ts";
import { fileFilters, usesRunner } from "./detect.ts";
import { guardWithModifier } from "./guard.ts";
import { withNodeOptions } from "./node-options.ts";
import { readReport } from "./report.ts";
import { anyOption, optionName, scriptCallOf, splitArguments } from "./scripts.ts";
import advice from "./vitest.md?raw";
import reporter from "./vitest-reporter.mjs?raw";

const PROGRAM = /^vitest$/;
const SETTINGS = `c config configLoader r root dir project workspace environment mode pool exclude execArgv
  testTimeout hookTimeout teardownTimeout maxWorkers minWorkers maxConcurrency`;
const SWITCHES = "globals dom (no-)?isolate (no-)?threads (no-)?fileParallelism";
/** What decides how tests behave. Reporting, coverage, watching, bailing out and updating snapshots are left out. */
const KEPT = anyOption(SETTINGS, SWITCHES);
const TAKES_VALUE = anyOption(
  SETTINGS,
  `t testNamePattern reporter outputFile([.][a-z]+)? bail retry shard diff slowTestThreshold attachmentsDir tagsFilter
  coverage[.](include|exclude|provider|reporter|reportsDirectory)`,
);

export const vitest: Runner = {
  ...javascript,
  name: "vitest",
  advice,
  scripts: { "reporter.mjs": reporter },
  detect: (pkg) => usesRunner(pkg, "vitest", PROGRAM, /^vitest\.(config|workspace)\.\w+$/),
  probe: () => [versionOf("vitest")],
  guard: guardWithModifier("fails"),

  plan: afterBuilds(({ pkg, cwd, scratch }, selected) => {
    const { wrappers = [], args = [], env = {} } = scriptCallOf(pkg, PROGRAM) ?? {};
    const { options, rest } = splitArguments(args, TAKES_VALUE);
    const filters = rest.filter((word) => !/^(run|watch|dev)$/.test(word));
    return [
      {
        argv: [
          ...["vitest", "run", ...options.filter((option) => KEPT.test(optionName(option))).flat()],
          ...["--reporter=default", `--reporter=${join(scratch, "reporter.mjs")}`],
          ...["--coverage.enabled=false", "--typecheck.enabled=false", "--bail=0"],
          ...(selected?.map((file) => join(cwd, file)) ?? fileFilters(pkg, filters)),
        ],
        env: withPackageBins(cwd, withNodeOptions(wrappers, env)),
        read: readReport(cwd, selected),
      },
    ];
  }),
};
