import { posix } from "node:path";
import { quote } from "shell-quote";
import { fingerprint } from "../../records/hash.ts";
import type { RunContext, Runner } from "../runner.ts";
import buildScript from "./build.sh?raw";
import { CMAKE_FILE, cachedSettings, graftCmake, testSwitches } from "./cmake-lists.ts";
import advice from "./ctest.md?raw";
import { guardC } from "./guard.ts";
import { holdsTests, readCtest } from "./reports.ts";
import selectScript from "./select-tests.mjs?raw";

const mixedFiles = { match: CMAKE_FILE, graft: graftCmake, alsoAmongTests: true };

export const ctest: Runner = {
  name: "ctest",
  advice,
  manifests: ["CMakeLists.txt"],
  sources: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$|(^|\/)CMakeLists\.txt$/,
  scripts: { "build.sh": buildScript, "select-tests.mjs": selectScript },
  deadlineSeconds: 300,
  runsWholeFolders: true,
  // Inner lists seldom stand alone, even those that call `project`.
  detect: (pkg) => pkg.lineage.filter((folder) => folder.has("CMakeLists.txt")).at(-1) === pkg,
  holdsTests,
  probe: (context) => [
    {
      argv: [
        "sh",
        "-c",
        "ctest --version && { ctest --help | grep -q output-junit || { echo 'CMake 3.21 or later is needed'; exit 1; }; }",
      ],
    },
    { argv: build(context, "warm") },
  ],
  install: () => "cmake -B build && cmake --build build",
  lacksDependency: (message) => /Could NOT find|Could not find a package configuration file/.test(message),
  mixedFiles,
  guard: guardC,

  plan(context, selected) {
    const { pkg, scratch } = context;
    const folder = posix.join(folderOf(context), "build");
    const files = selected?.includes("") ? [] : (selected ?? []);
    const at = (name: string): string => posix.join(scratch, name);
    const script = [
      quote(build(context, "run")),
      `${quote(["ctest", "--test-dir", folder, "-C", "Debug", "--show-only=json-v1"])} | ${quote(["node", at("select-tests.mjs"), folder, scratch, ...files])} >${quote([at("selection")])}`,
      quote([
        ...[
          "ctest",
          "--test-dir",
          folder,
          "-C",
          "Debug",
          "-I",
          at("selection"),
          "--output-junit",
          at("report.xml"),
        ],
        // GoogleTest's cases are read from a test's output, which ctest would cut short.
        ...["--test-output-size-passed", "50000000", "--test-output-size-failed", "50000000"],
      ]),
    ];
    return [
      {
        argv: ["sh", "-c", script.join(" && ")],
        read: (output, reports) => readCtest(pkg, files, output, reports),
      },
    ];
  },
};

/** CMake records absolute paths, so each place where the sources are seen has a build of its own. */
const folderOf = ({ cache, cwd }: RunContext): string =>
  posix.join(cache, `ctest-${fingerprint(cwd).slice(0, 12)}`);

function build(context: RunContext, mode: "warm" | "run"): string[] {
  const { pkg, scratch } = context;
  const lists = pkg.files.filter((file) => CMAKE_FILE.test(file)).map((file) => pkg.read(file) ?? "");
  const stamp = fingerprint(lists.flatMap(cachedSettings)).slice(0, 12);
  // A release build would compile `assert` away.
  const options = ["-DCMAKE_BUILD_TYPE=Debug", ...testSwitches(lists).map((name) => `-D${name}=ON`)];
  return ["sh", posix.join(scratch, "build.sh"), mode, folderOf(context), stamp, ...options];
}
