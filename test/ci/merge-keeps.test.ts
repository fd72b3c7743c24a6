import { execFileSync } from "node:child_process";
import { appendFileSync, closeSync, constants, openSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { mergeResults } from "../../src/app/results/merge.ts";
import { recheck } from "../../src/app/results/recheck.ts";
import { report } from "../../src/app/results/report.ts";
import { listFiles } from "../../src/audit/results/folder.ts";
import { commit, git, tempFolder } from "../support/project.ts";
import * as shop from "../support/published.ts";

const { check, has, open, publishIn, read, said, SHIPPING, SLUG } = shop;
const noBugs = { [SHIPPING]: null, [SLUG]: null };
const committed = (text) => ({ text, committed: true });
const setAside = (dir) => listFiles(join(dir, "quality"), "edited").map((path) => read(dir, path));

async function merge(dir, branch) {
  expect(() => git(dir, "merge", branch)).toThrow();
  await mergeResults(await open(dir));
  git(dir, "commit", "-qm", "Merge");
}

beforeAll(shop.auditOnce);

test("what only the joining branch has survives: its requirements, its contradiction and its bug", async () => {
  const dir = shop.copy({ withResults: false });
  git(dir, "checkout", "-qb", "feature");
  appendFileSync(join(dir, "README.md"), "Gift wrap is free.\n");
  commit(dir, "Wrap");
  await publishIn(dir, {
    bugs: { [SHIPPING]: null },
    contradictions: [shop.contradiction({ quote: "Gift wrap is free.", citation: null })],
    artifacts: { ...shop.requirements(), "QUALITY.md": committed("Ours\n") },
  });
  commit(dir, "Audit in depth");
  git(dir, "checkout", "-q", "main");
  await publishIn(dir, { bugs: noBugs, artifacts: { "formal_docs_manifest.json": committed("{}\n") } });
  commit(dir, "Audit quickly");

  await merge(dir, "feature");
  expect.soft(["requirements_manifest.json", "QUALITY.md"].filter((path) => !has(dir, path))).toEqual([]);
  const gated = await check(dir, true);
  expect.soft(gated.verdict).toBe("pass");
  expect.soft(said(gated, "note").join()).toContain("BUG-003: merged from another branch");
  const { results } = (await recheck(await open(dir))).recheck;
  expect(results.find(({ id }) => id === SLUG)).toMatchObject({
    status: "INCONCLUSIVE",
    evidence: expect.stringContaining("dormant.json"),
  });
});

test("a merge loses nothing that git does not hold: an uncommitted edit, and the reviews", async () => {
  const dir = await shop.published({ artifacts: { "QUALITY.md": committed("One\n") } });
  commit(dir, "Audit");
  git(dir, "checkout", "-qb", "feature");
  await shop.decide(dir, SLUG, "deferred", "Later");
  commit(dir, "Decide");
  git(dir, "checkout", "-q", "main");
  const artifacts = { "QUALITY.md": committed("Two\n"), "code_reviews/review.md": { text: "Read\n" } };
  await publishIn(dir, { artifacts });
  commit(dir, "Audit again");
  appendFileSync(join(dir, "quality/QUALITY.md"), "Mine\n");

  expect(() => git(dir, "merge", "feature")).toThrow();
  // A second call must do no harm.
  for (const _ of [1, 2]) await mergeResults(await open(dir));
  expect.soft(setAside(dir)).toEqual(["Two\nMine\n"]);
  expect(read(dir, "code_reviews/review.md")).toBe("Read\n");
});

test("without the audited commit a rerun is not-run, also where there is no bug to run", async () => {
  const origin = await shop.published({ bugs: noBugs });
  appendFileSync(join(origin, "README.md"), "More.\n");
  commit(origin, "Move on");
  const dir = join(tempFolder(), "clone");
  git(origin, "clone", "-q", "--depth=1", `file://${origin}`, dir);
  expect((await check(dir, true)).verdict).toBe("not-run");
});

test("a report goes into a pipe, which stays one", async () => {
  const out = join(tempFolder(), "pipe");
  execFileSync("mkfifo", [out]);
  const reader = openSync(out, constants.O_RDONLY | constants.O_NONBLOCK);
  await report(await open(shop.audited), { format: "sarif", out });
  const text = readFileSync(reader, "utf8");
  closeSync(reader);
  expect(statSync(out).isFIFO()).toBe(true);
  expect(text).toContain(SHIPPING);
});
