import { join, posix } from "node:path";
import { unique } from "../../records/collections.ts";
import { escapeRegExp } from "../../records/text.ts";
import type { CommandOutput, Invocation, RunContext, Runner, TestCase } from "../runner.ts";
import advice from "./go-test.md?raw";
import { guard } from "./guard.ts";
import {
  declaredTests,
  isLeftOutOfWorkspace,
  isTestFile,
  onlyGains,
  siblingModules,
  testFolders,
} from "./module.ts";
import { readReport, topOf, transcribe } from "./report.ts";
import runBinary from "./run-binary.sh?raw";
import warmCache from "./warm-cache.sh?raw";

/** Each costs a link and a start, and a package may have hundreds of tests that panic. */
const MOST_RESUMPTIONS = 10;

export const goTest: Runner = {
  name: "go test",
  manifests: ["go.mod"],
  sources: /\.go$/,
  builtIn: true,
  runsWholeFolders: true,
  sharesOneProcess: true,
  deadlineSeconds: 180,
  advice,
  scripts: { "run-binary.sh": runBinary, "warm-cache.sh": warmCache },
  detect: (pkg) => pkg.has("go.mod"),
  holdsTests: isTestFile,
  dependsOn: siblingModules,
  sharedFiles: { match: /(^|\/)go\.(mod|sum|work\.sum)$/, onlyGains },
  install: (pkg) => (pkg.has("go.mod") ? "go mod download" : "go mod init NAME && go mod tidy"),
  lacksDependency: (message) => message.includes("module lookup disabled by GOPROXY=off"),
  guard,

  probe: (context) => [
    { argv: ["go", "version"], env: environment(context) },
    { argv: ["go", "mod", "edit", "-print"], env: environment(context) },
    { argv: ["sh", join(context.scratch, "warm-cache.sh"), buildCache(context)], env: environment(context) },
  ],

  plan(context, selected) {
    const folders = [...testFolders(context.pkg)].flatMap(([path, files]): Folder[] => {
      const chosen = selected?.filter((file) => posix.dirname(file) === path) ?? files;
      return chosen.length ? [{ path, files, chosen, reported: [], fatalTests: [] }] : [];
    });
    // A pattern passes over a folder whose files are all for other systems; naming that folder is an error.
    const packages = selected ? folders.map(({ path }) => `./${path}`) : ["./..."];
    return folders.length ? [invoke(context, folders, packages)] : [];
  },
};

/** A Go package, and how far its tests have come. */
interface Folder {
  path: string;
  files: string[];
  /** The files that answer for a failure of the whole package. */
  chosen: string[];
  reported: string[];
  fatalTests: string[];
}

/** Go keys this cache by content, so it never serves stale code. */
const buildCache = ({ cache }: RunContext): string => join(cache, "go-cache");

const environment = ({ pkg }: RunContext): Record<string, string> => ({
  GOPROXY: "off",
  ...(isLeftOutOfWorkspace(pkg) ? { GOWORK: "off" } : {}),
});

function invoke(context: RunContext, folders: Folder[], selection: string[]): Invocation {
  const reportsOf = (output: CommandOutput) => {
    const reportOf = readReport(context.pkg, output);
    return folders.map((folder) => ({ folder, ...reportOf(folder.files) }));
  };
  // A count turns off cached results. A finding of vet would read as a failed build; the deadline is ours.
  const options = ["-json", "-count=1", "-vet=off", "-timeout=0"];
  return {
    argv: ["go", "test", ...options, "-exec", `sh "${join(context.scratch, "run-binary.sh")}"`, ...selection],
    env: { ...environment(context), GOCACHE: buildCache(context) },
    read: (output) =>
      reportsOf(output).flatMap(({ folder, cases, failure }): TestCase[] => [
        ...cases.filter(({ name }) => !folder.reported.includes(name)),
        ...(failure
          ? folder.chosen.map((file): TestCase => ({ file, name: "", status: "failed", failure }))
          : []),
      ]),
    transcribe,
    resume: (output) =>
      reportsOf(output).flatMap(({ folder, cases, fatalTest }) => {
        if (!fatalTest || folder.fatalTests.length >= MOST_RESUMPTIONS) return [];
        const reported = unique([...folder.reported, ...cases.map(({ name }) => name)]);
        return runTheRest(context, { ...folder, reported, fatalTests: [...folder.fatalTests, fatalTest] });
      }),
  };
}

/** Runs the tests that have no result yet, and the other subtests of one that died. */
function runTheRest(context: RunContext, folder: Folder): Invocation[] {
  const fatalSubtests = folder.fatalTests.filter((name) => name !== topOf(name));
  const interrupted = fatalSubtests.filter((name) => name === folder.fatalTests.at(-1)).map(topOf);
  const rest = [...declaredTests(context.pkg, folder.files).keys()].filter(
    (name) => name !== "TestMain" && (interrupted.includes(name) || !folder.reported.includes(name)),
  );
  if (rest.length === 0) return [];
  const exactly = (name: string): string => `^${escapeRegExp(name).replaceAll("/", "$/^")}$`;
  const skip = fatalSubtests.length ? [`-skip=${fatalSubtests.map(exactly).join("|")}`] : [];
  return [invoke(context, [folder], [`-run=^(${rest.join("|")})$`, ...skip, `./${folder.path}`])];
}
