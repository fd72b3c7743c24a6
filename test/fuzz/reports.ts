// What the readers of runners' reports are called with.
import { readdirSync } from "node:fs";
import { Files } from "../../src/runners/package.ts";
import { makeProject } from "../support/project.ts";

const dir = makeProject(
  {
    "go.mod": "module m\n",
    "a_test.go": `package m\n${["A", "AB", "C"].map((name) => `func Test${name}(t *testing.T) {}\n`).join("")}`,
    "B.java": "class B {}\n",
    "a.js": "",
    "a.t": "",
  },
  { inGit: false },
);
export const pkg = new Files(dir, readdirSync(dir), dir).packageAt("");

export const output = (stdout = "", stderr = "", exitCode = 1) => ({ stdout, stderr, exitCode });
export const call = (ended = output()) => ({ pkg, cwd: dir, files: ["a.t"], output: ended });
export const reports = (texts) => ({ read: (name) => texts[name], glob: () => [] });

export const cdata = (text) => `<![CDATA[${text.replaceAll("]]>", "")}]]>`;
export const jsonLines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
export const goEvents = (...events) =>
  events.map(([Action, Test, Output]) => jsonLines({ Action, Package: "m", Test, Output })).join("");
