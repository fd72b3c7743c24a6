import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { decideBug } from "../../src/app/results/dispositions.ts";
import { gate } from "../../src/app/results/gate.ts";
import { mergeResults } from "../../src/app/results/merge.ts";
import { listFiles } from "../../src/audit/results/folder.ts";
import { knownBugs, readDecidedResults } from "../../src/audit/results/read.ts";
import { proofbook } from "../support/cli.ts";
import { commit, git, tempFolder } from "../support/project.ts";
import { BUGS, makeShop, titlesById } from "../support/shop.ts";
import { asSecurity, auditFor, readResult } from "./support.ts";

const open = (dir) => openContext(dir, {});
const decide = async (dir, id, choice, reason) => decideBug(await open(dir), { id, choice, reason });
const known = (dir) =>
  Object.fromEntries(
    knownBugs(readDecidedResults(join(dir, "quality"))).map((bug) => [bug.id, [bug.title, bug.disposition]]),
  );
const copyOf = (dir) => {
  const copy = tempFolder();
  cpSync(dir, copy, { recursive: true });
  return copy;
};
const [last, slug] = [BUGS.last.report.title, BUGS.slug.report.title];

let main: string;
let feature: string;

// Two clones each find a BUG-001. The feature's is a security bug, and is dismissed.
beforeAll(async () => {
  main = makeShop();
  feature = copyOf(main);
  git(feature, "checkout", "-qb", "feature");
  await auditFor(main, [BUGS.last]);
  commit(main, "Audit");
  await auditFor(feature, [asSecurity(BUGS.slug)]);
  await decide(feature, "BUG-001", "deferred", "Only staff can name things");
  commit(feature, "Audit the feature");
  git(main, "fetch", "-q", feature, "feature:feature");
  git(feature, "fetch", "-q", main, "main:main");
});

test("the main line keeps its id, and the other bug takes its decision and its secrecy to a new one", async () => {
  const dir = copyOf(feature);
  await expect(mergeResults(await open(dir))).rejects.toThrow("nothing to join");
  expect(() => git(dir, "merge", "main")).toThrow();
  expect((await gate(await open(dir), {})).checks[0].message).toContain("run `proofbook merge`");

  const merged = await proofbook(dir, ["merge"]);
  expect(merged).toMatchObject({ code: 0, stdout: expect.stringMatching(/BUG-001 of .* is now BUG-002/) });
  await expect(mergeResults(await open(dir))).rejects.toThrow("ids of neither branch");
  git(dir, "commit", "-qm", "Merge");
  expect(git(dir, "status", "--porcelain")).toBe("");
  const expected = { "BUG-001": [last, "code-fix"], "BUG-002": [slug, "deferred"] };
  expect(known(dir)).toEqual(expected);
  expect(() => git(dir, "grep", "-e", slug, "-e", "Only staff")).toThrow();
  expect((await gate(await open(dir), {})).verdict).toBe("pass");

  await auditFor(dir, []);
  expect(known(dir)).toEqual(expected);
  expect(readResult(dir, "private/BUGS.md")).toContain("Only staff can name things");
  expect(readDecidedResults(join(dir, "quality")).dormant).toEqual([]);
});

test("a private bug that another clone holds keeps its id, so the public one moves", async () => {
  const dir = copyOf(main);
  expect(() => git(dir, "merge", "--squash", "feature")).toThrow();
  await mergeResults(await open(dir), "feature");
  git(dir, "commit", "-qm", "Merge");
  expect(known(dir)).toEqual({ "BUG-002": [last, "code-fix"] });
  expect(JSON.parse(readResult(dir, "audit.json")).private).toEqual(["BUG-001"]);
  expect(git(dir, "ls-files", "quality/patches")).not.toContain("BUG-001");
  expect((await gate(await open(dir), {})).verdict).toBe("pass");
});

async function rebaseThroughTwoStops(dir) {
  expect(() => git(dir, "rebase", "main")).toThrow();
  await mergeResults(await open(dir));
  expect(() => git(dir, "-c", "core.editor=true", "rebase", "--continue")).toThrow();
  await mergeResults(await open(dir));
  git(dir, "-c", "core.editor=true", "rebase", "--continue");
}

test("in a rebase, a later commit's decision follows the bug to its new id", async () => {
  const dir = copyOf(feature);
  await decide(dir, "BUG-001", "release");
  git(dir, "add", "-A");
  git(dir, "commit", "-q", "--amend", "--no-edit");
  await decide(dir, "BUG-001", "mis-read", "By design");
  commit(dir, "Dismiss it");

  await rebaseThroughTwoStops(dir);
  expect(known(dir)).toEqual({ "BUG-001": [last, "code-fix"], "BUG-002": [slug, "mis-read"] });
  expect(titlesById(dir)).toEqual({ "BUG-001": last });
  expect(git(dir, "status", "--porcelain")).toBe("");
});

test("so does one on a bug that is still private, with its reason", async () => {
  const dir = copyOf(feature);
  await decide(dir, "BUG-001", "mis-read", "By design");
  commit(dir, "Dismiss it");

  await rebaseThroughTwoStops(dir);
  expect(known(dir)).toEqual({ "BUG-001": [last, "code-fix"], "BUG-002": [slug, "mis-read"] });
  expect(readResult(dir, "private/reasons.json")).toContain("By design");
  expect(() => git(dir, "grep", "-e", slug, "-e", "By design")).toThrow();
  expect(git(dir, "status", "--porcelain")).toBe("");
});

test("a private bug outlasts a visit to a branch where another bug has its id", async () => {
  const dir = copyOf(feature);
  git(dir, "checkout", "-q", "main");
  expect((await gate(await open(dir), {})).verdict).toBe("pass");
  git(dir, "checkout", "-q", "feature");
  expect(known(dir)).toEqual({ "BUG-001": [slug, "deferred"] });

  git(dir, "checkout", "-q", "main");
  await decide(dir, "BUG-001", "mis-read", "By design");
  const kept = listFiles(join(dir, "quality"), "edited").find((path) => path.endsWith("private/BUGS.md"));
  expect(readResult(dir, kept)).toContain(slug);
});
