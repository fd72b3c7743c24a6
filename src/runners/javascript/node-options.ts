import type { Package } from "../package.ts";
import { declares } from "./manifest.ts";
import { anyOption, splitArguments } from "./scripts.ts";

export const NODE_TAKES_VALUE = anyOption(
  `r require import (experimental-)?loader C conditions env-file env-file-if-exists disable-warning disable-proto
  unhandled-rejections dns-result-order experimental-default-type localstorage-file max-http-header-size watch-path
  test-reporter test-reporter-destination test-concurrency test-timeout test-shard (experimental-)?test-isolation
  test-(name|skip)-pattern test-global-setup test-random-seed test-rerun-failures
  test-coverage-(include|exclude|branches|functions|lines)`,
);

/** What a script gives Node ahead of the runner: `node --experimental-vm-modules node_modules/.bin/jest`. */
export function nodeOptionsOf(wrappers: string[]): string[] {
  const at = wrappers.findLastIndex((word) => word === "node" || word === "tsx");
  if (at < 0) return [];
  const { options } = splitArguments(wrappers.slice(at + 1), NODE_TAKES_VALUE);
  return [...(wrappers[at] === "tsx" ? ["--import", "tsx"] : []), ...options.flat()];
}

/** Loads TypeScript through the project's tsx, where its script sets up no loader of its own. */
export function typeScriptLoader(
  pkg: Package,
  files: string[],
  options: string[],
  env: Record<string, string>,
): string[] {
  const hasLoader = /tsx|ts-node|register|loader|(strip|transform)-types/.test(
    [...options, env.NODE_OPTIONS].join(" "),
  );
  const isNeeded = !hasLoader && files.some((file) => /\.[cm]?tsx?$/.test(file));
  return isNeeded && pkg.lineage.some((folder) => declares(folder, "tsx")) ? ["--import", "tsx"] : [];
}

/** The script's variables, with its options for Node in a form that reaches a runner's workers too. */
export function withNodeOptions(wrappers: string[], env: Record<string, string>): Record<string, string> {
  const options = nodeOptionsOf(wrappers).map((word) => (/\s/.test(word) ? JSON.stringify(word) : word));
  return options.length
    ? { ...env, NODE_OPTIONS: [env.NODE_OPTIONS ?? "", ...options].join(" ").trim() }
    : env;
}
