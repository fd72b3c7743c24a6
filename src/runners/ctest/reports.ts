import { z } from "zod";
import { parseJsonLines } from "../../records/json.ts";
import { type JunitCase, parseJunit } from "../junit-report.ts";
import type { Package } from "../package.ts";
import {
  brokenRun,
  type CommandOutput,
  type Failure,
  fileFailure,
  type Reports,
  type TestCase,
} from "../runner.ts";
import { declaresGtestCase } from "./guard.ts";

/** What `select-tests.mjs` found out about a test. */
const Registered = z.object({ name: z.string(), sources: z.array(z.string()), isSelected: z.boolean() });

const FAILED_ASSERT = /Assertion .{0,2000} failed|Assertion failed: /;
const SANITIZER = /ERROR: \w+Sanitizer|Segmentation fault/;
const UNLOADED = /error while loading shared libraries|symbol lookup error|Library not loaded/;

const COMPILED = /\.(c|cc|cpp|cxx)$/;
const DECLARES_TESTS = /\bmain\s*\(|^[ \t]*(?=\w*TEST)\w+\s*\(|^[ \t]*SCENARIO\(/m;

export const holdsTests = (file: string, pkg: Package): boolean =>
  COMPILED.test(file) && DECLARES_TESTS.test(pkg.read(file) ?? "");

export function readCtest(
  pkg: Package,
  files: string[],
  output: CommandOutput,
  reports: Reports,
): TestCase[] {
  const listing = reports.read("tests.jsonl");
  const report = parseJunit(reports.read("report.xml") ?? "");
  if (listing === undefined || !report) {
    if (listing !== undefined && output.exitCode === 0) return [];
    const kind = listing === undefined ? "load" : "crash";
    return brokenRun(files, kind, output.stderr.trim());
  }
  const registered = new Map(parseJsonLines(listing, Registered).map((test) => [test.name, test]));
  // The report of CMake 3.25 leaves out how a test ended, and only the summary tells.
  const summary = [...output.stdout.matchAll(/^[ \t]+\d+ - (.+) \(([^()]+)\)/gm)];
  const endings = new Map(summary.map(([, name, ending]) => [name, ending]));
  return report.flatMap((test) => {
    const { sources = [], isSelected = true } = registered.get(test.name) ?? {};
    const cases = casesOf(
      test,
      endings.get(test.name) ?? "",
      sources.filter((file) => pkg.has(file)),
      pkg,
    );
    return isSelected ? cases : cases.filter(({ status }) => status === "failed");
  });
}

function casesOf(test: JunitCase, ending: string, sources: string[], pkg: Package): TestCase[] {
  const { name, status, output } = test;
  const programFile = fileOfProgram(name, sources, pkg);
  const whole: TestCase = { file: programFile, name, status };
  if (ending === "Not Run") return [{ ...whole, status: "failed", failure: failure("load", output) }];
  if (status === "failed") whole.failure = failure(kindOfEnding(ending, output), output.trim() || ending);

  const fileOf = (title: string): string =>
    sources.find((file) => declaresGtestCase(pkg.read(file) ?? "", title)) ?? programFile;
  const inner = output
    .split(/\[ RUN {6}\] /)
    .slice(1)
    .map((block) => gtestCase(block, fileOf, ending));
  if (inner.length === 0) {
    // A GoogleTest program also ends well when no case matched, or when it left before the first.
    const ranNothing =
      /\] Running 0 tests/.test(output) || sources.some((file) => hasGtestCases(file, pkg) && !output);
    return [status === "passed" && ranNothing ? { ...whole, status: "skipped" } : whole];
  }
  // The program can still fail after its last case, as under a leak checker.
  const isUnexplained = status === "failed" && inner.every((testCase) => testCase.status !== "failed");
  return isUnexplained ? [...inner, fileFailure(programFile, "crash", output)] : inner;
}

/** The file is part of a test's identity, so it must not change when a claim adds a source to the program. */
function fileOfProgram(name: string, sources: string[], pkg: Package): string {
  const named = sources.filter((file) => /test/i.test(file));
  // Catch2 and doctest register each case under its own name.
  const declaring = named.find((file) => pkg.read(file)?.includes(`TEST_CASE("${name}"`));
  const old = named.find((file) => holdsTests(file, pkg) && pkg.isInstalled(file));
  return declaring ?? old ?? named[0] ?? sources[0] ?? ".";
}

const hasGtestCases = (file: string, pkg: Package): boolean => /gtest\/gtest\.h/.test(pkg.read(file) ?? "");

/** One case, from its `[ RUN      ]` line to the next. Its XML report is lost when the program dies. */
function gtestCase(block: string, fileOf: (name: string) => string, ending: string): TestCase {
  const name = block.slice(0, block.search(/\s|$/));
  const file = fileOf(name);
  const verdict = [...block.matchAll(/\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+)/g)].find(
    (line) => line[2] === name,
  );
  if (verdict?.[1] === "OK") return { file, name, status: "passed" };
  if (verdict?.[1] === "SKIPPED") return { file, name, status: "skipped" };
  const message = block.slice(name.length, verdict?.index).trim();
  const kind = (): Failure["kind"] => {
    if (!verdict) return ending === "Failed" || ending === "" ? "crash" : kindOfEnding(ending, message);
    if (/thrown in (SetUp|the test fixture)/.test(message)) return "load";
    return /^[^\n]*\n(Unknown )?C\+\+ exception .*thrown in/.test(message) ? "error" : "assertion";
  };
  return {
    file,
    name,
    status: "failed",
    failure: failure(kind(), message || "The program exited during the test."),
  };
}

function kindOfEnding(ending: string, output: string): Failure["kind"] {
  if (ending === "Timeout") return "timeout";
  if (UNLOADED.test(output)) return "load";
  if (SANITIZER.test(output)) return "crash";
  return ending === "Failed" || (/aborted/.test(ending) && FAILED_ASSERT.test(output))
    ? "assertion"
    : "crash";
}

/** A program with many checks prints the passing ones too, and they would crowd out the cause. */
function failure(kind: Failure["kind"], output: string): Failure {
  return { kind, message: output.replace(/^(?=.*\n).*\bPASS(ED)?\b.*\n/gm, ""), frames: [] };
}
