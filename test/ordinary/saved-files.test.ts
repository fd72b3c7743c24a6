import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { resolveSettings } from "../../src/app/settings.ts";
import { readCase } from "../../src/bench/case.ts";
import { acceptanceCriteria, tasksIn } from "../../src/develop/documents/plan.ts";
import { bare, revisionOf, saysApproved, withStatus } from "../../src/develop/documents/revision.ts";
import { readFolder } from "../../src/develop/folder/files.ts";
import { readList } from "../../src/fleet/list.ts";
import { parseJunit } from "../../src/runners/junit-report.ts";
import { parseTap } from "../../src/runners/tap-report.ts";
import { applyPatch } from "../../src/workspace/git/patches.ts";
import { planOf, taskOf } from "../develop/support/documents.ts";
import { git, makeProject, write } from "../support/project.ts";
import { contextOf, under } from "./verbs.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const SAVINGS = {
  "by Notepad": (text) => `\uFEFF${crlf(text)}`,
  "by PowerShell": (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le"),
  "with blank lines around it": (text) => `\n${text}\n\n`,
  "without trailing space": (text) => text.replace(/ +$/gm, "").trimEnd(),
};
const folderWith = (files) => makeProject(files, { inGit: false });

describe.each(Object.entries(SAVINGS))("saved %s", (_, save) => {
  test("settings, a bench case and a fleet's list are read as they were meant", async () => {
    const bench = {
      ecosystem: "npm",
      package: "café",
      buggy: "1",
      fixed: "2",
      labelledBy: "person",
      bugs: [],
    };
    const dir = folderWith({
      "proofbook.json": save('{\n  "output": "résultats"\n}\n'),
      "one/case.json": save(JSON.stringify(bench, null, 2)),
      "list.txt": save("https://git.example/a.git v1\nhttps://git.example/b.git\n"),
    });
    write(process.env.XDG_CONFIG_HOME, { "proofbook/config.json": save('{\n  "jobs": 7\n}\n') });
    expect(resolveSettings((await contextOf(dir)).project, {})).toMatchObject({
      output: "résultats",
      jobs: 7,
    });
    expect(readCase(dir, "one")).toMatchObject(bench);
    expect(readList(join(dir, "list.txt")).repositories.map(({ ref }) => ref)).toEqual(["v1", "HEAD"]);
  });
});

test.each([
  ...Object.entries(SAVINGS),
  ["with carriage returns alone", (text) => text.replaceAll("\n", "\r")],
  ["with no-break spaces", (text) => text.replaceAll(" ", "\u00a0")],
  ["with trailing space", (text) => text.replaceAll("\n", " \n")],
])("a plan saved %s is the revision that was approved, with all its criteria", (_, save) => {
  const plan = planOf(taskOf(1, "café", { after: "2" }));
  const each = (files, change) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));
  const saved = readFolder(folderWith(each(plan, (text) => save(withStatus(text, "approved")))));
  expect(each(saved, revisionOf)).toEqual(each(plan, revisionOf));
  expect(Object.values(saved).map(saysApproved)).toEqual([true, true]);
  expect(acceptanceCriteria(each(saved, bare), 1)).toMatchObject([{ words: "All words work." }]);
  expect(tasksIn(each(saved, bare))).toMatchObject([{ files: ["src/café.js"], dependsOn: ["task-02"] }]);
});

test("a patch gives the same files however git is set up, and however it is saved", async () => {
  const folder = "paquets/café";
  const before = { "src/a.js": "one\n\ntwo\nthree\n" };
  const after = { "src/a.js": "one\n\ndeux é\nthree\n", "test/new.js": "new\n" };
  const root = makeProject(under(folder, before));
  const dir = join(root, folder);
  const { snapshots } = await contextOf(dir);
  const base = await snapshots.take();
  write(dir, after);
  git(root, "add", "-A");
  const tree = git(root, "write-tree").trim();
  const diff = (setting, ...options) => git(dir, "-c", setting, "diff", "--cached", ...options);
  const clean = diff("diff.relative=true");
  const patches = {
    "from the repository's root": diff("core.quotePath=true"),
    "with mnemonic prefixes": diff("diff.mnemonicPrefix=true"),
    "with no prefixes": diff("diff.noprefix=true"),
    "with no prefixes, from the project": diff("diff.noprefix=true", "--relative"),
    ...Object.fromEntries(Object.entries(SAVINGS).map(([how, save]) => [how, save(clean)])),
  };
  for (const [how, patch] of Object.entries(patches))
    expect(await applyPatch(snapshots, base, patch, { isForeign: true }), how).toEqual({ tree });
  // Some versions of git crash on this.
  expect(
    await applyPatch(
      snapshots,
      base,
      clean.replace("new file mode", "new\u00a0file mode").replace("--- /dev", "---\u00a0/dev"),
    ),
  ).toHaveProperty("conflict");
});

test("a test log with CRLF is read as its LF version is", () => {
  const tap = "TAP version 13\nok 1 - a b\nnot ok 2 - a c\n  ---\n  message: no\n  ...\n1..2\n";
  expect(parseTap(crlf(tap))).toEqual(parseTap(tap));
  expect(parseTap(tap)).toMatchObject({ complete: true, points: [{ name: "a b" }, { status: "failed" }] });
  const xml =
    '<testsuite>\n<testcase name="a b">\n<failure>no\nat a.js:1</failure>\n</testcase>\n</testsuite>\n';
  expect(parseJunit(crlf(xml))).toEqual(parseJunit(xml));
  expect(parseJunit(xml)).toMatchObject([{ name: "a b" }]);
});
