import { join } from "node:path";
import type { Package } from "../package.ts";
import type { Runner } from "../runner.ts";
import { afterBuilds } from "./builds.ts";
import { javascript, versionOf, withPackageBins } from "./common.ts";
import { fileFilters, usesRunner } from "./detect.ts";
import { guardWithModifier } from "./guard.ts";
import advice from "./jest.md?raw";
import reporter from "./jest-reporter.cjs?raw";
import { withNodeOptions } from "./node-options.ts";
import { readReport } from "./report.ts";
import { anyOption, optionName, scriptCallOf, splitArguments } from "./scripts.ts";

/** The others are fronts that take jest's options after `test`. */
const PROGRAM = /^(jest|react-scripts|craco|react-app-rewired)$/;
const SETTINGS = `c config w maxWorkers maxConcurrency rootDir env testEnvironment testEnvironmentOptions preset
  globalSetup globalTeardown globals haste moduleNameMapper resolver runner testRunner transform testTimeout`;
const LISTS = `projects selectProjects ignoreProjects roots setupFiles setupFilesAfterEnv snapshotSerializers
  testMatch testRegex testPathIgnorePatterns transformIgnorePatterns unmockedModulePathPatterns
  moduleDirectories moduleFileExtensions modulePathIgnorePatterns modulePaths`;
const SWITCHES =
  "i runInBand automock clearMocks resetMocks restoreMocks resetModules injectGlobals workerThreads";
/** What decides how tests behave. Reporting, coverage, watching, bailing out and updating snapshots are left out. */
const KEPT = anyOption(SETTINGS, LISTS, SWITCHES);
const PATH_PATTERNS = "testPathPatterns?";
const TAKES_VALUE = anyOption(
  SETTINGS,
  `t testNamePattern outputFile coverageDirectory collectCoverageFrom coverageProvider coverageThreshold seed shard
  cacheDirectory changedSince filter testResultsProcessor testSequencer testFailureExitCode openHandlesTimeout`,
);
const TAKES_LIST = anyOption(
  LISTS,
  PATH_PATTERNS,
  "reporters coverageReporters coveragePathIgnorePatterns watchPathIgnorePatterns",
);

const programOf = (pkg: Package): string => scriptCallOf(pkg, PROGRAM)?.program ?? "jest";

export const jest: Runner = {
  ...javascript,
  name: "jest",
  advice,
  scripts: { "reporter.cjs": reporter },
  detect: (pkg) => usesRunner(pkg, "jest", PROGRAM, /^jest\.config\.\w+$/),
  probe: ({ pkg }) => [versionOf(programOf(pkg) === "craco" ? "@craco/craco" : programOf(pkg))],
  guard: guardWithModifier("failing"),

  plan: afterBuilds(({ pkg, cwd, scratch }, selected) => {
    const { program = "jest", wrappers = [], args = [], env = {} } = scriptCallOf(pkg, PROGRAM) ?? {};
    const { options, rest } = splitArguments(
      program === "jest" ? args : args.slice(1),
      TAKES_VALUE,
      TAKES_LIST,
    );
    const patterns = options.filter((option) => anyOption(PATH_PATTERNS).test(optionName(option)));
    return [
      {
        argv: [
          ...(program === "jest" ? [program] : [program, "test"]),
          ...options.filter((option) => KEPT.test(optionName(option))).flat(),
          ...["--reporters=default", `--reporters=${join(scratch, "reporter.cjs")}`],
          // Its file map trusts modification times, so no run may see another's cache.
          `--cacheDirectory=${join(scratch, "tmp", "jest")}`,
          // A test that fails often leaves its server open, which must not look like a hang.
          ...["--forceExit", "--ci", "--coverage=false", "--bail=0", "--watchman=false"],
          ...(selected
            ? ["--runTestsByPath", ...selected.map((file) => join(cwd, file))]
            : [...fileFilters(pkg, rest), ...patterns.flat()]),
          "--passWithNoTests",
        ],
        env: withPackageBins(cwd, withNodeOptions(wrappers, env)),
        read: readReport(cwd, selected),
      },
    ];
  }),
};
