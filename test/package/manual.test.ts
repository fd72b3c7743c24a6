import { existsSync, readdirSync } from "node:fs";
import { parse } from "shell-quote";
import { expect, test } from "vitest";
import { scripts } from "../../package.json";
import { buildProgram } from "../../src/cli/program.ts";
import { anchorsIn, blocksIn, codeSpansIn, linksIn } from "./manual.ts";

const PAGES = [
  ...["README.md", "CONTRIBUTING.md", "skills/proofbook/SKILL.md"],
  ...readdirSync("docs", { recursive: true }).map((path) => `docs/${path}`),
].filter((path) => path.endsWith(".md"));

/** The arguments of each call of proofbook in a line of shell. */
function callsIn(line: string) {
  const commands = [[]];
  for (const word of parse(line, (name) => name)) {
    if (typeof word === "string" || word.op === "glob") commands.at(-1).push(word.pattern ?? word);
    else commands.push([]);
  }
  return commands.flatMap((words) => {
    const [program, ...args] = words.slice(words.findIndex((word) => !/^(\w+=.*|\$|node)$/.test(word)));
    return /^(dist\/)?proofbook(\.js)?$/.test(program) ? [args] : [];
  });
}

/** What the real command line says against these arguments. No command runs. */
function objectionTo(args: string[], { isMention = false } = {}) {
  const disarm = (command) => {
    command.configureOutput({ writeOut() {}, writeErr() {}, outputError() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
    return command;
  };
  try {
    disarm(buildProgram()).parse(args, { from: "user" });
  } catch ({ code, exitCode, message }) {
    // A sentence may name a command or an option without what must follow it.
    const isPartial = /^commander\.(help|missing\w+|optionMissingArgument)$/.test(code);
    // And a word in capitals stands for a value.
    const isPlaceholder = /argument '[A-Z_]+' is invalid/.test(message);
    if (exitCode !== 0 && !isPlaceholder && !(isMention && isPartial)) return message;
  }
}

test("every proofbook command in the manual is one that the program takes", () => {
  const shown = PAGES.flatMap((page) => [
    ...blocksIn(page).flatMap((lines) => lines.map((line) => ({ page, line, isMention: false }))),
    ...codeSpansIn(page).map((span) => ({ page, line: span.replace(/[[\]…]/g, ""), isMention: true })),
  ]).flatMap((place) => callsIn(place.line).map((args) => ({ ...place, says: objectionTo(args, place) })));
  expect(shown.length).toBeGreaterThan(100);
  expect(shown.filter(({ says }) => says)).toEqual([]);
});

test.each([
  ["proofbook audits", /unknown command/],
  ["cd x && A=1 proofbook fleet status --all # why", /unknown option '--all'/],
  ["proofbook prove --symptom slow", /Allowed choices/],
  ["node dist/proofbook.js submit ORDER", /missing required argument/],
])("`%s` would be caught", (line, objection) => {
  expect(callsIn(line).map((args) => objectionTo(args))).toEqual([expect.stringMatching(objection)]);
});

test("every script in the manual is in package.json", () => {
  const named = [...PAGES.filter((page) => /^(README|CONTRIBUTING|docs\/(bench|architecture))/.test(page))]
    .flatMap((page) => [...blocksIn(page).flat(), ...codeSpansIn(page)])
    .flatMap((line) => [...line.matchAll(/npm run (?:-s )?([\w:-]+)/g)].map(([, name]) => name));
  expect(named).toContain("lint");
  expect(named.filter((name) => !(name in scripts))).toEqual([]);
});

test("every link in the manual leads somewhere, and the README leads to every page", () => {
  const isBroken = ({ path, anchor }) => !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor));
  expect(PAGES.flatMap(linksIn).filter(isBroken)).toEqual([]);
  const reached = new Set(["README.md"]);
  for (const page of reached)
    for (const { path } of linksIn(page)) if (PAGES.includes(path)) reached.add(path);
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});
