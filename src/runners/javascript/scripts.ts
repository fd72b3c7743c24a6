import { type ParseEntry, parse as parseShell } from "shell-quote";
import type { Package } from "../package.ts";
import { manifestOf } from "./manifest.ts";

type Scripts = Record<string, string>;

/** One program call in a package script. */
interface ScriptCall {
  /** Wrappers included: `c8 --check-coverage tap test/*.js`. */
  words: string[];
  env: Record<string, string>;
}

/** A program's call, split at the program. */
interface ProgramCall {
  wrappers: string[];
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** The calls that `npm test` makes, with the scripts that it runs spliced in. */
export function testScriptCalls(pkg: Package): ScriptCall[] {
  const { scripts } = manifestOf(pkg);
  // A fix may edit the build, so the build has no say in how tests run.
  return callsOf(scripts, ["test", "test:unit", "unit"], productScripts(scripts));
}

/** The names of the scripts that make or install the product, and of those that they run. */
export function productScripts(scripts: Scripts): Set<string> {
  const reached = new Set<string>();
  const roots = Object.keys(scripts).filter((name) => /^(pre|post)?(build|compile|install)\b/.test(name));
  const testScripts = Object.keys(scripts).filter((name) => /^(test|unit)\b/.test(name));
  for (const name of testScripts) reached.add(name);
  callsOf(scripts, roots, reached);
  for (const name of testScripts) reached.delete(name);
  return reached;
}

/** Adds each script that it expands to `visited`, and leaves out those already there. */
function callsOf(scripts: Scripts, names: string[], visited: Set<string>): ScriptCall[] {
  return names.flatMap((name) => {
    if (visited.has(name) || !Object.hasOwn(scripts, name)) return [];
    visited.add(name);
    return splitCalls(scripts[name] ?? "").flatMap((call) => {
      const nested = callsOf(scripts, scriptsRunBy(call.words, Object.keys(scripts)), visited);
      if (nested.length === 0) return [call];
      const passedOn = call.words.includes("--") ? call.words.slice(call.words.indexOf("--") + 1) : [];
      return nested.map(({ words, env }, at) => ({
        words: at === nested.length - 1 ? [...words, ...passedOn] : words,
        env: { ...call.env, ...env },
      }));
    });
  });
}

/** The first call of one of these programs in the test script. */
export function scriptCallOf(pkg: Package, wanted: RegExp): ProgramCall | undefined {
  for (const { words, env } of testScriptCalls(pkg)) {
    const programs = words.map((word, at) => (isOptionValue(words, at) ? "" : programName(word)));
    const at = programs.findIndex((name) => wanted.test(name));
    if (at >= 0)
      return { wrappers: words.slice(0, at), program: programs[at] ?? "", args: words.slice(at + 1), env };
  }
  return undefined;
}

// `eslint test/jest.js` does not run jest, and `node node_modules/jest/bin/jest.js` does.
const programName = (word: string): string =>
  /(^|\/)(node_modules|\.?bin)\//.test(word) ? word.replace(/^.*\/|\.[cm]?js$/g, "") : word;

// `mocha --reporter tap` does not run tap.
const isOptionValue = (words: string[], index: number): boolean =>
  /^(-R|--(test-)?reporter|--format|--env|--filter)$/.test(words[index - 1] ?? "");

/** Options, each with its values, and the other words. One that `takesList` takes all words up to the next option. */
export function splitArguments(
  args: string[],
  takesValue: RegExp,
  takesList?: RegExp,
): { options: string[][]; rest: string[] } {
  const [options, rest]: [string[][], string[]] = [[], []];
  let list: string[] | undefined;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (!word.startsWith("-")) (list ?? rest).push(word);
    else {
      const option = takesValue.test(word) ? [word, args[++at] ?? ""] : [word];
      if (word !== "--") options.push(option);
      list = takesList?.test(optionName(option)) ? option : undefined;
    }
  }
  return { options, rest };
}

/** Matches any of these options, named with spaces between. `--testMatch` may also be written `--test-match`. */
export function anyOption(...lists: string[]): RegExp {
  const spellings = lists
    .flatMap((names) => names.trim().split(/\s+/))
    .map((name) =>
      name.length === 1
        ? `-${name}`
        : `--${name.replace(/[A-Z]/g, (capital) => `(${capital}|-${capital.toLowerCase()})`)}`,
    );
  return new RegExp(`^(${spellings.join("|")})$`);
}

export const optionName = ([word = ""]: string[]): string => word.replace(/=.*/s, "");

function scriptsRunBy(words: string[], names: string[]): string[] {
  const at = words.findIndex((word) => /^(npm|pnpm|yarn|run-s|run-p|npm-run-all|--run)$/.test(word));
  if (at < 0) return [];
  const wanted = words.slice(at + 1);
  const matches = (name: string, word: string): boolean =>
    word.endsWith("*") ? name.startsWith(word.replace(/\*+$/, "")) : name === word;
  return wanted.flatMap((word) => names.filter((name) => matches(name, word)));
}

function splitCalls(script: string): ScriptCall[] {
  const calls: ScriptCall[] = [{ words: [], env: {} }];
  for (const token of tokensOf(script)) {
    const call = calls.at(-1) as ScriptCall;
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    const [, name, value] = word?.match(/^([A-Z_][A-Z0-9_]*)=(.*)$/s) ?? [];
    if (word === undefined) calls.push({ words: [], env: {} });
    else if (name) call.env[name] = value ?? "";
    else if (word) call.words.push(word);
  }
  return calls;
}

function tokensOf(script: string): ParseEntry[] {
  try {
    return parseShell(script);
  } catch {
    // A substitution that the parser does not know must not hide the runner.
    return script.split(/\s+/);
  }
}
