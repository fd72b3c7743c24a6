import { posix } from "node:path";
import { groupBy } from "../../records/collections.ts";
import { type JunitCase, type JunitProblem, parseJunit } from "../junit-report.ts";
import type { Package } from "../package.ts";
import type { Failure, TestCase } from "../runner.ts";

export const SOURCE = /\.(java|kt|groovy|scala)$/;

const ASSERTION =
  /Assert\w{0,80}(Error|Exception)|ComparisonFailure|^org\.opentest4j\.|^org\.mockito\.exceptions\.verification\.|^org\.spockframework\.(runtime\.Condition|mock\.(Too|Wrong))/;
const TIMEOUT = /TestTimedOutException|ThreadTimeoutException|TimeoutException: .{0,500} timed out after/;
const UNLINKED = /\.(NoClassDefFound|NoSuchMethod|NoSuchField|UnsupportedClassVersion)Error$/;
const SETUP_METHOD = /@Before(?:Each|All|Class|Method)?\b[^{;]*?\bvoid\s+(\w+)/g;
const WHOLE_CLASS = /^(|initializationError|classMethod|executionError)$/;
const FRAME = /^[ \t]*at (?:\S*\/)?([\w$.]+)\.([^.(]+)\(([^:()]+):\d+\)/gm;

/** Reads the reports of a build's modules, and finds the source files that their class names stand for. */
export class JavaReports {
  private readonly byName: Map<string, string[]>;

  constructor(
    private readonly pkg: Package,
    /** Surefire keeps `<failure>` for assertions, and its `type` is only how the exception's text starts. */
    private readonly marksAssertions = false,
  ) {
    const sources = pkg.files.filter((file) => SOURCE.test(file));
    this.byName = groupBy(sources, (file) => posix.basename(file).replace(SOURCE, ""));
  }

  read(module: string, reports: string[]): TestCase[] {
    return reports
      .flatMap((xml) => parseJunit(xml) ?? [])
      .map((testCase) => {
        const { classname, name, status, problem } = testCase;
        // An argument with no `toString` prints a hash that differs in every run.
        const title = name.replace(/@[\da-f]{5,8}\b|\/0x[\da-f]+/g, "");
        return {
          file: this.fileOf(testCase, module),
          name: WHOLE_CLASS.test(name) || name === classname ? "" : `${classname} > ${title}`,
          status,
          failure: problem && this.failureOf(problem, testCase, module),
        };
      });
  }

  private fileOf({ classname, suites }: JunitCase, module: string): string {
    // After the outer class comes a nested one, or Surefire's `reportNameSuffix` in brackets.
    const paths = [classname, ...suites].map((name) => name.replace(/[$(].*/, "").replaceAll(".", "/"));
    return paths.map((path) => this.find(path, module)).find(Boolean) ?? (module || ".");
  }

  private failureOf(problem: JunitProblem, test: JunitCase, module: string): Failure {
    const { element, type, message, details } = problem;
    const text = message.startsWith(type) ? message : `${type}: ${message}`;
    // The last cause is where it began.
    const traces = details.split(/^Caused by: /m);
    const frames = [...traces].reverse().flatMap((trace) => this.framesOf(trace, module));
    // JUnit 5 prunes its own frames, so only the source tells a setup method from a test.
    const entry = frames.at(-1);
    const isInSetup = [...(entry ? (this.pkg.read(entry.file) ?? "") : "").matchAll(SETUP_METHOD)].some(
      ([, method]) => method === entry?.method,
    );
    const kind = (): Failure["kind"] => {
      if (WHOLE_CLASS.test(test.name) || test.name === test.classname) return "load";
      if (UNLINKED.test(type) || isInSetup) return "load";
      if (TIMEOUT.test(text)) return "timeout";
      if (ASSERTION.test(type) || (this.marksAssertions && element === "failure"))
        return /^execution timed out after/.test(message) ? "timeout" : "assertion";
      return "error";
    };
    const causes = traces.slice(1).map((trace) => `Caused by: ${trace.split("\n")[0]}`);
    return { kind: kind(), message: [text, ...causes].join("\n"), frames: frames.map(({ file }) => file) };
  }

  private framesOf(trace: string, module: string): { file: string; method: string }[] {
    return [...trace.matchAll(FRAME)].flatMap(([, owner = "", method = "", name = ""]) => {
      const file = this.find([...owner.split(".").slice(0, -1), name.replace(SOURCE, "")].join("/"), module);
      return file ? [{ file, method }] : [];
    });
  }

  /** Two modules may hold a class of one name, and the module's own comes first on its class path. */
  private find(classPath: string, module: string): string | undefined {
    const namesakes = this.byName.get(posix.basename(classPath)) ?? [];
    const found = namesakes.filter((file) => classOf(file, this.pkg) === classPath.replaceAll("/", "."));
    return found.find((file) => file.startsWith(posix.join(module, "src/"))) ?? found[0];
  }
}

/** A file's class, by its `package` line: folders need not match it. */
export function classOf(file: string, pkg: Package): string {
  const name = posix.basename(file).replace(SOURCE, "");
  const folder = pkg.read(file)?.match(/^[ \t]*package\s+([\w.]+)[ \t]*(?:;[ \t]*)?(\/[/*].*)?$/m)?.[1];
  return folder ? `${folder}.${name}` : name;
}
