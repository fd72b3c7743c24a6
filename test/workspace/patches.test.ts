import { join } from "node:path";
import { expect, test } from "vitest";
import { applyPatch, filesAddedBy } from "../../src/workspace/git/patches.ts";
import { describeSnapshot, restoreSnapshot } from "../../src/workspace/git/restore.ts";
import { pointerTo, storeInLfs } from "../ordinary/lfs.ts";
import { cloneOf, contextOf } from "../ordinary/verbs.ts";
import { commit, git, makeProject, write } from "../support/project.ts";

const snapshotsOf = async (dir) => (await contextOf(dir)).snapshots;
const snapshots = await snapshotsOf(join(makeProject({ "pkg/pkg/a": "" }), "pkg"));

async function treeOf(files) {
  const entries = Object.entries<string>(files).map(([path, text]) =>
    snapshots.rewrite({ path, mode: "100644", blob: "" }, text),
  );
  return snapshots.withEntries(undefined, await Promise.all(entries));
}
const diff = async (from, to, ...options) =>
  (await snapshots.git.bytes(["diff-tree", "-r", "-M", "--binary", ...options, from, to])).toString();
const crlf = (text) => text.replaceAll("\n", "\r\n");
const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";
const PROJECT = ["--relative=pkg/"];

test.each([
  ["renames, with no prefixes", { "pkg/a": LINES }, { "pkg/b": `${LINES}9\n` }, ["--no-prefix"]],
  ["only deletes", { "pkg/a": "a\n", "pkg/b": "" }, { "pkg/b": "" }],
  ["only adds a binary file, saved with CRLF", { "pkg/a": "" }, { "pkg/a": "", "pkg/n": "\0" }, [], crlf],
  ["edits pkg/pkg", { "pkg/pkg/a": "a\n" }, { "pkg/pkg/a": "b\n" }],
  [
    "adds a test beside pkg/pkg",
    { "pkg/pkg/a": "", "pkg/tests/a": "" },
    { "pkg/pkg/a": "", "pkg/tests/a": "", "pkg/tests/t": "t\n" },
  ],
  [
    "adds to pkg/pkg, from the project",
    { "pkg/pkg/a": "", "pkg/t": "" },
    { "pkg/pkg/a": "", "pkg/t": "", "pkg/pkg/t": "t\n" },
    PROJECT,
  ],
  [
    "makes pkg/pkg, from the project",
    { "pkg/a": "a\n" },
    { "pkg/a": "b\n", "pkg/pkg/m": "m\n", "pkg/pkg/n": "n\n" },
    PROJECT,
  ],
  ["adds a CRLF line like a header", { "pkg/a": "" }, { "pkg/a": "", "pkg/b": "x\r\n++ i;\r\n" }],
])("a subproject takes a patch that %s", async (_, before, after, options = [], save = String) => {
  const [base, tree] = await Promise.all([before, after].map(treeOf));
  const patch = save(await diff(base, tree, ...options));
  expect(await applyPatch(snapshots, base, patch, { isForeign: true })).toEqual({ tree });
});

test("a patch of our own is never taken to start at the root", async () => {
  const before = { "pkg/pkg/a": "", "pkg/tests/a": "" };
  const [base, tree] = await Promise.all([before, { ...before, "pkg/pkg/tests/t": "t\n" }].map(treeOf));
  expect(await applyPatch(snapshots, base, await snapshots.diff(base, tree))).toEqual({ tree });
});

test("other line endings are forgiven, also in a renamed file, and other indentation is not", async () => {
  const [from, to, converted, wanted, indented] = await Promise.all(
    [
      { "pkg/a": `  ${LINES}` },
      { "pkg/b": `  ${LINES.replace("3", "three")}` },
      { "pkg/a": crlf(`  ${LINES}`) },
      { "pkg/b": crlf(`  ${LINES.replace("3", "three")}`) },
      { "pkg/a": `    ${LINES}` },
    ].map(treeOf),
  );
  const patch = await diff(from, to);
  expect.soft(await applyPatch(snapshots, converted, patch, { folder: "" })).toEqual({ tree: wanted });
  expect(await applyPatch(snapshots, indented, patch, { folder: "" })).toHaveProperty("conflict");
});

test("empty and binary files count among those that a patch adds", async () => {
  const added = { "pkg/binary": "\0", "pkg/empty é": "", "pkg/text": "a\n" };
  const patch = await snapshots.diff(await treeOf({}), await treeOf(added));
  expect(filesAddedBy(snapshots, patch)).toEqual(Object.keys(added));
});

test("a fuller and later clone rebuilds a snapshot from its checkout and its LFS store together", async () => {
  const origin = makeProject({
    ".gitattributes": "*.bin filter=lfs\n*.enc filter=crypt\n",
    "a/a.bin": pointerTo("old"),
    "a/a.enc": "cipher",
    "far/b.bin": pointerTo("far"),
  });
  git(origin, "submodule", "add", "-q", makeProject({ "s.txt": "s\n" }), "a/sub");
  commit(origin, "Add a submodule");
  const audited = cloneOf(origin);
  git(audited, "sparse-checkout", "set", "a");
  write(audited, { "a/a.bin": "old", "a/a.enc": "clear" });
  const ours = await snapshotsOf(audited);
  const { snapshot, uncommitted } = await describeSnapshot(ours, await ours.take());

  commit(origin, "Go on", { "a/a.bin": pointerTo("new"), "a/later.enc": "cipher" });
  write(origin, { "a/a.bin": "new", "a/a.enc": "clear" });
  for (const content of ["old", "far"]) storeInLfs(origin, content);
  write(origin, { "far/b.bin": "far" });
  expect(await restoreSnapshot(await snapshotsOf(origin), snapshot, uncommitted)).toBe(true);
});
