import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseJsonLines } from "../../records/json.ts";
import { slashedRelative } from "../../workspace/files.ts";
import type { Package } from "../package.ts";
import {
  brokenRun,
  type Failure,
  fileFailure,
  type Invocation,
  type Runner,
  type TestCase,
} from "../runner.ts";
import { afterBuilds } from "./builds.ts";
import { asPath, filesMatching, javascript, withPackageBins } from "./common.ts";
import { failureOf, pathOf } from "./failure.ts";
import { guardWithOption } from "./guard.ts";
import lockAssert from "./lock-assert.cjs?raw";
import { NODE_TAKES_VALUE, typeScriptLoader } from "./node-options.ts";
import advice from "./node-test.md?raw";
import reporter from "./node-test-reporter.mjs?raw";
import { splitArguments, testScriptCalls } from "./scripts.ts";

const Text = z.string().catch("");
const Event = z.object({
  type: z.string(),
  file: Text,
  name: Text,
  nesting: z.number().catch(0),
  message: Text,
  skipped: z.boolean(),
  suite: z.boolean(),
  error: z
    .object({ reason: Text, name: Text, code: Text, message: Text, stack: Text, signal: Text })
    .optional(),
});
type Event = z.infer<typeof Event>;

// Reporting is ours; coverage and watching only slow a proof down; a filter would hide its test.
const DROPPED =
  /^--(test$|test-(reporter|coverage|name-pattern|skip-pattern|shard|only|update|rerun)|experimental-test-coverage|watch)/;

/** From version 21, Node takes each file for a glob, has no escape for braces, and runs nothing for `[id].test.js`. */
const GLOB_OPENING = /[[{(]/g;

export const nodeTest: Runner = {
  ...javascript,
  name: "node:test",
  builtIn: true,
  advice,
  scripts: { "reporter.mjs": reporter, "lock-assert.cjs": lockAssert },
  detect: (pkg) => scriptSettings(pkg) !== undefined,
  probe: ({ pkg, cwd }) => [
    { argv: [scriptSettings(pkg)?.program ?? "node", "--version"], env: withPackageBins(cwd) },
  ],
  guard: guardWithOption("skip"),

  plan: afterBuilds(({ pkg, cwd, scratch }, selected) => {
    const { program = "node", options = [], patterns = [], env = {} } = scriptSettings(pkg) ?? {};
    const named = filesMatching(pkg, patterns);
    const files =
      selected ?? (named.length ? named : pkg.files.filter((file) => javascript.holdsTests(file, pkg)));
    if (files.length === 0) return [];
    const loader = program === "tsx" ? [] : typeScriptLoader(pkg, files, options, env);
    const reporting = [
      ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
      ...[
        `--test-reporter=${join(scratch, "reporter.mjs")}`,
        `--test-reporter-destination=${join(scratch, "report.jsonl")}`,
      ],
    ];
    const runOf = (paths: string[]): Invocation => ({
      argv: [
        program,
        `--require=${join(scratch, "lock-assert.cjs")}`,
        ...options,
        ...loader,
        "--test",
        ...reporting,
        ...paths.map(asPath),
      ],
      env: withPackageBins(cwd, env),
      read({ stderr, exitCode }, reports) {
        const events = parseJsonLines(reports.read("report.jsonl"), Event);
        if (events.length || exitCode === 0) return readEvents(events, cwd);
        // Node itself did not start, as with an option that it does not know.
        return brokenRun(selected, exitCode === null ? "crash" : "load", stderr);
      },
    });
    const globs = files.map((file) => file.replace(GLOB_OPENING, "?"));
    if (isDeepStrictEqual(globs, files)) return [runOf(files)];
    // The project's Node need not be the one that runs us, so it is asked first.
    return [
      {
        argv: ["node", "--version"],
        env: withPackageBins(cwd, env),
        read: () => [],
        resume: ({ stdout }) => [runOf(Number.parseInt(stdout.slice(1), 10) > 20 ? globs : files)],
      },
    ];
  }),
};

interface ScriptSettings {
  program: string;
  options: string[];
  patterns: string[];
  env: Record<string, string>;
}

function scriptSettings(pkg: Package): ScriptSettings | undefined {
  const call = testScriptCalls(pkg).find(({ words }) => words.includes("--test") || words.includes("borp"));
  if (!call) return undefined;
  const start = call.words.findIndex((word) => /^(node|tsx|borp)$/.test(word));
  const program = call.words[start] === "tsx" ? "tsx" : "node";
  // borp is a front for node:test with options of its own.
  const words = call.words[start] === "borp" ? [] : call.words.slice(start + 1);
  const { options, rest } = splitArguments(words, NODE_TAKES_VALUE);
  const kept = options.filter(([name = ""]) => !DROPPED.test(name));
  return { program, options: kept.flat(), patterns: rest, env: call.env };
}

function readEvents(events: Event[], cwd: string): TestCase[] {
  const cases: TestCase[] = [];
  const titles: string[] = [];
  const stderr = new Map<string, string>();
  for (const event of events) {
    const file = slashedRelative(cwd, resolve(cwd, pathOf(event.file)));
    if (event.type === "test:stderr") stderr.set(file, (stderr.get(file) ?? "") + event.message);
    else if (event.type === "test:start") titles.splice(event.nesting, titles.length, event.name);
    else if (event.nesting === 0 && resolve(cwd, event.name) === resolve(cwd, file)) {
      // Node reports a file as a test of its own when it has none, or when its process fails.
      if (!event.error) continue;
      const hasTests = cases.some((testCase) => testCase.file === file);
      const message = stderr.get(file) ?? `${event.error.message} ${event.error.signal}`;
      const crashed = hasTests || event.error.signal !== "" || !/Error\b/.test(message);
      cases.push(fileFailure(file, crashed ? "crash" : "load", message));
    } else if (event.error?.reason !== "subtestsFailed" && (event.error || !event.suite)) {
      const name = [...titles.slice(0, event.nesting), event.name].join(" > ");
      const status = event.skipped ? "skipped" : event.error ? "failed" : "passed";
      cases.push({ file, name, status, failure: status === "failed" ? failureOfEvent(event) : undefined });
    }
  }
  return cases;
}

function failureOfEvent({ error, suite }: Event): Failure {
  const { reason = "", name = "", code = "", message = "", stack = "" } = error ?? {};
  // A test is cancelled when its promise can never settle.
  const timedOut = reason === "testTimeoutFailure" || /Promise resolution is still pending/.test(message);
  const inSetup = suite || reason === "hookFailed" || reason === "cancelledByParent";
  return failureOf({ name, code, message, stack }, timedOut ? "timeout" : inSetup ? "load" : undefined);
}
