// A proof takes seconds, so each project here is awkward in several ways at once.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prove } from "../../src/app/prove.ts";
import { sarifReport } from "../../src/app/results/ci-reports.ts";
import { readResults } from "../../src/audit/results/read.ts";
import { choreOf } from "../develop/support/documents.ts";
import { done } from "../develop/support/model.ts";
import { startPlanned } from "../develop/support/run.ts";
import { commit, git, makeProject, replace, tempFolder, write } from "../support/project.ts";
import { startAudit } from "../support/shop.ts";
import { pointerTo, USES_LFS } from "./lfs.ts";
import {
  audited,
  changedOn,
  cloneOf,
  contextOf,
  developed,
  filesWith,
  fixed,
  gated,
  mended,
  SOURCE,
  surveyed,
  testOf,
  under,
} from "./verbs.ts";

const latin1 = (text) => Buffer.from(text, "latin1");

test("an accented subproject, with Latin-1 source, LFS and link loops, in a detached worktree of a shallow clone", async () => {
  const [folder, source, newTest] = ["paquets/café crème", "src/panier é.js", "test/[été].test.js"];
  const code = `${SOURCE}\n// Déjà payé\n`;
  const origin = makeProject({ ".gitignore": ".*\n" });
  write(origin, {
    ...USES_LFS,
    ...under(
      folder,
      filesWith({
        [source]: latin1(code),
        "src/bundle.js": "var a=1;".repeat(650_000),
        "rates.bin": pointerTo("rates"),
      }),
    ),
  });
  symlinkSync("loop.js", join(origin, folder, "src/loop.js"));
  symlinkSync("..", join(origin, folder, "src/up"));
  git(origin, "add", "-f", ".gitattributes");
  commit(origin, "Add the shop");
  const root = join(tempFolder("dépôt à moi"), "linked");
  git(cloneOf(origin, "--depth=1"), "worktree", "add", "-q", "--detach", root);
  git(root, "branch", "proofbook");
  const dir = join(root, folder);
  write(dir, { "rates.bin": "rates" });

  expect(await surveyed(dir)).toEqual({
    read: [source],
    skipped: { "src/bundle.js": "larger than 1 MB", "src/loop.js": "a symbolic link" },
  });
  const edits = {
    [newTest]: testOf(source, 'assert.equal(readFileSync("rates.bin", "utf8"), "rates");'),
    [source]: latin1(mended(code)),
  };
  expect(await audited(dir, source, edits)).toEqual([`${source} proven`]);
  const results = readResults(join(dir, "quality"));
  expect(results.uncommitted).toBe("");
  expect(results.bugs[0].claim.fix).toContain(`+++ b/${source}\t\n@@ -1,2 +1,2 @@\n-${SOURCE}`);
  const [{ fixes }] = JSON.parse(await sarifReport(results, await contextOf(dir))).runs[0].results;
  expect(fixes[0].artifactChanges[0].artifactLocation.uri).toBe(encodeURI(`${folder}/${source}`));

  const { branch } = await fixed(dir);
  expect([branch, changedOn(root, branch)]).toEqual([
    "proofbook-fixes",
    [`${folder}/${source}`, `${folder}/${newTest}`],
  ]);
  expect(git(root, "rev-parse", `${branch}:${folder}/${source}`)).toBe(
    git(makeProject({ file: edits[source] }, { inGit: false }), "hash-object", "file"),
  );
  const started = await developed(dir);
  expect(changedOn(root, started.branch)).toContain(`${folder}/${started.goals}`);

  // A colleague's git converts line endings, and the project's own rules hide every dotfile.
  git(root, "add", `${folder}/quality`);
  git(root, "commit", "-qm", "Add the audit");
  const theirs = join(cloneOf(root, "-c", "core.autocrlf=true"), folder);
  expect(readFileSync(join(theirs, "README.md"), "utf8")).toContain("\r\n");
  expect(await gated(theirs)).toBe("not-run");
  write(theirs, { "rates.bin": "rates" });
  expect(await gated(theirs)).toBe("pass");

  write(theirs, {
    "quality/BUGS.md": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    "quality/bugs_manifest.json": (text) => text.trimEnd(),
  });
  expect(await gated(theirs, false)).toBe("pass");
  write(theirs, { "quality/BUGS.md": replace("HIGH", "LOW") });
  expect(await gated(theirs, false)).toBe("fail");
});

