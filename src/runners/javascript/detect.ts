import type { Package } from "../package.ts";
import { declares } from "./manifest.ts";
import { scriptCallOf, testScriptCalls } from "./scripts.ts";

const ANY_RUNNER =
  /^(--test|borp|vitest|jest|react-scripts|craco|react-app-rewired|_?mocha|ts-mocha|tap|tape|ava|jasmine|uvu)$/;
const DELEGATES = /^(--recursive|--workspaces?|-ws|workspaces|--filter|turbo|lerna|nx)$/;

/** The test script decides. Where it names no runner, a dependency or a configuration file does. */
export function usesRunner(pkg: Package, name: string, program: RegExp, config?: RegExp): boolean {
  if (scriptCallOf(pkg, program)) return true;
  if (scriptCallOf(pkg, ANY_RUNNER) || leavesTestsToMembers(pkg)) return false;
  // A root that runs all its packages knows settings that they don't repeat.
  if (pkg.lineage.slice(1).some((above) => scriptCallOf(above, program))) return false;
  return declares(pkg, name) || pkg.files.some((file) => config?.test(file));
}

const leavesTestsToMembers = (pkg: Package): boolean =>
  testScriptCalls(pkg).some(({ words }) =>
    words.some((word) => DELEGATES.test(word) || (word === "-r" && words.includes("pnpm"))),
  );

/** Those of a script's loose words that pick out files. The others are values of options that we don't know. */
export const fileFilters = (pkg: Package, words: string[]): string[] =>
  words.filter((word) => !/^\d+$/.test(word) && pkg.files.some((file) => `./${file}`.includes(word)));
