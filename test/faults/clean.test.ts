import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { clean, tidyUp } from "../../src/app/clean.ts";
import { openContext } from "../../src/app/context.ts";
import { inCharge } from "../../src/app/stop.ts";
import { Desk } from "../../src/engine/desk.ts";
import { WorkspacePool } from "../../src/workspace/pool.ts";
import { git, makeProject, tempFolder, write } from "../support/project.ts";

let cache: string;
beforeEach(() => {
  cache = tempFolder("cache");
  process.env.PROOFBOOK_CACHE_DIR = cache;
});

/** A project whose cache has a pooled workspace, a run's settings, and a desk for each of `uses`. */
async function used(uses = {}, dir = makeProject({ "a.txt": "a\n", ".gitignore": "built\n" })) {
  const { project, snapshots } = await openContext(dir, {});
  const tree = await snapshots.take();
  await new WorkspacePool(snapshots, 1).borrow((workspace) => workspace.checkOut(tree));
  const home = join(project.cacheDir, "runs", "old");
  write(home, { "settings.json": "{}" });
  for (const [name, use] of Object.entries(uses)) {
    const desk = new Desk(snapshots, join(home, "orders", name));
    await desk.workspace.checkOut(tree);
    use(desk.projectDir, desk);
  }
  const lastUsed = (days) => {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(join(project.cacheDir, "used-by"), then, then);
  };
  const has = (path = "") => existsSync(join(project.cacheDir, path));
  return { project, home, lastUsed, has, desks: () => readdirSync(join(home, "orders")).sort() };
}

const WORK = {
  answered: (_, desk) => writeFileSync(desk.answerFile, "{}"),
  committed(dir) {
    const start = git(dir, "rev-parse", "HEAD").trim();
    write(dir, { "a.txt": "b\n" });
    git(dir, "commit", "-qam", "On no branch");
    git(dir, "checkout", "-q", start);
  },
  created: (dir) => write(dir, { "new.txt": "" }),
  edited: (dir) => write(dir, { "a.txt": "b\n" }),
};
const NO_WORK = { built: (dir) => write(dir, { built: "" }), untouched() {} };

test("the only copy of some work is kept and listed, however old, until removal is forced", async () => {
  const { project, home, lastUsed, has, desks } = await used({ ...WORK, ...NO_WORK });
  rmSync(project.dir, { recursive: true });
  lastUsed(400);
  const planned = await clean({ dryRun: true });
  expect(desks()).toHaveLength(6);
  expect(await clean({})).toEqual(planned);
  expect(desks()).toEqual(Object.keys(WORK));
  expect(planned.kept.map(({ path }) => path)).toEqual(desks().map((name) => join(home, "orders", name)));
  expect(git(join(home, "orders/edited/workspace/tree"), "diff")).toContain("-a\n+b\n");
  expect(has("pool/1")).toBe(false);
  await clean({ force: true });
  expect(readdirSync(cache)).toEqual([]);
});

test("a new run clears the one that it replaces, all but its work, and caches unused for a month", async () => {
  const [own, idle, gone, unmounted] = [
    await used({ edited: WORK.edited, ...NO_WORK }),
    await used(NO_WORK),
    await used(),
    await used(),
  ];
  for (const { project } of [gone, unmounted]) rmSync(project.dir, { recursive: true });
  for (const project of [idle, gone]) project.lastUsed(31);
  unmounted.lastUsed(29);
  expect(await tidyUp(own.project, [own.home])).toContain(`Kept ${own.home}/orders/edited`);
  expect([own.desks(), own.has("pool/1"), unmounted.has("pool/1"), gone.has()]).toEqual([
    ["edited"],
    true,
    true,
    false,
  ]);
  expect([idle.desks(), ...["pool/1", "snapshots.git", "runs/old/settings.json"].map(idle.has)]).toEqual([
    [],
    false,
    false,
    true,
  ]);
});

test("the workspaces that answered orders left for later ones go, once the project rests", async () => {
  const retired = { answered: (_, desk) => desk.workspace.retire(join(desk.home, "../../spares")) };
  const [resting, recent] = [await used(retired), await used(retired)];
  resting.lastUsed(1);
  await clean({});
  expect([resting, recent].map(({ has }) => has("runs/old/spares"))).toEqual([false, true]);
});

test("even forced, it spares what is in use, benchmarks, and folders that are not a project's cache", async () => {
  write(cache, { "bench/runs/case/a.txt": "a\n", "photos/pool/1/a.txt": "mine" });
  const [bench, recent, running] = [
    await used(NO_WORK, join(cache, "bench/runs/case")),
    await used(NO_WORK),
    await used(NO_WORK),
  ];
  for (const project of [bench, running]) project.lastUsed(400);
  const { snapshots } = await openContext(recent.project.dir, {});
  await inCharge(running.project, {}, () =>
    new WorkspacePool(snapshots, 1).borrow(() => clean({ force: true })),
  );
  for (const { desks } of [bench, recent, running]) expect(desks()).toHaveLength(2);
  expect([bench.has("pool/1"), recent.has("pool/1")]).toEqual([true, true]);
  expect(readFileSync(join(cache, "photos/pool/1/a.txt"), "utf8")).toBe("mine");
});
