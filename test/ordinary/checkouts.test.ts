import { chownSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBranch, requireFreeBranch } from "../../src/workspace/git/branches.ts";
import { importCommit } from "../../src/workspace/git/commits.ts";
import { applyPatch } from "../../src/workspace/git/patches.ts";
import { describeSnapshot, restoreSnapshot } from "../../src/workspace/git/restore.ts";
import { describeIf } from "../support/needs.ts";
import { commit, git, makeProject, write } from "../support/project.ts";
import { pointerTo, storeInLfs, USES_LFS } from "./lfs.ts";
import { cloneOf, contextOf, under } from "./verbs.ts";

const snapshotsOf = async (dir) => (await contextOf(dir)).snapshots;

async function described(dir) {
  const snapshots = await snapshotsOf(dir);
  return describeSnapshot(snapshots, await snapshots.take());
}

test("what a filter keeps out of git stays out of the patch of uncommitted work", async () => {
  const dir = makeProject({
    ".gitattributes": "keys/* filter=crypt\n",
    "keys/old.txt": "cipher\n",
    "a.txt": "a\n",
  });
  const unlocked = { "keys/old.txt": "in the clear\n", "keys/new.txt": "in the clear too\n" };
  write(dir, { ...unlocked, "a.txt": "edited\n" });
  const { snapshot, uncommitted } = await described(dir);
  expect(uncommitted.match(/^diff.*/gm)).toEqual(["diff --git a/a.txt b/a.txt"]);
  const clone = cloneOf(dir);
  expect(await restoreSnapshot(await snapshotsOf(clone), snapshot, uncommitted)).toBe(false);
  write(clone, unlocked);
  expect(await restoreSnapshot(await snapshotsOf(clone), snapshot, uncommitted)).toBe(true);
});

test("a commit gets its own version of an LFS file, and a pointer where the checkout has one", async () => {
  const dir = makeProject({ ...USES_LFS, "a.bin": pointerTo("old"), "b.bin": pointerTo("far") });
  write(dir, { "a.bin": "old" });
  const { snapshot, uncommitted } = await described(dir);
  commit(dir, "Change", { "a.bin": pointerTo("new") });
  const clone = cloneOf(dir);
  write(clone, { "a.bin": "new" });
  const snapshots = await snapshotsOf(clone);
  const contents = async (revision) =>
    [
      ...(await snapshots.readFiles(await importCommit(snapshots, revision), ["a.bin", "b.bin"])).values(),
    ].map(String);
  expect(await contents("HEAD~")).toEqual([pointerTo("old"), pointerTo("far")]);
  for (const content of ["old", "far"]) storeInLfs(clone, content);
  expect(await restoreSnapshot(snapshots, snapshot, uncommitted)).toBe(true);
  expect([await contents("HEAD~"), await contents("HEAD")]).toEqual([
    ["old", pointerTo("far")],
    ["new", pointerTo("far")],
  ]);
});

test("one subproject's results do not outdate another's, committed or not", async () => {
  const root = makeProject({ "a/a.js": "", "b/b.js": "", "b/data/audit.json": "{}" });
  const before = await described(join(root, "a"));
  write(root, under("b/quality", { "audit.json": "{}", "bugs_manifest.json": "{}", "patches/a.patch": "" }));
  expect(await described(join(root, "a"))).toEqual(before);
  commit(root, "Add an audit");
  expect(await described(join(root, "a"))).toMatchObject({
    snapshot: { tree: before.snapshot.tree },
    uncommitted: "",
  });
});

test("a sparse checkout's patch does not repeat the files outside it, and a full clone rebuilds it", async () => {
  const dir = makeProject({
    "a/a.js": "",
    "a/was-a-file": "Gone\n",
    "b/far é.js": "Far away\n",
    "b/empty": "",
  });
  symlinkSync("empty", join(dir, "b/link"));
  commit(dir, "Add a link");
  git(dir, "sparse-checkout", "set", "a");
  write(dir, { "a/was-a-file": null });
  write(dir, { "a/was-a-file/inside": "New\n" });
  const { snapshot, uncommitted } = await described(dir);
  expect(uncommitted).not.toMatch(/Far away|GIT binary patch/);
  expect(await restoreSnapshot(await snapshotsOf(cloneOf(dir)), snapshot, uncommitted)).toBe(true);
});

test("only a file whose changed lines are not UTF-8 gets a binary patch", async () => {
  const latin1 = (text) => Buffer.from(text, "latin1");
  const dir = makeProject({ "a.c": latin1("é\n"), "b.c": latin1("é\n1\n2\n3\n"), "c.c": "é\n" });
  write(dir, { "a.c": latin1("è\n"), "b.c": latin1("é\n1\ntwo\n3\n"), "c.c": "è\n" });
  const { snapshot, uncommitted } = await described(dir);
  expect(uncommitted.match(/^(GIT binary patch|\+[^+].*)$/gm)).toEqual(["GIT binary patch", "+two", "+è"]);
  const snapshots = await snapshotsOf(dir);
  expect(await applyPatch(snapshots, await importCommit(snapshots, "HEAD"), uncommitted)).toEqual({
    tree: snapshot.tree,
  });
});

test.runIf(process.platform === "linux")(
  "a file whose name is not UTF-8 is no uncommitted work",
  async () => {
    const dir = makeProject({ "a.js": "" });
    writeFileSync(Buffer.concat([Buffer.from(`${dir}/`), Buffer.from("é.txt", "latin1")]), "text\n");
    commit(dir, "Add a file");
    expect((await described(dir)).uncommitted).toBe("");
  },
);

test("a branch gets a name that git can have beside the others", async () => {
  const dir = makeProject({});
  git(dir, "branch", "mine/old");
  const { project } = await contextOf(dir);
  for (const name of ["mine", "mine/old/new"])
    await expect(requireFreeBranch(project, name)).rejects.toThrow("mine/old exists");
  expect(await createBranch(project, "mine", git(dir, "rev-parse", "HEAD").trim())).toBe("mine-2");
});

describeIf(process.getuid?.() === 0, "root", "a repository that belongs to another user", () => {
  test("is refused with git's remedy, and not taken for a plain folder", async () => {
    const dir = makeProject({});
    chownSync(dir, 12_345, 12_345);
    await expect(contextOf(dir)).rejects.toThrow("safe.directory");
  });
});
