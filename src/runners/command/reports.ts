import { posix } from "node:path";
import { clip } from "../../records/text.ts";
import { type JunitCase, type JunitProblem, parseJunit } from "../junit-report.ts";
import type { Package } from "../package.ts";
import { type CommandOutput, type Failure, fileFailure, type TestCase } from "../runner.ts";
import { parseTap, type TapPoint } from "../tap-report.ts";

/** One call of the configured command. */
export interface Call {
  pkg: Package;
  cwd: string;
  /** What `{files}` stood for. */
  files: string[];
  output: CommandOutput;
}

export const NOT_FOUND = "A program that the test command needs was not found";

// Neither format says why a test failed, so these go by the words that common frameworks use.
const LOAD =
  /\b(SyntaxError|ImportError|ModuleNotFoundError|LoadError|NoClassDefFoundError)\b|Cannot find (module|package)|Can't locate \S+ in @INC|Compilation failed|compilation (error|aborted)|syntax error|command not found|^(collection failure|failed on setup|(use|require) [\w:]+;$)/im;
const TIMEOUT = /\btestTimeoutFailure\b|\btimed out (after|in)\b|^Failed: Timeout/;
const EXCEPTION = /(?:^|cause: )([\w.:\\]*(?:Error|Exception))\b/m;
/** Each failure of a file quotes it. */
const STDERR_QUOTED = 4000;
const DEEPEST_CLASS = 32;
const ASSERTION = /assert|expectation|comparison/i;

export function readJunit(text: string, call: Call): TestCase[] {
  const cases = parseJunit(text.slice(Math.max(text.search(/<\?xml|<testsuite/), 0)));
  if (!cases) return [unfinished(call.files.length === 1 ? (call.files[0] as string) : ".", call)];
  return cases.map((testCase) => {
    const { suites, classname, name, status, problem } = testCase;
    const groups = [...new Set([...suites, classname])].filter(Boolean);
    return {
      file: fileOf(testCase, call),
      name: [...groups, name].join(" > "),
      status,
      failure: problem && failureOf(problem, call),
    };
  });
}

/** Never from the selection: a test must have the same file whether it runs alone or with the suite. */
function fileOf({ file, classname, suites }: JunitCase, { pkg, cwd }: Call): string {
  const path = [file, classname, ...suites].map((name) => local(name, cwd)).find((name) => pkg.has(name));
  if (path) return path;
  for (const parts = classname.split(/[.\\]|::/, DEEPEST_CLASS); parts.length; parts.pop()) {
    const stem = `/${parts.join("/")}`;
    const found = pkg.files.find((name) => `/${name}`.replace(/\.\w+$/, "").endsWith(stem));
    if (found) return found;
  }
  return ".";
}

function failureOf({ element, type, message, details }: JunitProblem, call: Call): Failure {
  const headline = `${type}\n${message}`;
  const thrown = headline.match(EXCEPTION)?.[1] ?? details.match(/cause: (\w*Error)\b/)?.[1];
  const kind = (): Failure["kind"] => {
    if (ASSERTION.test(thrown ?? type) || /^assert\b/.test(message)) return "assertion";
    if (LOAD.test(headline)) return "load";
    if (TIMEOUT.test(headline)) return "timeout";
    // Node's reporter, for a file that died.
    if (/\bexitCode: /.test(details) && message === "test failed") return "crash";
    return thrown || element === "error" ? "error" : "assertion";
  };
  return { kind: kind(), message: `${message}\n${details}`.trim(), frames: framesOf(details, call) };
}

export function readTap(printed: string, call: Call): TestCase[] {
  // A pass that broke off in mid-line may have lost its "# SKIP".
  const text = call.output.exitCode === 0 ? printed : printed.replace(/(^|\n) *ok\b.*$/, "$1");
  // `prove -v` heads each file's stream with its name, and ends it with a bare "ok" of its own.
  const [plain = "", ...rest] = text.replaceAll("\r\n", "\n").split(/^(\S.*?) \.{2,} ?$/m);
  const headed = rest.flatMap((file, at) =>
    at % 2 === 0 ? [{ file, stream: (rest[at + 1] ?? "").replace(/^ok$/m, "") }] : [],
  );
  const streams =
    headed.length && headed.every(({ file }) => call.pkg.has(file))
      ? headed
      : [{ file: call.files[0] ?? ".", stream: rest.length ? text : plain }];
  return streams.flatMap(({ file, stream }) => {
    const { points, complete } = parseTap(stream);
    const cases = casesOf(points, file, [], call);
    return complete ? cases : [...cases, unfinished(file, call)];
  });
}

function casesOf(points: TapPoint[], file: string, titles: string[], call: Call): TestCase[] {
  return points.flatMap(({ name, status, details, subtest }): TestCase[] => {
    const path = [...titles, name || "(unnamed)"];
    const nested = subtest && status !== "skipped" ? casesOf(subtest.points, file, path, call) : [];
    if (nested.some((testCase) => testCase.status === status)) return nested;
    const text = (key: string): string => (typeof details[key] === "string" ? details[key] : "");
    const problem: JunitProblem = {
      element: subtest ? "error" : "failure",
      type: text("name") || text("type"),
      // Test::More and most scripts explain a failure on the other stream.
      message: text("message") || text("error") || name,
      details: text("stack") || clip(call.output.stderr, STDERR_QUOTED),
    };
    const failure = status === "failed" ? failureOf(problem, call) : undefined;
    return [...nested, { file, name: path.join(" > "), status, failure }];
  });
}

/** The report is missing or broke off. */
function unfinished(file: string, call: Call): TestCase {
  const { stderr, stdout, exitCode } = call.output;
  const message = stderr.trim() || stdout.trim() || "The command ended before its report was complete.";
  if (exitCode === 127) return fileFailure(file, "load", `${NOT_FOUND}: ${message}`);
  if (LOAD.test(stderr)) return fileFailure(file, "load", message);
  // Perl dies with the place of the error. Comments are earlier failures, and may be followed by anything.
  const frames = framesOf(stderr.replace(/^[ \t]*#.*/gm, ""), call);
  if (!frames.length || exitCode === 0 || exitCode === null) return fileFailure(file, "crash", message);
  return { file, name: "", status: "failed", failure: { kind: "error", message, frames } };
}

/** The project's files that a trace names with a line number, innermost first. */
function framesOf(trace: string, { pkg, cwd }: Call): string[] {
  const places = [
    ...trace.replaceAll(`${cwd}/`, "").matchAll(/(?<![^\s"'(])([^\s"'(]+?)(?::|"?,? line )\d+/g),
  ];
  const frames = places.map(([, path = ""]) => local(path, cwd)).filter((path) => pkg.has(path));
  const isPython = frames.some((path) => path.endsWith(".py"));
  return isPython ? frames.reverse() : frames;
}

const local = (path: string, cwd: string): string =>
  posix.normalize(path.replace(/^file:\/\//, "").replace(`${cwd}/`, ""));
