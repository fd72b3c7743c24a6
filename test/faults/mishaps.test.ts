import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Journal } from "../../src/develop/journal.ts";
import { Store } from "../../src/engine/store.ts";
import { makeWords } from "../develop/support/words.ts";
import { describeIf, hasSandbox } from "../support/needs.ts";
import { replace, tempFolder, write } from "../support/project.ts";
import { Disk } from "./support/disk.ts";
import { NOTHING_FOUND } from "./support/stories.ts";

const AUDIT = ["audit", "--agent", "manual", "--effort", "quick"];
const atOnce = (times, run) => Promise.all(Array.from({ length: times }, (_, nth) => run(nth)));

test("an audit outlives a twin, deleted workspaces and 16 submits at once, and leaves newer formats alone", async () => {
  const disk = new Disk(makeWords());
  const [one, other] = await atOnce(2, () => disk.run(AUDIT));
  expect(other.json).toEqual(one.json);
  const [order] = one.json.orders;

  const [cacheDir] = readdirSync(disk.cache).map((name) => join(disk.cache, name));
  for (const folder of [order.workspace, join(cacheDir, "snapshots.git")])
    rmSync(folder, { recursive: true });
  expect((await disk.run(["next"])).json.orders).toEqual([order]);
  expect(readFileSync(join(order.workspace, "src/old.js"), "utf8")).toContain("old");

  const submits = await atOnce(16, (nth) => {
    const file = join(tempFolder(), "answer.json");
    writeFileSync(file, JSON.stringify({ ...NOTHING_FOUND, notes: `Reading ${nth}` }));
    return disk.run(["submit", order.id, file]);
  });
  const refusal = "This order already has an accepted answer, which stands.";
  expect(submits.map(({ json }) => json.error ?? json.reasons?.[0] ?? "Accepted").sort()).toEqual([
    "Accepted",
    ...Array(15).fill(refusal),
  ]);
  expect(Object.keys(disk.answers())).toHaveLength(1);
  expect(readdirSync(join(disk.dir, "quality/runs"))).toHaveLength(1);
  expect((await disk.run(["gate"])).code).toBe(0);

  const finished = disk.save();
  for (const [path, edit] of [
    ["quality/.store/runs/1.json", '{ "format": 2, "unheard": "of" }'],
    ["quality/audit.json", replace('"format": 1', '"format": 2')],
  ]) {
    disk.restore(finished);
    write(disk.dir, { [path]: edit });
    const before = [disk.view(), disk.storeFiles()];
    const { code, stderr } = await disk.run(AUDIT);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`${path} was written by a newer proofbook`)]);
    expect([disk.view(), disk.storeFiles()]).toEqual(before);
  }
});

test("goals given at once each get one run, though their names are alike", async () => {
  const disk = new Disk(makeWords());
  // What a start that was killed leaves behind.
  const id = `${new Date().toLocaleDateString("sv")}-words`;
  write(disk.dir, { [`docs/qrspi/${id}/.gitignore`]: "*\n" });
  const goals = ["Words", "Words", "The words"];
  const started = await atOnce(3, (nth) => disk.run(["develop", goals[nth], "--agent", "manual"]));
  const [first, twin, other] = started.map(({ json }) => json.run);
  expect(twin).toBe(first);
  expect([first, other].map((run) => run.slice(11)).sort()).toEqual(["words", "words-2"]);
});

test("a journal from which an entry was deleted takes new ones", () => {
  const store = new Store(tempFolder());
  const journal = () => new Journal(store, { first_phase: 1 });
  for (const cause of [1, 2]) journal().add(cause, { is: "abandoned" });
  rmSync(join(store.folder, "journal/1.json"));
  expect([journal().add(3, { is: "abandoned" }), journal().length]).toEqual([true, 2]);
});

describeIf(hasSandbox, "bubblewrap, to mount a small disk", "on a disk with room for half a file", () => {
  test("no file is cut short, and no test's outcome counts", async () => {
    const disk = new Disk(makeWords());
    await disk.run(["audit", "--agent", "none"]);
    const report = join(tempFolder(), "report.html");
    const cut = await disk.runWithRoom(join(report, ".."), 2, ["report", "--out", report]);
    expect([cut.code, cut.stderr]).toEqual([3, expect.stringContaining("The disk is full")]);
    expect(readdirSync(join(report, ".."))).toEqual([]);

    rmSync(disk.cache, { recursive: true });
    mkdirSync(disk.cache);
    const noRepository = await disk.runWithRoom(disk.cache, 2, ["survey"]);
    expect([noRepository.code, noRepository.stderr]).toEqual([
      3,
      expect.stringContaining("The disk is full (git "),
    ]);

    const cramped = await disk.runWithRoom(disk.cache, 500, [
      "audit",
      "--agent",
      "manual",
      "--timeout",
      "77",
    ]);
    expect([cramped.code, cramped.stderr]).toEqual([3, expect.stringContaining("is left for tests")]);
  });
});
