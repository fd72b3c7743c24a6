import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { addCase } from "../../src/app/bench/add.ts";
import { openReferee, scoreFolder } from "../../src/app/bench/bench.ts";
import { advanceCycle } from "../../src/app/bench/cycle.ts";
import { runCase } from "../../src/app/bench/run.ts";
import { openSession } from "../../src/app/open-session.ts";
import { exec } from "../../src/app/orders.ts";
import { readCase } from "../../src/bench/case.ts";
import { readCycle } from "../../src/bench/cycle.ts";
import { fetchReleases } from "../../src/bench/releases.ts";
import { proofbook } from "../support/cli.ts";
import { hasSandbox, sandbox } from "../support/needs.ts";
import { commit, git, replace, tempFolder, write } from "../support/project.ts";
import { answer, BUGS, claimEdits, makeShop, submitAnswer, testFile } from "../support/shop.ts";

const request = { overrides: { agent: "manual", sandbox } };
const casesDir = tempFolder("cases");
const slugOracle = `import(process.env.TARGET + "/src/text.js").then(({ slug }) => require("node:assert").equal(slug("a b c"), "a-b-c"));`;
let repository = "";
let added = { buggy: "", bugs: [] };

// Upstream fixed two of the shop's three bugs, and tested one of them.
beforeAll(async () => {
  repository = makeShop();
  commit(repository, "Ship 50 free", {
    ...BUGS.shipping.edits,
    "src/text.js": BUGS.slug.edits["src/text.js"],
  });
  added = await addCase(casesDir, "shop", { ...request, repository, fixes: ["HEAD"] });
  const bugs = [...added.bugs, { id: "slug", summary: "One space", oracle: "slug.cjs" }];
  write(casesDir, { "shop/slug.cjs": slugOracle, "shop/case.json": JSON.stringify({ ...added, bugs }) });
});

test("a fix commit's own test becomes the oracle, and an oracle that can't fail is refused", async () => {
  expect(added.buggy).toBe(git(repository, "rev-parse", "HEAD^").trim());
  expect(added.bugs).toMatchObject([
    { summary: "Ship 50 free", oracle: [{ file: "test/shipping.test.js", name: "50 ships free" }] },
  ]);
  await expect(addCase(casesDir, "other", { ...request, repository, fixes: ["nothing"] })).rejects.toThrow(
    'no commit "nothing"',
  );

  const bugs = [{ id: "idle", summary: "", oracle: "idle.cjs" }];
  write(casesDir, {
    "idle/idle.cjs": "",
    "idle/case.json": JSON.stringify({ ...added, bugs, setAside: true }),
  });
  const idle = readCase(casesDir, "idle");
  expect(await (await openReferee(idle, request)).faultyOracles()).toEqual([
    "idle passes on the old release",
  ]);
  await expect(runCase(idle, { ...request, label: "first" })).rejects.toThrow("can't be scored");
});

test("the control gets one order, sees no answer, and is scored by what its tests and fixes do", async () => {
  const bench = readCase(casesDir, "shop");
  const { dir, standing } = await runCase(bench, { ...request, label: "first", control: "plain" });
  const [order, ...others] = standing.status.orders;
  expect([order.kind, others]).toEqual(["plain", []]);
  expect(git(dir, "rev-list", "--all", "--count").trim()).toBe("1");
  expect(readdirSync(join(order.workspace, "test"))).toEqual(["old.test.js"]);
  if (hasSandbox) {
    const places = [bench.folder, (await fetchReleases(bench)).later, repository, "README.md"];
    const { stdout } = await exec(await openSession(dir, {}), order.id, ["ls", "-d", ...places]);
    expect(stdout).toBe("README.md\n");
  }

  const again = {
    "test/again.test.js": testFile("at the limit", "assert.ok(!cart.shipping(50));"),
    "src/cart.js": replace("total > 50", "total > 49"),
  };
  for (const [name, edits] of Object.entries({ B1: BUGS.last.edits, B2: BUGS.shipping.edits, B3: again }))
    expect((await claimEdits(dir, order, name, edits)).holds).toBe(true);
  const bugs = ["B1", "B2", "invented"].map((claim) => ({ claim, title: claim, file: "src/cart.js" }));
  expect((await submitAnswer(dir, order, { bugs })).accepted).toBe(true);

  const { score } = await runCase(bench, { ...request, label: "first", control: "plain" });
  expect(score.total).toMatchObject({ reported: 3, proven: 3, confirmed: 1, known_found: 1, tokens: null });
  expect(score.candidates).toBe(4);
  expect(score.known.map(({ found_by }) => found_by)).toEqual(["B2", null]);
  expect(score.bugs).toMatchObject([
    { id: "B1", confirmed: false },
    { id: "B2", confirmed: true, same_as: null },
    { id: "B3", confirmed: true, same_as: "B2" },
  ]);

  const { code, stdout } = await proofbook(casesDir, ["bench", "score", "shop", dir, "--cases", "."]);
  expect(code).toBe(0);
  expect(stdout).toContain("Known bugs found: 1 of 2 (upstream-labelled).\n  Missed: slug");
});

