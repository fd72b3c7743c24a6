import { readdirSync, writeFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import picomatch from "picomatch";
import { quote } from "shell-quote";
import { clip, oneLine } from "../records/text.ts";
import { INPUT_LIMIT, isInside, readInside, slashedRelative, statsOf } from "../workspace/files.ts";
import { OUTPUT_LIMIT } from "../workspace/process.ts";
import type { Command, Confined } from "../workspace/sandbox/confined.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Excess } from "./excess.ts";
import type { Files } from "./package.ts";
import { brokenRun, type Reports, type RunContext, type TestCase } from "./runner.ts";
import type { Suite } from "./suites.ts";

/** A workspace with a tree checked out in it. */
export interface Site {
  confined: Confined;
  workspace: Workspace;
  files: Files;
  /** The files that differ from the user's checkout. */
  changed: string[];
}

/** A test whose `file` and `frames` start at the repository's root. Frames outside the project are gone. */
export interface TestResult extends TestCase {
  id: string;
}

/** A timeout is an outcome of its own, never a failed test. */
export interface TestRun {
  timedOut: boolean;
  results: TestResult[];
  command: string;
  exitCode: number | null;
  output: string;
  durationMs: number;
}

export type Probe = { version: string } | { problem: string };

const OUTPUT_KEPT = 16_000;
const PROBE_DEADLINE_MS = 20 * 60_000;

export async function probeSuite(site: Site, suite: Suite): Promise<Probe> {
  const context = prepare(site, suite);
  let version: string | undefined;
  for (const command of suite.runner.probe(context)) {
    const options = { dir: suite.dir, deadlineMs: PROBE_DEADLINE_MS, keepCache: true };
    const { exitCode, stdout, stderr } = await site.confined.run(site.workspace, command, options);
    const output = site.confined.clean(site.workspace, `${stdout}\n${stderr}`).trim();
    if (exitCode !== 0) {
      return {
        problem: `${suite.runner.name} can't run (${clip(oneLine(output), 400)}). ${installHint(site.files, suite)}`,
      };
    }
    version ??= output.split("\n")[0];
  }
  return { version: `${suite.runner.name}: ${version ?? "version unknown"}` };
}

export const installHint = (files: Files, { runner, dir }: Suite): string =>
  `Run \`${runner.install(files.packageAt(dir))}\`${dir ? ` in ${dir}` : ""}, then try again.`;

/** Runs some of a suite's files, given from the repository's root, or all of them. */
export async function runSuite(
  site: Site,
  suite: Suite,
  files: string[] | undefined,
  deadlineMs: number,
): Promise<TestRun> {
  const context = prepare(site, suite);
  const clean = (text: string): string => site.confined.clean(site.workspace, text);
  const selected = files?.map((path) => posix.relative(`/${suite.dir}`, `/${path}`));
  const runs: TestRun[] = [];
  let spentMs = 0;
  const invocations = suite.runner.plan(context, selected);
  for (const invocation of invocations) {
    const options = { dir: suite.dir, deadlineMs: Math.max(deadlineMs - spentMs, 1) };
    const result = await site.confined.run(site.workspace, invocation, options);
    spentMs += result.durationMs;
    const output = { stdout: result.stdout.toString(), stderr: result.stderr, exitCode: result.exitCode };
    const [timedOut, flooded] = [result.ending === "timed-out", result.ending === "output-limit"];
    const read = readWithinLimits(() => invocation.read(output, reportsOf(site.workspace, suite)));
    // What we killed ourselves did not crash.
    const cases = read.cases.filter(
      ({ name, failure }) => !((timedOut || flooded) && failure && (name === "" || failure.kind === "crash")),
    );
    const excess = flooded ? `It printed more than ${OUTPUT_LIMIT >> 20} MB, and was stopped.` : read.excess;
    if (excess) cases.push(...brokenRun(selected, "load", excess));
    runs.push({
      timedOut,
      results: cases.map((testCase) => locate(testCase, context, clean)),
      command: clean(describe(invocation)),
      exitCode: result.exitCode,
      output: clip(
        clean(`${invocation.transcribe?.(output.stdout) ?? output.stdout}${output.stderr}`),
        OUTPUT_KEPT,
      ),
      durationMs: result.durationMs,
    });
    if (timedOut || excess) break;
    invocations.push(...(invocation.resume?.(output, reportsOf(site.workspace, suite)) ?? []));
  }
  return combineRuns(runs);
}

function readWithinLimits(read: () => TestCase[]): { cases: TestCase[]; excess?: string } {
  try {
    return { cases: read() };
  } catch (error) {
    if (error instanceof Excess) return { cases: [], excess: error.message };
    throw error;
  }
}

export function combineRuns(runs: TestRun[]): TestRun {
  // Runners allow two tests of one name, and each must keep its own outcome.
  const seen = new Map<string, number>();
  const results = runs
    .flatMap((run) => run.results)
    .map((result) => {
      const id = result.name ? `${result.file} > ${result.name}` : result.file;
      const nth = (seen.get(id) ?? 0) + 1;
      seen.set(id, nth);
      return { ...result, id: nth === 1 ? id : `${id} (${nth})` };
    });
  return {
    timedOut: runs.some((run) => run.timedOut),
    results,
    command: clip(runs.map((run) => run.command).join("; "), 2000),
    exitCode: (runs.find((run) => run.exitCode !== 0) ?? { exitCode: 0 }).exitCode,
    output: clip(runs.map((run) => run.output).join(""), OUTPUT_KEPT),
    durationMs: runs.reduce((total, run) => total + run.durationMs, 0),
  };
}

function prepare({ confined, workspace, files, changed }: Site, { runner, dir }: Suite): RunContext {
  for (const [name, text] of Object.entries(runner.scripts ?? {})) {
    writeFileSync(join(workspace.scratch, name), text, { flag: "wx" });
  }
  const root = confined.rootFor(workspace);
  const { scratch, cache } = workspace;
  return {
    pkg: files.packageAt(dir),
    root,
    cwd: join(root, dir),
    origin: files.origin,
    scratch,
    cache,
    changed,
  };
}

function reportsOf(workspace: Workspace, suite: Suite): Reports {
  const read = (path: string): string | undefined => {
    if ((statsOf(path)?.size ?? 0) > INPUT_LIMIT)
      throw new Excess(`A report may be ${INPUT_LIMIT >> 20} MB, and this is larger.`);
    return readInside(workspace.home, path)?.toString();
  };
  return {
    read: (name) => read(join(workspace.scratch, name)),
    glob(where, pattern) {
      const { base, glob } = picomatch.scan(pattern);
      const folder = join(where === "scratch" ? workspace.scratch : join(workspace.folder, suite.dir), base);
      if (!glob) return [read(folder) ?? []].flat();
      const matches = picomatch(glob, { dot: true });
      return filesUnder(folder)
        .filter((path) => matches(path))
        .flatMap((path) => read(join(folder, path)) ?? []);
    },
  };
}

function filesUnder(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  } catch {
    return [];
  }
}

function locate(testCase: TestCase, { root, cwd }: RunContext, clean: (text: string) => string): TestResult {
  const fromRoot = (path: string): string => slashedRelative(root, resolve(cwd, path));
  const failure = testCase.failure && {
    kind: testCase.failure.kind,
    message: clip(clean(testCase.failure.message), 4000),
    frames: testCase.failure.frames.filter((path) => isInside(root, resolve(cwd, path))).map(fromRoot),
  };
  return {
    id: "",
    file: fromRoot(testCase.file),
    name: clean(testCase.name),
    status: testCase.status,
    failure,
  };
}

// shell-quote also escapes characters that need none, which makes a command hard to read.
const describe = ({ argv }: Command): string =>
  argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote([word]))).join(" ");
