import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { poolPatches } from "../../src/workspace/git/patches.ts";
import { describeSnapshot, restoreSnapshot } from "../../src/workspace/git/restore.ts";
import { WorkspacePool } from "../../src/workspace/pool.ts";
import { findSupplies } from "../../src/workspace/sandbox/supplies.ts";
import { commit, git, makePatches, makeProject, tempFolder, write } from "../support/project.ts";

const snapshotsOf = async (dir) => (await openContext(dir, {})).snapshots;
const stateOf = (dir) =>
  readdirSync(dir, { recursive: true })
    .sort()
    .map((path) => [path, statSync(join(dir, path)).mtimeMs]);

test("a snapshot holds uncommitted work, omits secrets and results, and leaves the repository as it was", async () => {
  const dir = makeProject({ "kept.js": "", "gone.js": "", ".gitignore": "ignored.js\n" });
  write(dir, {
    "gone.js": null,
    "-new é.js": "",
    "ignored.js": "",
    ".env": "",
    "node_modules/a/index.js": "",
    "quality/audit.json": '{ "seal": "" }',
  });
  const before = stateOf(dir);
  const snapshots = await snapshotsOf(dir);
  expect(await snapshots.paths(await snapshots.take())).toEqual(["-new é.js", ".gitignore", "kept.js"]);
  expect(stateOf(dir)).toEqual(before);
});

test("another clone rebuilds a snapshot to the byte, from its commit and its patch", async () => {
  const dir = makeProject({ "a.txt": "a\n", "b.sh": "" });
  git(dir, "submodule", "add", "-q", makeProject({ "sub.txt": "s\n" }), "sub");
  commit(dir, "Add a submodule");
  write(dir, {
    "a.txt": "a\r\nb",
    "latin.txt": Buffer.from([0xe9, 10]),
    "blob.bin": Buffer.from([0, 1]),
    "sub/sub.txt": "edited\n",
  });
  chmodSync(join(dir, "b.sh"), 0o755);
  symlinkSync("loop", join(dir, "loop"));
  const snapshots = await snapshotsOf(dir);
  const { snapshot, uncommitted } = JSON.parse(
    JSON.stringify(await describeSnapshot(snapshots, await snapshots.take())),
  );
  const clone = join(tempFolder(), "clone");
  git(dir, "clone", "-q", "--recurse-submodules", dir, clone);
  expect(await restoreSnapshot(await snapshotsOf(clone), snapshot, "")).toBe(false);
  expect(await restoreSnapshot(await snapshotsOf(clone), snapshot, uncommitted)).toBe(true);
});

test("ignored files reach a workspace only if they are code, build output or named by code", async () => {
  const ignored = [
    "gen.py",
    "dist/a.css",
    "table.json",
    "diary.txt",
    "local_settings.py",
    ".env",
    "node_modules/a/x.js",
  ];
  const dir = makeProject({
    ".gitignore": "*\n!.gitignore\n!main.py\n",
    "main.py": 'open("table.json"); open(".env")',
    ...Object.fromEntries(ignored.map((path) => [path, ""])),
  });
  symlinkSync(tempFolder(), join(dir, ".venv"));
  const snapshots = await snapshotsOf(dir);
  expect(await findSupplies(snapshots, await snapshots.take(), [])).toMatchObject({
    folders: ["node_modules"],
    files: ["dist/a.css", "gen.py", "table.json"],
    withheld: [".env", "diary.txt", "local_settings.py"],
  });
});

test("eight borrowers at once each get a workspace, and a used one comes back clean", async () => {
  const snapshots = await snapshotsOf(makeProject({ "a.txt": "a\n" }));
  const tree = await snapshots.take();
  const pool = new WorkspacePool(snapshots, 8);
  const use = (workspace) =>
    workspace.checkOut(tree).then(() => {
      const seen = [
        readFileSync(join(workspace.folder, "a.txt"), "utf8"),
        existsSync(join(workspace.folder, "litter")),
      ];
      write(workspace.folder, {
        "a.txt": "b\n",
        "litter/.git/HEAD": "",
        ".git/config": "[core]\nfsmonitor = exit 1\nbroken",
      });
      return { folder: workspace.folder, seen };
    });
  const first = await Promise.all(Array.from({ length: 8 }, () => pool.borrow(use)));
  expect(new Set(first.map(({ folder }) => folder)).size).toBeGreaterThan(1);
  expect([...first, await pool.borrow(use)].map(({ seen }) => seen)).toEqual(Array(9).fill(["a\n", false]));
});

test("a pool takes the patches that fit, whether or not they share a file", async () => {
  const lines = Array.from({ length: 20 }, (_, at) => `line ${at}\n`).join("");
  const dir = makeProject({ "a.txt": lines, "b.txt": lines, "c.txt": lines });
  const snapshots = await snapshotsOf(dir);
  const base = await snapshots.take();
  const edit = (path, line, text) =>
    readFileSync(makePatches(dir, { [path]: lines.replace(`line ${line}\n`, `${text}\n`) })[0], "utf8");
  const [first, rival, further, other] = [
    edit("a.txt", 1, "first"),
    edit("a.txt", 1, "rival"),
    edit("a.txt", 18, "further"),
    edit("b.txt", 1, "other"),
  ];
  const stale = edit("c.txt", 1, "stale").replace("-line 1", "-never there");
  for (const misfits of [[rival], [rival, stale]]) {
    const patches = [first, ...misfits, further, other];
    const { tree, pool, conflicting } = await poolPatches(snapshots, base, patches, (patch) => patch);
    expect([pool, conflicting]).toEqual([[first, further, other], misfits]);
    expect((await snapshots.diff(base, tree, "")).match(/^\+\w+/gm)).toEqual([
      "+first",
      "+further",
      "+other",
    ]);
  }
});
