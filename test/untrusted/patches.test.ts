import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { prove } from "../../src/app/prove.ts";
import { applyPatch, filesAddedBy } from "../../src/workspace/git/patches.ts";
import { sandbox } from "../support/needs.ts";
import { commit, tempFolder, write } from "../support/project.ts";
import { makeShop } from "../support/shop.ts";
import { elsewhere, link } from "./support.ts";

const adding = (path, text = "x", mode = "100644") =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${text}\n\\ No newline at end of file\n`;
const moving = (verb, from, to) =>
  `diff --git a/${from} b/${to}\nsimilarity index 100%\n${verb} from ${from}\n${verb} to ${to}\n`;

const outside = elsewhere();
const dir = makeShop();
link(dir, "linked", outside.folder);
commit(dir, "Link", { "part/a.js": "" });

const PATCHES = {
  "..": adding("../a.test.js"),
  ".. within": adding("test/../../a.test.js"),
  "an absolute path": adding(outside.at("a.test.js")),
  ".git": adding(".git/hooks/pre-commit"),
  ".git in other letters": adding("test/.GIT/config"),
  ".git by its short name": adding("GIT~1/config"),
  ".git as macOS reads it": adding(".g\u200cit/config"),
  "a move out": moving("rename", "README.md", "../README.md"),
  "a copy from .git": moving("copy", ".git/config", "test/a.test.js"),
  "a link of the repository's": adding("linked/a.test.js"),
  "a link of its own": adding("test/out", outside.folder, "120000") + adding("test/out/a.test.js"),
};

test.each(Object.entries(PATCHES))("a patch with %s is rejected", async (_, patch) => {
  const folder = tempFolder();
  write(folder, { "test.patch": patch });
  const request = { test: join(folder, "test.patch"), symptom: "failure" };
  expect(await prove(await openContext(dir, { sandbox }), request)).toMatchObject({
    verdict: "rejected",
    reason: expect.stringMatching(/does not apply/),
  });
  expect(outside.isUntouched()).toBe(true);
});

test("a subproject's patch can't climb out of it", async () => {
  const { snapshots } = await openContext(join(dir, "part"), { sandbox });
  expect(await applyPatch(snapshots, await snapshots.take(), adding("../a.js"))).toHaveProperty("conflict");
});

test("a damaged patch, as committed results may hold, adds no files", async () => {
  const { snapshots } = await openContext(dir, { sandbox });
  expect(filesAddedBy(snapshots, "--- /dev/null\n+++ b/a\n@@ -0,0 +1,2 @@\n?\n")).toEqual([]);
});
