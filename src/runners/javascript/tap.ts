import type { Package } from "../package.ts";
import { brokenRun, type CommandOutput, type Runner, type TestCase } from "../runner.ts";
import { parseTap, type TapStream } from "../tap-report.ts";
import { afterBuilds } from "./builds.ts";
import { asPath, filesMatching, javascript, versionOf, withPackageBins } from "./common.ts";
import { usesRunner } from "./detect.ts";
import { guardWithOption } from "./guard.ts";
import { manifestOf } from "./manifest.ts";
import { anyOption, optionName, scriptCallOf, splitArguments } from "./scripts.ts";
import advice from "./tap.md?raw";
import { caseOfPoints, unfinishedFile } from "./tap-failure.ts";

/** Settings that change how a test file runs, and which only the `tap` command applies. */
const NEEDS_COMMAND = /before|after|node-arg|test-env|test-arg|plugin|--(ts|jsx)\b/;
const TAKES_VALUE = anyOption(
  `before after node-arg test-env test-arg plugin j jobs t timeout s save g grep include exclude serial rcfile
  R reporter r reporter-arg f reporter-file o output-file d output-dir test-regex test-ignore libtap-settings
  M coverage-map coverage-report nyc-arg branches functions lines statements`,
);

export const tap: Runner = {
  ...javascript,
  name: "tap",
  advice,
  detect: (pkg) => usesRunner(pkg, "tap", /^tap$/),
  probe: () => [versionOf("tap")],
  guard: guardWithOption("todo"),

  plan: afterBuilds(({ pkg, cwd }, selected) => {
    const { args = [], env = {} } = scriptCallOf(pkg, /^tap$/) ?? {};
    // `node FILE` gives the same report as `tap FILE`, and starts seven times as fast.
    if (selected?.every((file) => runsAlone(file, pkg, args))) {
      return selected.map((file) => ({
        argv: ["node", asPath(file)],
        env: withPackageBins(cwd, env),
        read: (output) => readFile(file, parseTap(output.stdout), output),
      }));
    }
    const { options: given, rest } = splitArguments(args, TAKES_VALUE);
    const options = given
      .filter((option) => NEEDS_COMMAND.test(optionName(option)))
      .map((option) => option.join("="));
    const files = selected ?? filesMatching(pkg, rest);
    return [
      {
        argv: ["tap", "--reporter=tap", "--no-bail", ...options, ...files.map(asPath)],
        // Each major version spells "no coverage" its own way, and ignores the other's variable.
        env: withPackageBins(cwd, {
          ...env,
          TAP_DISABLE_COVERAGE: "1",
          TAP_COVERAGE: "0",
          TAP_CHECK_COVERAGE: "0",
        }),
        read: (output) => readSuite(output, selected),
      },
    ];
  }),
};

function runsAlone(file: string, pkg: Package, args: string[]): boolean {
  const settings = [pkg.read(".taprc") ?? "", JSON.stringify(manifestOf(pkg).tap ?? ""), ...args].join(" ");
  return /\.[cm]?js$/.test(file) && !NEEDS_COMMAND.test(settings) && !pkg.read(file)?.includes("mockImport");
}

function readSuite(output: CommandOutput, selected: string[] | undefined): TestCase[] {
  const { points } = parseTap(output.stdout);
  if (points.length === 0 && output.exitCode !== 0) return brokenRun(selected, "load", output.stderr);
  return points.flatMap(({ name: file, status, subtest = { points: [], complete: false } }) =>
    status === "skipped" ? [] : readFile(file, subtest, output),
  );
}

function readFile(file: string, stream: TapStream, output: CommandOutput): TestCase[] {
  const cases = readTests(file, [], stream);
  return stream.complete && cases.length ? cases : [...cases, unfinishedFile(file, cases.length > 0, output)];
}

/** A subtest is a test; its own assertions decide it, whatever its children do. */
function readTests(file: string, titles: string[], { points }: TapStream): TestCase[] {
  const own = points.filter(({ subtest }) => !subtest);
  const nested = points.flatMap(({ name, status, subtest }) => {
    const cases = subtest ? readTests(file, [...titles, name], subtest) : [];
    // A subtest also fails for what its points don't show, such as a missed plan.
    const unexplained =
      subtest && status === "failed" && cases.every((testCase) => testCase.status !== "failed");
    if (status !== "skipped" && !unexplained) return cases;
    return cases.map((testCase): TestCase => ({ ...testCase, status: "skipped", failure: undefined }));
  });
  return own.length ? [caseOfPoints(file, titles.join(" > ") || "(top level)", own), ...nested] : nested;
}
