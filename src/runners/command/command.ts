import { posix } from "node:path";
import { parse as parseShell, quote } from "shell-quote";
import { groupBy } from "../../records/collections.ts";
import type { TestCommand } from "../../records/settings.ts";
import { escapeRegExp } from "../../records/text.ts";
import type { Invocation, RunContext, Runner } from "../runner.ts";
import advice from "./command.md?raw";
import { guardPerl } from "./guard.ts";
import { NOT_FOUND, readJunit, readTap } from "./reports.ts";

const TEST_NAME = /(^|\/)(tests?([._-][^/]*)?|[^/]*([._-](tests?|spec)|Tests?|Spec)\.\w+|[^/]*\.(t|bats))$/;
const TEST_FOLDER = /(^|\/)(tests?|t|spec|__tests__)\//;
const SUPPORT_FOLDER = /(^|\/)_*(fixtures?|testdata|snapshots|helpers?|support|node_modules|vendor)_*\//;
const SUPPORT_NAME = /(^|[/._-])_*(lib|helpers?|utils?|common|setup|conftest|init|run|data)_*[/.]/;
const NO_PROGRAM =
  /\.(json|ya?ml|toml|ini|cfg|xml|html?|csv|tsv|txt|md|snap|golden|expected|in|out|log|png|jpg|gz|zip|bin|pm|h|hpp)$|(^|\/)(\.[^/]*|Makefile)$/;
/** Among the files that the command names, those that drive the tests. */
const DRIVER = /(^|[/._-])(run-?)?(tests?|check|specs?)([._-][^/]*)?$/i;

/** A runner for any language: the user's own command, which writes JUnit XML or TAP. */
export function commandRunner({ run, format }: TestCommand): Runner {
  const selects = run.includes("{files}");
  const words = parseShell(run).filter((word) => typeof word === "string");
  const named = words.map((word) => word.replace(/^\.\//, ""));
  const drivers = named.filter((word) => DRIVER.test(word));
  const program = words.find((word) => !/^\w+=/.test(word)) ?? "";
  const holdsTests = (file: string): boolean =>
    !(NO_PROGRAM.test(file) || SUPPORT_FOLDER.test(file) || (selects && named.includes(file))) &&
    !/helpers?\.\w+$/i.test(file) &&
    (TEST_NAME.test(file) || (TEST_FOLDER.test(file) && !SUPPORT_NAME.test(file)));

  const invoke = ({ pkg, cwd, scratch }: RunContext, files: string[], nth: number): Invocation => {
    const report = `report-${nth}.${format === "junit" ? "xml" : "tap"}`;
    const paths = files.map((file) => (file.startsWith("-") ? `./${file}` : file));
    // The values come quoted, so quotes that the user put around a placeholder go.
    const script = run.replace(/(["']?)\{(files|report)\}\1/g, (_, _quotes, name) =>
      quote(name === "files" ? paths : [posix.join(scratch, report)]),
    );
    return {
      argv: ["sh", "-c", script],
      read(output, reports) {
        const text = run.includes("{report}") ? (reports.read(report) ?? "") : output.stdout;
        return (format === "junit" ? readJunit : readTap)(text, { pkg, cwd, files, output });
      },
    };
  };

  return {
    name: "testCommand",
    manifests: [],
    sources: /./,
    // For all we know.
    sharesOneProcess: true,
    advice,
    detect: () => true,
    holdsTests,
    runsWholeFolders: !selects,
    // A program given by its path may be one that the test patch adds.
    probe: () => [
      {
        argv: [
          ...["sh", "-c", 'command -v "$1" >/dev/null || { echo "$1 is not installed"; exit 1; }; echo "$2"'],
          ...["sh", /^[\w.+-]+$/.test(program) ? program : "sh", run],
        ],
      },
    ],
    install: () => run,
    lacksDependency: (message) => message.startsWith(NOT_FOUND),
    guard: guardPerl,
    // A fix that could rewrite `run-tests.sh` could print any report.
    mixedFiles: drivers.length
      ? {
          match: new RegExp(`(^|/)(${drivers.map(escapeRegExp).join("|")})$`),
          graft: ({ tests }) => tests,
        }
      : undefined,

    plan(context, selected) {
      if (!selects) return [invoke(context, [], 0)];
      const files = selected && !selected.includes("") ? selected : context.pkg.files.filter(holdsTests);
      // TAP names no files, so each runs alone. Otherwise, one file of another language must not stop the rest.
      const batches = groupBy(files, (file) => (format === "tap" ? file : posix.extname(file)));
      return [...batches.values()].map((batch, nth) => invoke(context, batch, nth));
    },
  };
}
