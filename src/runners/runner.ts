import type { Node } from "web-tree-sitter";
import type { Command } from "../workspace/sandbox/confined.ts";
import type { Package } from "./package.ts";

/**
 * Why a test failed. Only an assertion, or an error raised in the target's code, can make a claim red.
 * `load` is a syntax, import, compile or setup error; `crash` is a process that died before reporting.
 */
export interface Failure {
  kind: "assertion" | "error" | "load" | "timeout" | "crash";
  message: string;
  /** The files on the stack, innermost first: absolute, or relative to the package. */
  frames: string[];
}

/** One test, as the runner's own report gives it. An expected failure or a to-do counts as skipped. */
export interface TestCase {
  /** Relative to the package. */
  file: string;
  /** In full, outer groups included, and the same in every run. Empty for a failure of the file as a whole. */
  name: string;
  status: "passed" | "failed" | "skipped";
  failure?: Failure;
}

/** Absolute paths are as the command will see them. Commands start in `cwd`, the package's folder. */
export interface RunContext {
  pkg: Package;
  root: string;
  cwd: string;
  /** The user's own checkout. It differs from `root` only where the sandbox can't stand in for it. */
  origin: string;
  /** An empty folder for reports, which starts out holding the runner's `scripts`. */
  scratch: string;
  /** A folder for build output. What `probe` writes there is kept; what a claim writes is not. */
  cache: string;
  /** The files that differ from the user's checkout, from the repository's root. */
  changed: string[];
}

export interface CommandOutput {
  stdout: string;
  stderr: string;
  /** Null when a signal ended it. */
  exitCode: number | null;
}

export interface Reports {
  /** A file in the scratch folder. */
  read(name: string): string | undefined;
  /** The texts of the files that match a glob, under the scratch folder or the package's. */
  glob(where: "scratch" | "package", pattern: string): string[];
}

/** A command, and how to read the tests that it ran. */
export interface Invocation extends Command {
  /** Also called after a timeout or a crash, with whatever was reported until then. */
  read(output: CommandOutput, reports: Reports): TestCase[];
  /** Its standard output as a person would read it, where that is meant for programs. */
  transcribe?(stdout: string): string;
  /** Called after `read`: what to run next, such as the tests that a dying process kept from running. */
  resume?(output: CommandOutput, reports: Reports): Invocation[];
}

/** Parses a file's text with the grammar for its name. Undefined where there is no grammar. */
export type Parse = (text: string) => Node | undefined;

/** An adapter describes a test runner; `execute.ts` runs it. */
export interface Runner {
  name: string;
  /** Files that make a folder a package. */
  manifests: string[];
  /** The source files that it can test. */
  sources: RegExp;
  /** Whether the package uses this runner. */
  detect(pkg: Package): boolean;
  /** It comes with the language, and so serves a project that has no tests. */
  builtIn?: boolean;
  /** Whether a changed file on the test side holds tests, as opposed to helpers or data. */
  holdsTests(file: string, pkg: Package): boolean;
  /** Selecting a file runs its neighbours' tests too (a Go package), so `plan` must accept one that is absent. */
  runsWholeFolders?: boolean;
  /** All test files load into one process, so even a new one can change what the others see. */
  sharesOneProcess?: boolean;
  /** Tells a model, in a few sentences, where a test goes and how to run it. */
  advice: string;
  /** Support files by name, such as a reporter. */
  scripts?: Record<string, string>;
  /** The default deadline for a claim's tests, where a build makes the usual one too short. */
  deadlineSeconds?: number;

  /**
   * Commands that all succeed if the runner works. The first line that the first one prints is its version.
   * They run on the unpatched tree, so they may also fill the build cache.
   */
  probe(context: RunContext): Command[];
  /** The command that installs the runner and the package's dependencies. */
  install(pkg: Package): string;
  /** Whether a load failure means that a declared dependency is not installed. */
  lacksDependency?(message: string, pkg: Package): boolean;
  /** How to run the given test files, or with none given the whole suite. Invocations run in order. */
  plan(context: RunContext, files?: string[]): Invocation[];

  /** The folders, from the repository's root, of the sibling packages that this one loads. */
  dependsOn?(pkg: Package): string[];
  /** Files that hold both product and tests or their configuration: manifests, inline test modules. */
  mixedFiles?: {
    match: RegExp;
    /** A new or deleted file is divided too. Otherwise it counts as product. */
    dividesWholeFiles?: boolean;
    /** It is divided in a test folder too, because it can change the product from there. */
    alsoAmongTests?: boolean;
    /** The file with the product part of one version and the test part of another. Absent is empty. */
    graft(
      versions: { path: string; product: string; tests: string; amongTests?: boolean },
      parse: Parse,
    ): string;
    /** The text without what either side may change, such as comments. Grafts are compared by it. */
    essence?(version: { path: string; text: string }, parse: Parse): string;
  };
  /** Lists of dependencies, which a test and a fix may both extend. Any other change to one is the product's. */
  sharedFiles?: {
    match: RegExp;
    onlyGains(versions: { path: string; before: string; after: string }): boolean;
  };
  /** Marks the named tests so that the project's suite stays green until the bug is fixed. */
  guard(source: string, tests: { names: string[]; reason: string }, parse: Parse): string;
}

export const fileFailure = (file: string, kind: Failure["kind"], message: string): TestCase => ({
  file,
  name: "",
  status: "failed",
  failure: { kind, message, frames: [] },
});

/** A run that broke off fails the selected files as a whole, or else the package. */
export const brokenRun = (files: string[] | undefined, kind: Failure["kind"], message: string): TestCase[] =>
  (files?.length ? files : ["."]).map((file) => fileFailure(file, kind, message));
