import { join } from "node:path";
import { fingerprint } from "../../records/hash.ts";
import type { Package } from "../package.ts";
import { type CommandOutput, fileFailure, type Invocation, type RunContext, type Runner } from "../runner.ts";
import advice from "./cargo.md?raw";
import { essenceOfSource, graftSource } from "./graft.ts";
import { guard } from "./guard.ts";
import { graftManifest, manifestOf, onlyGains, pathDependencies } from "./manifest.ts";
import { hasStarted, readDocTests, readTests } from "./report.ts";
import { fileOfTest, type Target, targetsHolding, targetsOf } from "./targets.ts";
import warmCache from "./warm-cache.sh?raw";

const UNIT_TESTS = /#\[(\w+::)*\w*test(_case)?\b|#!?\[cfg\((all\()?test\b/;
const DOC_TESTS = /^[ \t]*\/\/[/!]\s*(```|~~~)/m;
/** Each runs the program's tests again, and hundreds of them may crash. */
const MOST_RESUMPTIONS = 10;

export const cargo: Runner = {
  name: "cargo test",
  manifests: ["Cargo.toml"],
  sources: /\.rs$/,
  runsWholeFolders: true,
  deadlineSeconds: 300,
  advice,
  scripts: { "warm-cache.sh": warmCache },
  detect: (pkg) => manifestOf(pkg).package !== undefined,
  dependsOn: pathDependencies,
  install: () => "cargo fetch",
  lacksDependency: (message) => /--offline was specified|you're using offline mode/.test(message),
  sharedFiles: { match: /(^|\/)Cargo\.(lock|toml)$/, onlyGains },
  mixedFiles: {
    match: /\.rs$|(^|\/)Cargo\.toml$/,
    graft: ({ path, product, tests }, parse) =>
      path.endsWith(".rs") ? graftSource(product, tests, parse) : graftManifest(product, tests),
    essence: ({ path, text }, parse) => (path.endsWith(".rs") ? essenceOfSource(text, parse) : text),
  },
  guard,

  holdsTests(file, pkg) {
    if (/(^|\/)(fixtures?|testdata)(\/|$)/.test(pkg.dir)) return false;
    const text = pkg.read(file) ?? "";
    return targetsHolding(file, targetsOf(pkg), pkg).some(
      ({ kind, path, harness }) =>
        harness &&
        (UNIT_TESTS.test(text) || (kind === "lib" ? DOC_TESTS.test(text) : kind === "test" && path === file)),
    );
  },

  probe: (context) =>
    [
      ["cargo", "--version"],
      [
        "sh",
        join(context.scratch, "warm-cache.sh"),
        manifestOf(context.pkg).package?.name ?? "",
        ...selectPackage(context.pkg),
      ],
    ].map((argv) => ({ argv, env: environment(context) })),

  // One command for each target, so that one which does not compile hides no other.
  plan(context, selected) {
    const { pkg } = context;
    const targets = targetsOf(pkg);
    return targets.flatMap((target) => {
      const files = selected?.filter((file) => targetsHolding(file, targets, pkg).includes(target));
      if (files?.length === 0) return [];
      const documented = files?.filter((file) => DOC_TESTS.test(pkg.read(file) ?? ""));
      const hasDocTests =
        target.kind === "lib" &&
        target.doctest &&
        target["crate-type"].some((type) => /^(r?lib|proc-macro)$/.test(type));
      return [
        ...(target.test ? [target.harness ? runTests(context, target) : runOwnHarness(context, target)] : []),
        ...(hasDocTests && documented?.length !== 0 ? [runDocTests(context, target, documented)] : []),
      ];
    });
  },
};

const environment = ({ cache, root }: RunContext): Record<string, string> => ({
  // Programs hold the path that they were built at, and it differs between sandboxes.
  CARGO_TARGET_DIR: join(cache, `cargo-${fingerprint(root).slice(0, 8)}`),
  CARGO_INCREMENTAL: "0",
  // Backtraces with files say whose panic it was, whatever the project's profile strips.
  CARGO_PROFILE_TEST_DEBUG: "1",
  CARGO_PROFILE_TEST_STRIP: "none",
  RUST_BACKTRACE: "1",
  RUST_LIB_BACKTRACE: "0",
});

const cargoTest = (pkg: Package, ...args: string[]): string[] => [
  ...["cargo", "test", "--offline", "--quiet"],
  ...selectPackage(pkg),
  ...args,
];

/** At a workspace's root cargo tests the default members. Elsewhere a name could be a dependency's too. */
function selectPackage(pkg: Package): string[] {
  const { package: own, workspace } = manifestOf(pkg);
  return workspace["default-members"] ? [`--package=${own?.name}`] : [];
}

const select = ({ kind, name, "required-features": features }: Target): string[] => [
  kind === "lib" ? "--lib" : `--${kind}=${name}`,
  ...(features.length ? [`--features=${features.join(",")}`] : []),
];

const failedToStart = ({ path }: Target, { stderr, exitCode }: CommandOutput) => {
  const errors = stderr.slice(Math.max(stderr.search(/^error/m), 0));
  const hasRun = exitCode === 0 || /^error: (doc)?test failed/m.test(stderr);
  return fileFailure(path, hasRun ? "crash" : "load", errors || "The test program reported nothing.");
};

function runTests(
  context: RunContext,
  target: Target,
  fatalTests: string[] = [],
  reported: string[] = [],
): Invocation {
  const log = `${target.kind}-${target.name}-${fatalTests.length}.log`;
  const skipped = fatalTests.length ? ["--exact", ...fatalTests.map((name) => `--skip=${name}`)] : [];
  // One at a time, so that a crash belongs to the last test that started.
  const options = ["--format=pretty", "--test-threads=1", `--logfile=${join(context.scratch, log)}`];
  return {
    argv: cargoTest(context.pkg, ...select(target), "--", ...options, ...skipped),
    env: environment(context),
    read(output, reports) {
      const logged = reports.read(log);
      if (logged === undefined || !hasStarted(output)) return [failedToStart(target, output)];
      return readTests(output, logged)
        .outcomes.filter(({ name }) => !reported.includes(name))
        .map((outcome) => ({ ...outcome, file: fileOfTest(outcome.name, target, context.pkg) }));
    },
    resume(output, reports) {
      const { outcomes, fatalTest } = readTests(output, reports.read(log) ?? "");
      if (!fatalTest || fatalTests.length >= MOST_RESUMPTIONS) return [];
      const names = outcomes.map(({ name }) => name);
      return [runTests(context, target, [...fatalTests, fatalTest], [...reported, ...names])];
    },
  };
}

/** Such a program has no report. It guards the suite, but its failure is no assertion. */
const runOwnHarness = (context: RunContext, target: Target): Invocation => ({
  argv: cargoTest(context.pkg, ...select(target)),
  env: environment(context),
  read: (output) => [
    output.exitCode === 0
      ? { file: target.path, name: "main", status: "passed" }
      : failedToStart(target, output),
  ],
});

function runDocTests(context: RunContext, library: Target, files?: string[]): Invocation {
  const { pkg } = context;
  return {
    argv: cargoTest(pkg, "--doc", "--", "--format=pretty", ...(files ?? [])),
    env: environment(context),
    read(output) {
      if (!hasStarted(output)) return output.exitCode === 0 ? [] : [failedToStart(library, output)];
      // rustdoc goes by an example's exit code, so its pass is no evidence if the library can end it early.
      const isDoubtful = files !== undefined && canExitCleanly(library, pkg);
      return readDocTests(output, pkg).map((test) =>
        isDoubtful && test.status === "passed" ? { ...test, status: "skipped" } : test,
      );
    },
  };
}

function canExitCleanly(library: Target, pkg: Package): boolean {
  const targets = targetsOf(pkg);
  return pkg.files.some(
    (file) =>
      file.endsWith(".rs") &&
      /^(?![ \t]*\/\/).*\b_?exit\(\s*0\s*\)/m.test(pkg.read(file) ?? "") &&
      targetsHolding(file, targets, pkg).some(({ path }) => path === library.path),
  );
}
