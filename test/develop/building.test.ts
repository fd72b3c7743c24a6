import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { commit, git, makeProject, replace, tempFolder, write } from "../support/project.ts";
import { BUGS, finishAudit, makeShop } from "../support/shop.ts";
import { choreOf, planOf, taskOf } from "./support/documents.ts";
import { coverAll, done, files, finding } from "./support/model.ts";
import { names, Run, startPlanned } from "./support/run.ts";
import { codeOf, makeWords, testOf } from "./support/words.ts";

const withoutTests = (order) => ({
  ...coverAll(order, () => []),
  coverage: [{ criterion: "A1", tests: [], note: "It is prose." }],
});

test("a red baseline, a linter, a stuck task and the user's own hands", async () => {
  const dir = makeWords({
    "package.json":
      '{ "type": "module", "scripts": { "test": "node --test", "lint": "! grep -r debugger src" } }\n',
    "src/old.js": "export const old = () => 0;\n",
  });
  git(dir, "checkout", "-qb", "feature");
  commit(dir, "Newer than main", { "NEWER.md": "Newer.\n" });
  const run = await startPlanned(dir, [taskOf(1, "alpha")], {
    "implement-code": [
      done({ "src/old.js": `debugger;\n${codeOf("old")}` }),
      done({ "src/old.js": codeOf("old") }),
      { outcome: "blocked", explanation: "The test is wrong.", edits: { "src/half.js": "// Half done.\n" } },
    ],
    "implement-review": [undefined, finding("src/alpha.js", "export const alpha", "No comment.")],
    "implement-repair": [
      done({ "test/alpha.test.js": replace("alpha works", "renamed") }),
      done({ "src/alpha.js": (text) => `// A word.\n${text}`, "test/more.test.js": testOf("alpha") }),
    ],
  });
  const baseline = await run.advance();
  expect(baseline.session.run).toMatchObject({
    base_branch: "feature",
    base: { commit: git(dir, "rev-parse", "HEAD").trim() },
  });
  expect([baseline.shown, names(baseline)]).toEqual([
    expect.stringContaining("test/old.test.js > old works"),
    ["proceed", "fix", "rerun", "idea", "back", "stop"],
  ]);
  expect((await run.decide("stop")).question).toMatch(/stopped/);
  await run.decide("resume");
  await run.decide("fix");
  expect(run.refusals.splice(0)).toEqual([expect.stringMatching(/`npm run lint` passed before/)]);

  const stuck = await run.decide("allow");
  expect(stuck.shown).toContain("The test is wrong.");
  expect(existsSync(join(stuck.session.deskOf(run.orders.at(-1).id).projectDir, "src/half.js"))).toBe(true);
  const hand = join(tempFolder(), "task");
  git(dir, "worktree", "add", "-q", hand, stuck.shown.match(/add \S+ (\S+)`/)[1]);
  expect(existsSync(join(hand, "NEWER.md"))).toBe(true);
  commit(hand, "Wrong", { "src/alpha.js": "export const alpha = () => 0;\n" });
  expect((await run.decide("by-hand")).shown).toMatch(/alpha works.*fails/);
  commit(hand, "Right", { "src/alpha.js": codeOf("alpha") });
  const batch = await run.decide("by-hand");
  expect(run.refusals).toEqual([expect.stringContaining("frozen")]);
  expect(batch.shown).toMatch(
    /1 failing test made to pass.*2 tests, red 3 times.*npm run lint: passed.*finished by hand/s,
  );
  expect(run.read("reviews/tasks/task-01-review.md")).toMatch(/"problem": "No comment.".*After fix 1/s);
  expect(git(hand, "log", "-1", "--format=%s")).toBe("Right\n");
  await run.decide("review");
  expect(run.lastPrompt("implement-review")).toContain("**implement-gate.**");

  await run.command({ abandon: true });
  expect(git(dir, "show", `qrspi/${run.slug}/main:src/alpha.js`)).toContain("// A word.");
});

test("eight tasks start at once in an empty project, and a conflict stops the merge", async () => {
  const dir = makeProject({}, { inGit: false });
  git(dir, "init", "-qb", "main");
  const tasks = [...Array.from({ length: 7 }, (_, at) => choreOf(at + 1, `${at + 1}`)), taskOf(8, "alpha")];
  const seen = new Set();
  const run = await startPlanned(dir, tasks, {
    "implement-code": ({ title }) => {
      const number = title.match(/task-0(\d)/)[1];
      const strays = number <= 2 && !seen.has(number) && seen.add(number);
      if (number === "8") return done({ "src/alpha.js": codeOf("alpha") });
      return done({ [`${number}.md`]: "Words.\n", ...(strays && { "README.md": `From ${number}.\n` }) });
    },
  });
  const { orders } = (await run.command()).status;
  expect(new Set(orders.map(({ workspace }) => existsSync(workspace) && workspace)).size).toBe(8);
  expect(readFileSync(orders.find(({ kind }) => kind === "implement-tests").promptFile, "utf8")).toContain(
    "node:test",
  );
  await run.advance();
  await run.decide("allow");
  const conflict = await run.decide("allow");
  expect([conflict.question, conflict.shown]).toEqual([
    expect.stringMatching(/task-02 conflicts/),
    expect.stringContaining("README.md"),
  ]);
  expect((await run.decide("rebuild")).question).toMatch(/tasks are built/);
  expect(git(dir, "ls-tree", "--name-only", `qrspi/${run.slug}/main`).split("\n")).toHaveLength(12);
  expect(git(dir, "for-each-ref", "--format=%(refname)").trim().split("\n")).toEqual([
    `refs/heads/qrspi/${run.slug}/main`,
    ...tasks.map((_, at) => `refs/heads/qrspi/${run.slug}/task-0${at + 1}`),
  ]);
});

/** A stand-in for gh, which logs its calls. CI fails once, and the first pull request is refused. */
function fakeGh(remote) {
  const folder = tempFolder("gh");
  const ciRun = (conclusion) =>
    JSON.stringify([
      { databaseId: 7, headSha: "TIP", workflowName: "Spelling", status: "completed", conclusion, url: "u" },
      {
        databaseId: 6,
        headSha: "older",
        workflowName: "Old",
        status: "completed",
        conclusion: "failure",
        url: "u",
      },
    ]);
  write(folder, {
    gh: `#!/bin/sh
cd "${folder}"; echo "$*" >> calls
[ "$GH_REPO" = "${remote}" ] || [ "$1" = --version ] || exit 1
once() { [ ! -e "$1" ] && touch "$1"; }
case "$1 $2" in
  "run list") if once ran; then echo '${ciRun("failure")}'; else echo '${ciRun("success")}'; fi | sed "s/TIP/$(git -C "$GH_REPO" rev-parse "$4")/" ;;
  "run view") echo "1.md: Wrods is misspelt" ;;
  "pr list") echo '[{"url": "https://forge.invalid/pull/9", "isCrossRepository": true}]' ;;
  "pr create") if once asked; then echo "Not logged in." >&2; exit 4; fi; cat > body; echo "https://forge.invalid/pull/1" ;;
  *) echo "gh version 2" ;;
