import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openContext, openLab } from "../../src/app/context.ts";
import { guardTests } from "../../src/proof/guard.ts";
import { applyPatch } from "../../src/workspace/git/patches.ts";
import { makeLibrary, testOf } from "../support/library.ts";
import { sandbox } from "../support/needs.ts";
import { makePatches } from "../support/project.ts";

test("only the bug's own test is guarded, even in a file that did not change, and its bytes are kept", async () => {
  const dir = makeLibrary({ "test/table.test.js": Buffer.from(testOf("// caf\xe9", "cases"), "latin1") });
  const edits = {
    "test/cases.json": "[1]",
    "test/namesake.test.js": testOf("", "cases"),
    "test/old.test.js": null,
  };
  const context = await openContext(dir, { sandbox });
  const { snapshots } = context;
  const base = await snapshots.take();
  const { tree } = await applyPatch(snapshots, base, readFileSync(makePatches(dir, edits)[0]));
  const lab = await openLab(context, base);
  const guarded = await guardTests(
    lab,
    base,
    tree,
    [{ file: "test/table.test.js", name: "cases" }],
    "BUG-001",
  );
  const changes = await snapshots.changes(tree, guarded);
  expect(changes.map(({ path }) => path)).toEqual(["test/table.test.js"]);
  expect((await snapshots.read(changes[0].after)).toString("latin1")).toMatch(/BUG-001.*caf\xe9/s);
});
