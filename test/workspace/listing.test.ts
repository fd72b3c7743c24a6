import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeSnapshot } from "../../src/workspace/git/restore.ts";
import { pointerTo } from "../ordinary/lfs.ts";
import { contextOf, surveyed, under } from "../ordinary/verbs.ts";
import { commit, git, makeProject, write } from "../support/project.ts";

const snapshotsOf = async (dir) => (await contextOf(dir)).snapshots;
const listed = async (dir) => (await snapshotsOf(dir)).listing();

test("another subproject's results are left out while unfinished, ignored or committed", async () => {
  const root = makeProject({ "a/a.js": "", "b/audit.json": "{}", ".gitignore": "/c/quality/\n" });
  const results = { "audit.json": '{ "seal": "0" }', ".gitignore": "", "check.js": "" };
  write(root, { ...under("b/quality", results), ...under("c/quality", results), "c/c.js": "" });
  expect(await listed(join(root, "a"))).toMatchObject({
    files: [".gitignore", "a/a.js", "b/audit.json", "c/c.js"],
    ignored: [],
  });
  commit(root, "Add an unfinished audit");
  const snapshots = await snapshotsOf(join(root, "a"));
  expect((await describeSnapshot(snapshots, await snapshots.take())).uncommitted).toBe("");
});

test("a tracked folder may give way to a link that git ignores", async () => {
  const dir = makeProject({ "lib/deep/x.js": "" });
  renameSync(join(dir, "lib"), join(dir, "real"));
  symlinkSync("real", join(dir, "lib"));
  write(dir, { ".gitignore": "/lib\n" });
  const snapshots = await snapshotsOf(dir);
  expect(await snapshots.paths(await snapshots.take())).toEqual([".gitignore", "real/deep/x.js"]);
});

test("a nested repository is listed by its own folder, and refused if it is broken", async () => {
  const dir = makeProject({});
  const nested = join(dir, "n");
  renameSync(makeProject({ ".gitignore": "private.txt\n" }), nested);
  commit(dir, "Add a repository");
  write(nested, { "new.js": "", "private.txt": "" });
  git(nested, "config", "core.worktree", makeProject({ "private.txt": "" }, { inGit: false }));
  expect(await listed(dir)).toMatchObject({
    files: ["n/.gitignore", "n/new.js"],
    ignored: ["n/private.txt"],
  });
  rmSync(join(nested, ".git"), { recursive: true });
  mkdirSync(join(nested, ".git"));
  await expect(listed(dir)).rejects.toThrow("is not a git repository");
});

test("a file named like a secret is kept if it is unchanged, however git stores it", async () => {
  const lfs = pointerTo("abc\n");
  const dir = makeProject({
    "crlf.pem": "a\r\n",
    "converted.pem": "a\n",
    "edited.pem": "a\r\n",
    "lfs.p12": lfs,
    "edited.p12": lfs,
  });
  commit(dir, "Add attributes", { ".gitattributes": "*.p12 filter=lfs\n" });
  git(dir, "config", "core.autocrlf", "true");
  write(dir, { "converted.pem": "a\r\n", "edited.pem": "b\r\n", "lfs.p12": "abc\n", "edited.p12": "abd\n" });
  expect(await listed(dir)).toMatchObject({
    files: [".gitattributes", "converted.pem", "crlf.pem", "lfs.p12"],
    ignored: ["edited.p12", "edited.pem"],
  });
});

test.runIf(process.platform === "linux")("the survey lists a file whose name is not UTF-8", async () => {
  const dir = makeProject({ "a/a.js": "f();\n" });
  for (const path of ["a/é.js", "a/é.txt", "é.js"])
    writeFileSync(Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, "latin1")]), "f();\n");
  expect(await surveyed(join(dir, "a"))).toEqual({
    read: ["a.js"],
    skipped: { "\uFFFD.js": "its name is not UTF-8", "\uFFFD.txt": "its name is not UTF-8" },
  });
});
