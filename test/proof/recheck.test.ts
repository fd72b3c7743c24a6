import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { curesAmong } from "../../src/proof/cures.ts";
import { tryPatches } from "../../src/proof/prove.ts";
import { recheckClaim } from "../../src/proof/recheck.ts";
import { honestFix, honestTest, libraryFiles, makeLibrary, newTest, returning } from "../support/library.ts";
import { sandbox } from "../support/needs.ts";
import { makePatches, replace, write } from "../support/project.ts";

const patchOf = (dir, edits) => readFileSync(makePatches(dir, edits)[0], "utf8");
const named = (file, name) => ({ tests: [{ file, name }], executions: [] });
const lingering = "void setInterval(() => {}, 1000)";

async function labOf(dir, settings = {}) {
  const context = await openContext(dir, { sandbox, ...settings });
  return openLab(context, await context.snapshots.take());
}

test.concurrent.each([
  ["hang", lingering],
  ["crash", "process.exit(3)"],
])("a %s that was shown without a fix is found fixed", async (symptom, bug) => {
  const dir = makeLibrary();
  write(dir, returning(bug));
  const claim = { test: patchOf(dir, honestTest), symptom };
  const trial = await tryPatches(
    await labOf(dir, { testTimeoutSeconds: symptom === "hang" ? 2 : 60 }),
    claim,
  );
  write(dir, { "index.js": honestFix["index.js"](libraryFiles["index.js"]) });
  expect([trial.outcome, (await recheckClaim(await labOf(dir), claim, trial)).status]).toEqual([
    "reproduced",
    "FIXED",
  ]);
});

test.concurrent("the older form of a test does not show that its bug is fixed", async () => {
  const dir = makeLibrary();
  const extended = {
    "test/old.test.js": replace("assert.equal", "assert.ok(lib.last([1]));\n  assert.equal"),
  };
  const claim = { test: patchOf(dir, extended), symptom: "failure" };
  const statusAfter = async (edits) => {
    write(dir, edits);
    return (await recheckClaim(await labOf(dir), claim, named("test/old.test.js", "first item"))).status;
  };
  expect(await statusAfter({ "test/old.test.js": replace("(t)", "()") })).toBe("INCONCLUSIVE");
  expect(await statusAfter(extended)).toBe("STILL_OPEN");
});

test.concurrent("nor does a weakened one that came with an empty fixture", async () => {
  const dir = makeLibrary();
  const claim = { test: patchOf(dir, { ...honestTest, "test/empty.txt": "" }), symptom: "failure" };
  write(dir, { ...newTest(""), "test/empty.txt": "" });
  expect((await recheckClaim(await labOf(dir), claim, named("test/new.test.js", "last item"))).status).toBe(
    "STILL_OPEN",
  );
});

test.concurrent("a fix does not cure a test that passes and then hangs", async () => {
  const dir = makeLibrary();
  write(dir, returning(lingering));
  const claim = { test: patchOf(dir, newTest("lib.last([]);")), symptom: "hang" };
  const { tests } = named("test/new.test.js", "last item");
  expect(
    await curesAmong(await labOf(dir), [patchOf(dir, { "other.js": "1;\n" })], claim, tests, 100),
  ).toEqual([false]);
});

test.concurrent("a fix is seen to cure a test though another in its pool breaks it", async () => {
  const dir = makeLibrary();
  const claim = { test: patchOf(dir, honestTest), symptom: "failure" };
  const fixes = [
    honestFix,
    { "index.js": replace('"use strict";', "exports = {};") },
    { "other.js": "1;\n" },
  ];
  const { tests } = named("test/new.test.js", "last item");
  const cures = async (other) =>
    curesAmong(
      await labOf(dir),
      fixes.map((fix) => patchOf(dir, fix)),
      other,
      tests,
    );
  expect(await cures(claim)).toEqual([true, false, false]);
  expect(await cures({ ...claim, symptom: "intermittent" })).toEqual([false, false, false]);
});
