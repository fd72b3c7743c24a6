import { posix } from "node:path";
import { z } from "zod";
import { cached, groupBy } from "../../records/collections.ts";
import { parseJsonLines } from "../../records/json.ts";
import { escapeRegExp } from "../../records/text.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Package } from "../package.ts";
import type { CommandOutput, Failure, TestCase } from "../runner.ts";
import { declaredTests, importPathOf } from "./module.ts";

const Text = z.string().catch("");
const Event = z.object({
  Action: z.string(),
  Package: Text,
  Test: Text,
  Output: Text,
  ImportPath: Text,
  FailedBuild: Text,
});
type Event = z.infer<typeof Event>;

/** What became of one Go package. */
interface FolderReport {
  cases: TestCase[];
  /** A failure that belongs to no test. */
  failure?: Failure;
  /** The test that took the process down, and with it the tests still to come. */
  fatalTest?: string;
}

/** What `run-binary.sh` says. */
const UNFINISHED = /^The test binary ended before its tests did/m;
const DEATH = /^(panic: |fatal error: |runtime: goroutine stack exceeds)/m;
/** testify's suites catch a panic, and report it as they would a failed check. */
const RECOVERED = /^ +\S+\.go:\d+: test panicked: /m;
const STATUS: Record<string, TestCase["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };

const textOf = (events: Event[]): string =>
  events.map(({ Output }) => (/^\s*(=== [A-Z]+|--- [A-Z]+:) /.test(Output) ? "" : Output)).join("");
export const isWithin = (parent: string, name: string): boolean => name.startsWith(`${parent}/`);
export const topOf = (name: string): string => name.replace(/\/.*/s, "");

/** What `go test` prints without `-json`. */
export const transcribe = (stdout: string): string =>
  stdout
    .replace(/^\{.*\n?/gm, (line) => parseJsonLines(line, Event)[0]?.Output ?? line)
    .replace(/^\s*(=== [A-Z]+|--- PASS:) .*\n/gm, "");

/** Parses the output of `go test -json` once, and gives the report of each folder's test files. */
export function readReport(pkg: Package, output: CommandOutput): (files: string[]) => FolderReport {
  const all = parseJsonLines(output.stdout, Event);
  const byPackage = groupBy(all, (event) => event.Package);
  const plainText = output.stdout.replace(/^\{.*/gm, "");
  return (files) => {
    const importPath = importPathOf(pkg, posix.dirname(files[0] ?? ""));
    const events = byPackage.get(importPath) ?? [];
    const unbuilt = events.find((event) => event.FailedBuild)?.FailedBuild;
    // Before Go 1.24 a failed build is plain text, and so is a broken go.mod in any version.
    const failedInText = new RegExp(`FAIL\\s+${escapeRegExp(importPath)} \\[(build|setup) failed]`);
    if (unbuilt || failedInText.test(plainText + textOf(events)) || (!all.length && output.exitCode)) {
      const message =
        (unbuilt && textOf(all.filter((event) => event.ImportPath === unbuilt))) || output.stderr;
      return { cases: [], failure: { kind: "load", message, frames: [] } };
    }
    return readFolder(events, pkg, declaredTests(pkg, files));
  };
}

function readFolder(events: Event[], pkg: Package, declared: Map<string, string>): FolderReport {
  const tests = followTests(events.filter(({ Test }) => declared.has(topOf(Test))));
  const text = textOf(events);
  const death = UNFINISHED.test(text) ? deathOf(text) : undefined;
  const fatalTest = death && findFatalTest(events, tests, death);
  if (death && !fatalTest) {
    // No test was running, so whatever looks like a result was printed by an `init` or a `TestMain`.
    const kind = tests.size === 0 && death.kind === "error" ? "load" : "crash";
    return { cases: [], failure: { ...death, kind } };
  }
  // A slash may be part of a name, so a subtest that passed as `users` is no parent of `users/1`.
  const isFatal = (name: string): boolean =>
    name === fatalTest || (isWithin(name, fatalTest ?? "") && tests.get(name)?.status !== "passed");
  const failed = [...tests].filter(([name, { status }]) => status === "failed" || isFatal(name));
  const firstFailedWithin = new Map<string, string>();
  for (const [name] of failed)
    for (const parent of ancestorsOf(name)) cached(firstFailedWithin, parent, () => name);
  const failureOf = (name: string): Failure => {
    const child = firstFailedWithin.get(name);
    if (child && name !== fatalTest) return failureOf(child);
    const [message = ""] = textOf(tests.get(name)?.events ?? []).split(DEATH);
    // A test that goes on after a failed check often trips over the same wrong value.
    const [before = "", recovered] = message.split(RECOVERED);
    const assertedFirst = hasFailedCheck(before, pkg, posix.dirname(declared.get(topOf(name)) ?? ""));
    if (death && name === fatalTest && !(assertedFirst && death.kind === "error")) return death;
    if (recovered && !assertedFirst)
      return {
        kind: "error",
        message: `panic: ${recovered.split("\n")[0]}`,
        frames: framesIn(recovered.replace(/^.*?\n +panic\(/s, "")),
      };
    return { kind: "assertion", message: message.trim(), frames: [] };
  };
  const cases = [...tests].flatMap(([name, test]): TestCase[] => {
    const status = isFatal(name) ? "failed" : test.status;
    const file = declared.get(topOf(name)) ?? "";
    return status ? [{ file, name, status, failure: status === "failed" ? failureOf(name) : undefined }] : [];
  });
  const failedAfterwards = !failed.length && events.some(({ Action, Test }) => Action === "fail" && !Test);
  return {
    cases,
    fatalTest,
    failure: failedAfterwards ? { kind: "crash", message: text, frames: [] } : undefined,
  };
}

interface Progress {
  status?: TestCase["status"];
  paused: boolean;
  events: Event[];
}

function followTests(events: Event[]): Map<string, Progress> {
  const tests = new Map<string, Progress>();
  for (const event of events) {
    const { Action, Test } = event;
    if (Action === "run" && !tests.has(Test)) tests.set(Test, { paused: false, events: [] });
    const test = tests.get(Test);
    if (!test) continue;
    test.events.push(event);
    if (Action === "pause" || Action === "cont") test.paused = Action === "pause";
    // The code under test can print a result too, so a pass never replaces another outcome.
    if (STATUS[Action] && test.status !== "failed" && (Action !== "pass" || !test.status))
      test.status = STATUS[Action];
  }
  return tests;
}

function deathOf(text: string): Failure {
  const start = text.search(DEATH);
  if (start < 0) return { kind: "crash", message: text.slice(-2000).trim(), frames: [] };
  const [message = "", stack = ""] = text.slice(start).split(/\n\n(?=goroutine \d)/);
  const kind = (): Failure["kind"] => {
    if (/^(panic: test timed out|fatal error: all goroutines are asleep)/.test(message)) return "timeout";
    return /^panic: (?!unexpected call to os\.Exit)/.test(message) ? "error" : "crash";
  };
  return { kind: kind(), message, frames: framesIn(stack) };
}

/** A vendored module's path starts with a host name. */
const framesIn = (stack: string): string[] =>
  [...stack.matchAll(/^ *\t(.+\.go):\d+/gm)]
    .map(([, path = ""]) => path)
    .filter((path) => !/\/vendor\/[^/.]+\.[^/]+\//.test(path));

function findFatalTest(events: Event[], tests: Map<string, Progress>, death: Failure): string | undefined {
  const end = events.findIndex(({ Output }) => DEATH.test(Output) || UNFINISHED.test(Output));
  // A test that panics is reported as failed just before the panic's text, followed by its parents.
  if (death.message.includes("[recovered")) {
    let innermost = "";
    for (const { Test } of events.slice(0, end).reverse()) {
      if (Test === innermost || isWithin(Test, innermost)) continue;
      if ((innermost && !isWithin(innermost, Test)) || tests.get(Test)?.status !== "failed") break;
      innermost = Test;
    }
    if (innermost) return innermost;
  }
  const ended = new Set(events.slice(0, end).flatMap(({ Action, Test }) => (STATUS[Action] ? [Test] : [])));
  return [...tests].findLast(([name, { paused }]) => !paused && !ended.has(name))?.[0];
}

/** Go prints logs and failed checks alike; only testify's wording, or the line that printed them, tells which. */
const hasFailedCheck = (output: string, pkg: Package, folder: string): boolean =>
  /^[ \t]+Error Trace:/m.test(output) ||
  [...output.matchAll(/^ +([^\s:]+\.go):(\d+): /gm)].some(([, file = "", line]) =>
    /\.Errorf?\((?!\))|\bassert\w*[.(]/.test(
      pkg.read(posix.join(folder, file))?.split("\n")[Number(line) - 1] ?? "",
    ),
  );
