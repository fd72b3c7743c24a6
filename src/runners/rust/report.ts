import { posix } from "node:path";
import { cached, groupBy } from "../../records/collections.ts";
import type { Package } from "../package.ts";
import type { CommandOutput, TestCase } from "../runner.ts";
import { failureOf } from "./failure.ts";

export type Outcome = Omit<TestCase, "file">;

const STARTED = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)$/gm;
const SUMMARY = /^test result: /m;

export const hasStarted = ({ stdout }: CommandOutput): boolean => /^running \d+ tests?$/m.test(stdout);

const withoutWarnings = (stderr: string): string =>
  stderr.replace(/^warning: .*\n(?:[ \d].*\n|(?:help|note): .*\n|\.\.\..*\n)*\n?/gm, "").trim();

/** What each failed test printed. libtest shows it only once all tests have run. */
function outputsIn(stdout: string): Map<string, string> {
  const outputs = new Map<string, string>();
  const parts = stdout.split(/^(?:---- (.*) stdout ----|failures:)$/m);
  for (let at = 1; at < parts.length; at += 2) cached(outputs, parts[at], () => parts[at + 1]?.slice(1));
  return outputs;
}

/**
 * The tests of one program, run one at a time. Outcomes come from libtest's log file, because the code
 * under test shares the standard output and could print a pass there.
 */
export function readTests(output: CommandOutput, log: string): { outcomes: Outcome[]; fatalTest?: string } {
  const { stdout, stderr, exitCode } = output;
  // A line that broke off may end in the name of another test.
  const lines = log.slice(0, log.lastIndexOf("\n") + 1).split("\n");
  const passed = new Set(lines.flatMap((line) => line.match(/^ok (\S+)$/)?.[1] ?? []));
  // A line may hold a message of several lines, and ends with the test's name.
  const logged = new Set(lines.map((line) => line.split(" ").at(-1)));
  const started = new Map([...stdout.matchAll(STARTED)].map(([, name = "", rest = ""]) => [name, rest]));
  const isComplete = SUMMARY.test(stdout) && logged.size - 1 >= Number(stdout.match(/^running (\d+)/m)?.[1]);
  const fatalTest =
    isComplete || exitCode === null ? undefined : [...started.keys()].find((name) => !logged.has(name));
  const printed = outputsIn(stdout);
  const outcomes = [...started].flatMap(([name, rest]): Outcome[] => {
    if (name === fatalTest) {
      const message = withoutWarnings(stderr).slice(-2000) || `The test program exited with ${exitCode}.`;
      return [{ name, status: "failed", failure: { kind: "crash", message, frames: [] } }];
    }
    if (passed.has(name)) return [{ name, status: "passed" }];
    if (!logged.has(name)) return [];
    if (rest.startsWith("ignored")) return [{ name, status: "skipped" }];
    // Without its output a failure can't be judged; the resumed run reports it.
    return isComplete ? [{ name, status: "failed", failure: failureOf(name, printed.get(name) ?? "") }] : [];
  });
  return { outcomes, fatalTest };
}

export const docTestName = (item: string, nth: number): string => `${item} (doc test ${nth})`.trim();

/** rustdoc names a test by its line. Its place among the examples of its item survives a fix. */
export function readDocTests({ stdout }: CommandOutput, pkg: Package): TestCase[] {
  const tests = [...stdout.matchAll(STARTED)].flatMap(([, title = "", result = ""]) => {
    const [, path, item = "", line] = title.match(/^(?=.*\(line \d+\)$)(.+?) - (.*?) ?\(line (\d+)\)$/) ?? [];
    return path ? [{ title, result, file: withinPackage(path, pkg), item, line: Number(line) }] : [];
  });
  const printed = outputsIn(stdout);
  return [...groupBy(tests, ({ file, item }) => `${file} ${item}`).values()].flatMap((examples) =>
    examples
      .sort((a, b) => a.line - b.line)
      .map(({ title, result, file, item }, at): TestCase => {
        const name = docTestName(item, at + 1);
        if (result === "ok") return { file, name, status: "passed" };
        if (result.startsWith("ignored")) return { file, name, status: "skipped" };
        return { file, name, status: "failed", failure: failureOf(name, printed.get(title) ?? "") };
      }),
  );
}

/** rustdoc's paths start at the workspace's root. */
const withinPackage = (path: string, pkg: Package): string =>
  pkg.lineage
    .map(({ dir }) => posix.relative(`/${pkg.dir}`, posix.join("/", dir, path)))
    .find((file) => pkg.has(file)) ?? path;