esac
`,
  });
  chmodSync(join(folder, "gh"), 0o755);
  const { PATH } = process.env;
  process.env.PATH = `${folder}:${PATH}`;
  onTestFinished(() => {
    process.env.PATH = PATH;
  });
  return (name) => readFileSync(join(folder, name), "utf8");
}

test("nothing is pushed without the user's word, CI failures become tasks, and a moved base is taken in", async () => {
  const dir = makeWords({ ".github/workflows/ci.yml": "on: push\n" });
  const remote = tempFolder("remote");
  git(remote, "init", "-q", "--bare");
  git(dir, "remote", "add", "origin", remote);
  git(dir, "remote", "add", "upstream", tempFolder("upstream"));
  const gh = fakeGh(remote);
  const run = await startPlanned(
    dir,
    [choreOf(1, "1")],
    {
      "implement-code": done({ "1.md": "Wrods.\n" }),
      "integrate-tests": { outcome: "blocked", explanation: "No test can show it." },
      "integrate-code": done({ "1.md": "Words.\n" }),
      "test-acceptance": withoutTests,
    },
    { route: "full" },
  );
  const main = `qrspi/${run.slug}/main`;
  await run.until(/what CI says/);
  expect(git(remote, "for-each-ref")).toBe("");
  expect((await run.decide("push")).shown).toMatch(/Spelling: failed.*Wrods is misspelt/s);
  await run.decide("fix");
  expect(run.read("fixes/ci-round-01/task-01.md")).toContain("Wrods is misspelt");
  await run.decide("untested");
  await run.until(/cover the criteria/);
  expect(git(remote, "show", `${main}:1.md`)).toBe("Words.\n");

  await run.decide("accept");
  commit(dir, "Meanwhile", { "test/new.test.js": testOf("old", undefined, "new") });
  expect((await run.decide("pull-request")).shown).toContain("Meanwhile");
  expect((await run.decide("update")).shown).toContain("2 tests passed");
  await run.decide("accept");
  expect((await run.decide("pull-request")).shown).toContain("Not logged in.");

  // Commits that the run has not checked are neither delivered nor lost.
  const ours = git(dir, "rev-parse", main).trim();
  git(dir, "branch", "-f", main, git(dir, "commit-tree", "-p", ours, "-m", "Mine", `${ours}^{tree}`).trim());
  await expect(run.decide("pull-request")).rejects.toThrow(`git branch -f ${main} ${ours}`);
  git(dir, "branch", "-f", main, ours);
  expect((await run.advance()).ending.lines[1]).toContain("https://forge.invalid/pull/1");
  expect(gh("calls")).toContain(`pr create --head ${main} --base main --title More words --body-file -`);
  expect(gh("body")).toContain("A1: All words work. | no test | It is prose.");
  expect(git(remote, "rev-parse", main)).toBe(git(dir, "rev-parse", main));
  expect(git(dir, "log", "--format=%s", `${main}..main`)).toBe("");
});

test("a proven bug becomes a task, with the audit's test", async () => {
  const dir = makeShop();
  await finishAudit(dir, { bugs: [BUGS.shipping] });
  await expect(Run.start(dir, { route: "quick" }, {}, { from: ["BUG-009"] })).rejects.toThrow(
    /The audit has: BUG-001/,
  );
  const task = taskOf(1, "cart", { header: "bugs: [BUG-001]" });
  const run = await Run.start(
    dir,
    { route: "quick" },
    {
      "plan-draft": files(planOf(task)),
    },
    { from: ["bug-1"] },
  );
  const building = await run.until(undefined, { before: "implement-code" });
  expect(run.lastPrompt("goals-draft")).toContain("An order of 50 pays shipping");
  expect(run.lastPrompt("research")).not.toContain("shipping");
  expect(run.count("implement-tests")).toBe(0);
  expect(building.pass.open[0].spec.prompt()).toMatch(/The frozen tests.*50 ships free/s);
});

test("a plan edited by hand keeps to the limit on tasks", async () => {
  const run = await startPlanned(makeWords(), [choreOf(1, "1")]);
  await run.advance({ before: "implement" });
  const more = Array.from({ length: 60 }, (_, at) => at + 2);
  run.edit(
    Object.fromEntries(more.map((n) => [`tasks/task-${String(n).padStart(2, "0")}.md`, choreOf(n, `${n}`)])),
  );
  const gate = await run.advance({ before: "implement" });
  expect(gate.shown).toContain("A phase can have 60 tasks at most.");
  expect(gate.choices.map(({ name }) => name)).not.toContain("approve");
});

test("--by-hand can't drop a repair, and a suite that can't run on the merged code stops at a gate", async () => {
  const run = await startPlanned(
    makeWords(),
    [choreOf(1, "1")],
    { "implement-review": [finding("1.md", "Words.")], "implement-repair": done({ "1.md": "More.\n" }) },
    { route: "full" },
  );
  const [repair] = (await run.until(undefined, { before: "implement-repair" })).pass.open;
  await expect(run.command({ byHand: "1" })).rejects.toThrow("No order is building task-01 now");
  expect((await run.advance({ before: "implement-repair" })).pass.open.map(({ id }) => id)).toEqual([
    repair.id,
  ]);

  await run.until(/tasks are built/);
  write(run.dir, { "proofbook.json": '{ "testCommand": { "run": "no-such-program", "format": "tap" } }' });
  await run.command();
  const merged = await run.decide("continue");
  expect([merged.question, merged.shown]).toEqual([
    expect.stringMatching(/once the tasks are merged/),
    expect.stringContaining("Not run"),
  ]);
});