test("no commits yet, and a quality/ folder that is the project's own", async () => {
  const source = "quality/cart.js";
  const dir = makeProject(filesWith({ [source]: SOURCE, "quality/audit.json": '{ "score": 1 }' }), {
    inGit: false,
  });
  git(dir, "init", "-qb", "main");
  expect((await surveyed(dir)).read).toEqual([source]);
  await expect(startAudit(dir)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining("--output"),
  });

  const edits = { "test/new.test.js": testOf(source), [source]: mended };
  write(dir, { "proofbook.json": '{ "output": "found" }' });
  expect(await audited(dir, source, edits, "found")).toEqual([`${source} proven`]);
  expect(await gated(dir)).toBe("pass");
  await expect(fixed(dir)).rejects.toThrow("needs a git commit");
  const { branch, goals } = await developed(dir);
  expect(git(dir, "ls-tree", "-r", "--name-only", branch)).toContain(goals);
  expect(git(dir, "ls-files", "--others", "quality")).toBe("quality/audit.json\nquality/cart.js\n");
});

test("a bug in a submodule is proved, and no branch takes the submodule's place", async () => {
  const source = "lib/cart.js";
  const dir = makeProject(filesWith({}));
  for (const name of ["lib", "unused"])
    git(dir, "submodule", "add", "-q", makeProject({ "cart.js": SOURCE }), name);
  commit(dir, "Add submodules");
  git(dir, "submodule", "deinit", "-f", "unused");
  git(dir, "branch", "qrspi");
  expect((await surveyed(dir)).read).toEqual([source]);
  expect(await audited(dir, source, { "test/new.test.js": testOf(source), [source]: mended })).toEqual([
    `${source} proven`,
  ]);
  expect(await fixed(dir)).toMatchObject({
    branch: null,
    leftOut: [{ reason: expect.stringMatching(/^It changes the submodule lib\. Apply/) }],
  });

  await expect(developed(dir)).rejects.toThrow("git branch -m qrspi");
  git(dir, "branch", "-m", "qrspi", "other");
  const run = await startPlanned(dir, [choreOf(1, "notes")], {
    "implement-code": [done({ "notes.md": "Words.\n", [source]: mended }), done({ "notes.md": "Words.\n" })],
  });
  await run.until(/tasks are built/);
  expect(run.refusals).toEqual([expect.stringContaining("the submodule lib")]);
  expect(changedOn(dir, `qrspi/${run.slug}/main`).filter((path) => !path.startsWith("docs/"))).toEqual([
    "notes.md",
  ]);
});

test("a range is proved in a sparse, partial clone with SHA-256 ids, once its files are fetched", async () => {
  const origin = makeProject(
    { ...under("a", filesWith({ "cart.js": SOURCE })), "b/other.js": "// Far\n" },
    { inGit: false },
  );
  git(origin, "init", "-qb", "main", "--object-format=sha256");
  git(origin, "config", "uploadpack.allowFilter", "true");
  commit(origin, "Start");
  commit(origin, "Fix shipping", { "a/cart.js": mended, "a/test/new.test.js": testOf("cart.js") });
  const root = cloneOf(origin, "--filter=blob:none", "--sparse");
  git(root, "sparse-checkout", "set", "a");
  const proving = async () =>
    prove(await contextOf(join(root, "a")), { range: "HEAD~..HEAD", symptom: "failure" });

  const refusal = await proving().catch(({ message }) => message);
  git(root, ...refusal.match(/lacks a\/cart\.js.*`git (diff \w+)/)[1].split(" "));
  expect([(await proving()).verdict, existsSync(join(root, "b"))]).toEqual(["proven", false]);
});
