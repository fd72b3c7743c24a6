import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { saveSettings } from "../../src/app/init.ts";
import { openSession } from "../../src/app/open-session.ts";
import { fix } from "../../src/app/results/fix.ts";
import { report } from "../../src/app/results/report.ts";
import { surveyWithSeeds } from "../../src/app/survey.ts";
import { Git } from "../../src/workspace/git/git.ts";
import { taskOf } from "../develop/support/documents.ts";
import { Run, startPlanned } from "../develop/support/run.ts";
import { makeWords } from "../develop/support/words.ts";
import { sandbox } from "../support/needs.ts";
import { git, makeProject, tempFolder, write } from "../support/project.ts";
import { BUGS, finishAudit, makeShop, startAudit } from "../support/shop.ts";
import { elsewhere, link } from "./support.ts";

const outside = elsewhere();
const context = (dir) => openContext(dir, { sandbox });

async function expectRefusal(work, reason = /link/) {
  const error = await work.then(
    () => "went on",
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(reason) });
  expect(error.message).not.toContain("made-up");
  expect(outside.isUntouched()).toBe(true);
}

test.each([
  ["a folder outside", outside.folder],
  ["nothing yet", outside.at("new")],
  ["git's own folder", ".git/refs/tags"],
  ["another folder, where a store could come unnoticed", "src"],
])("the output folder can't be a link to %s", async (_, target) => {
  const dir = makeShop();
  link(dir, "quality", target);
  await expectRefusal(startAudit(dir), /folder of its own/);
});

test.each(["../out", ".git/out", "src/.GIT/out", outside.folder])(
  "nor can proofbook.json put it at %s",
  (output) =>
    expectRefusal(
      startAudit(makeProject({ "proofbook.json": JSON.stringify({ output }) })),
      /folder of its own/,
    ),
);

test.each(["token", "keys.json", "empty.json"])(
  "proofbook.json is neither read nor saved through a link to %s",
  async (name) => {
    const dir = makeShop();
    link(dir, "proofbook.json", outside.at(name));
    await expectRefusal(
      context(dir).then((opened) => saveSettings(opened, { project: { exclude: ["a"] }, grants: [] })),
    );
  },
);

test("a subproject may link to the repository's proofbook.json", async () => {
  const dir = makeProject({ "proofbook.json": '{ "exclude": ["a"] }', "part/a.js": "" });
  link(dir, "part/proofbook.json", "../proofbook.json");
  expect((await context(join(dir, "part"))).settings.exclude).toEqual(["a"]);
});

describe("in an audit's results", () => {
  let audited = "";
  beforeAll(async () => {
    audited = makeShop();
    await finishAudit(audited, { bugs: [BUGS.slug] });
  });
  const copy = () => {
    const dir = tempFolder("copy");
    cpSync(audited, dir, { recursive: true });
    return dir;
  };
  const html = async (dir) => report(await context(dir), { format: "html" });
  const again = (dir) => {
    write(dir, { "src/new.js": "export {};\n" });
    return startAudit(dir);
  };

  test.each([
    ["audit.json", "token", html],
    ["dispositions.json", "keys.json", async (dir) => fix(await context(dir), { ids: [] })],
    ["bugs_manifest.json", "token", async (dir) => surveyWithSeeds(await context(dir))],
    ["results", "", html],
    ["report.html", "notes.md", html],
    [".gitignore", "notes.md", again],
    [".store", "", again],
    [".store", "new", again],
    [".store/drafts", "", again],
    [".store/runs/1.json", "token", again],
  ])("%s can't be a link to %j", async (path, target, command) => {
    const dir = copy();
    link(dir, `quality/${path}`, outside.at(target));
    await expectRefusal(command(dir));
  });

  test("a committed store is refused by every command, also in a submodule", async () => {
    const dir = copy();
    git(dir, "add", "-f", "quality");
    await expectRefusal((await openSession(dir, {})).pass({ runsTests: false }), /is committed/);
    const parent = makeShop();
    git(parent, "submodule", "add", makeProject({ ".store/runs/1.json": "" }), "quality");
    await expectRefusal(startAudit(parent), /is committed/);
  });
});

test("an import that seems to have been cut short moves nothing through a link", async () => {
  const plan = { archive: "runs/a", entries: ["tests"], kept: ["tests/a.py"], problems: [], seeds: [] };
  const dir = makeProject({
    "quality/runs/importing.json": JSON.stringify(plan),
    "quality/tests/a.py": "",
    "quality/tests/b.py": "",
  });
  link(dir, "quality/runs/a/tests", outside.folder);
  await expectRefusal(startAudit(dir));
});

test.each(["docs", "docs/qrspi"])("develop writes nothing through a link at %s", async (path) => {
  const dir = makeWords();
  link(dir, path, outside.folder);
  await expectRefusal(Run.start(dir, { route: "quick" }));
});

test("develop takes no journal that came with the repository", async () => {
  const dir = makeWords({ "docs/qrspi/2026-01-01-words/.qrspi/written/a.json": "" });
  await expectRefusal(startPlanned(dir, [taskOf(1, "alpha")]), /is committed/);
});

test("a committed folder that is laid out as a repository is not taken for one", async () => {
  const files = { HEAD: "ref: refs/heads/main\n", "objects/a": "", "refs/a": "" };
  const config =
    "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n[alias]\nplanted = version\n";
  const dir = makeProject({ "a.js": "" });
  write(join(dir, "quality"), { ...files, config });
  expect(git(join(dir, "quality"), "planted")).toContain("version");
  expect(await Git.inFolder(join(dir, "quality")).ask(["planted"])).toBeUndefined();
});

test("a tracked folder that has become a link is not read through", async () => {
  const dir = makeProject({ "src/code.js": "", "a.js": "export {};\n" });
  link(dir, "src", outside.folder);
  const { snapshots } = await context(dir);
  expect(await snapshots.paths(await snapshots.take())).toEqual(["a.js", "src"]);
});
