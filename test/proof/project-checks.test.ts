import { expect, test } from "vitest";
import { outcomeOf } from "../../src/proof/project-checks.ts";

const exits = (exitCode, output = "") => ({ exitCode, output, isCutShort: false });
const stopped = { exitCode: null, output: "", isCutShort: true };
const complains = exits(1, "index.js:1:1: error: foo not found in ./x (import/named)");
const lacksSecondTool = exits(127, "index.js:1:1: warning: unused\nsh: 1: tsc: not found");
const lacksClippy = exits(101, "error: no such command: `clippy`");

test.each([
  ["is stopped on both trees", stopped, stopped, "not-run"],
  ["fails, and was stopped before", stopped, complains, "not-run"],
  ["is stopped, and failed before", complains, stopped, "not-run"],
  ["is stopped, and passed before", exits(0), stopped, "failed"],
  ["complains that something is not found", complains, complains, "failed-before"],
  ["lacks its second tool", lacksSecondTool, lacksSecondTool, "not-run"],
  ["is not installed", lacksClippy, lacksClippy, "not-run"],
])("a check that %s", (_, before, after, outcome) => {
  expect(outcomeOf(after, before)).toBe(outcome);
});