test("a cycle measures, waits for the lever, measures again, and counts a private bug", async () => {
  const metricsDir = tempFolder("metrics");
  const cycle = (more) => advanceCycle("one", { ...request, casesDir, metricsDir, ...more });
  const finish = async (more, bugs) => {
    let dir = "";
    for (let now = await cycle(more); ; now = await cycle({})) {
      if (now.open.length === 0) return { ...now, dir };
      dir = now.open[0].dir;
      for (const order of now.open[0].standing.status.orders) await answer(dir, order, bugs);
    }
  };
  await expect(cycle({ lever: "x", target: "idle" })).rejects.toThrow("set aside");
  const { open } = await cycle({ lever: "<care>", target: "shop" });
  await expect(cycle({ pulled: "Too soon" })).rejects.toThrow("baseline is not finished");
  await expect(scoreFolder(readCase(casesDir, "shop"), open[0].dir, request)).rejects.toThrow(
    "proofbook audit",
  );
  expect((await finish({}, [])).outcome).toBeUndefined();

  const secret = { ...BUGS.slug, report: { ...BUGS.slug.report, security: true } };
  const { outcome, dir } = await finish({ pulled: "Read with care" }, [secret]);
  expect(existsSync(join(dir, "quality/private/bugs_manifest.json"))).toBe(true);
  expect(outcome).toMatchObject({ verdict: "keep", comparisons: [{ name: "shop", gain: 0.5 }] });
  const { stages } = outcome.comparisons[0].after.score;
  expect(stages).toMatchObject([
    { stage: "explore", proven: 1, confirmed: 1, known_found: 1 },
    { stage: "reconcile", reported: 0 },
  ]);
  expect(stages.every(({ prompt_bytes }) => prompt_bytes > 1000)).toBe(true);

  const files = readdirSync(metricsDir, { recursive: true });
  const read = (ending) =>
    readFileSync(
      join(
        metricsDir,
        files.find((path) => path.endsWith(ending)),
      ),
      "utf8",
    );
  expect(JSON.parse(read("-all.json"))).toMatchObject({
    recovered_bug_ids: ["slug"],
    before_lever: { recall: 0 },
    after_lever: { recall: 0.5 },
    regression_check: { status: "skipped", noise_floor_threshold: 0.05 },
  });
  expect(read("lever_benchmark_heatmap.svg")).toMatch(/1 &#60;care&#62;.*\+50%/s);

  // The next cycle takes those runs as its baseline, and pays only for what its lever adds.
  const next = (more) => advanceCycle("two", { ...request, casesDir, metricsDir, ...more });
  const { label } = readCycle(metricsDir, "one").after;
  expect((await next({ lever: "gap", target: "shop", label })).open).toEqual([]);
  const [extended] = (await next({ pulled: "Read again", strategy: "gap", extend: true })).open;
  expect(extended.dir).not.toBe(dir);
  expect(new Set(extended.standing.status.orders.map(({ kind }) => kind))).toEqual(new Set(["gap"]));

  const third = (more) => advanceCycle("three", { ...request, casesDir, metricsDir, ...more });
  await third({ lever: "proofs", target: "shop", label });
  await expect(third({ pulled: "A slip", redo: ["proove"] })).rejects.toThrow("Choose from explore, prove.");
  const [redone] = (await third({ pulled: "Prove again", redo: ["prove"] })).open;
  expect(redone.standing.status.orders.map(({ kind }) => kind)).toEqual(["prove"]);
  expect(existsSync(join(redone.dir, "quality/private"))).toBe(false);
});
