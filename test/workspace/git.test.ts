import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { branchesUnder, makeCommits } from "../../src/workspace/git/history.ts";
import { contextOf } from "../ordinary/verbs.ts";
import { commit, git, makeProject, tempFolder, write } from "../support/project.ts";
import { tripwire } from "../untrusted/support.ts";

const snapshotsOf = async (dir) => (await contextOf(dir)).snapshots;
afterEach(() => vi.unstubAllEnvs());

test.each([
  [
    "files",
    () => ({
      XDG_CONFIG_HOME: makeProject(
        { "git/ignore": "*.js\n", "git/attributes": "* -diff\n" },
        { inGit: false },
      ),
    }),
  ],
  [
    "variables",
    () => ({
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "core.fileMode",
      GIT_CONFIG_VALUE_0: "false",
      GIT_CONFIG_PARAMETERS: "'color.ui=always'",
    }),
  ],
])("the user's git settings in %s do not reach the snapshots", async (_, variables) => {
  const dir = makeProject({ "a.js": "needle\n" }, { inGit: false });
  chmodSync(join(dir, "a.js"), 0o755);
  for (const [name, value] of Object.entries(variables())) vi.stubEnv(name, value);
  const snapshots = await snapshotsOf(dir);
  const tree = await snapshots.take();
  expect(await snapshots.git.text(["ls-tree", tree])).toMatch(/^100755 .*a\.js$/);
  expect(await snapshots.search(tree, ["needle"])).toEqual(new Map([["needle", new Set(["a.js"])]]));
});

test.each([
  ["with GIT_CONFIG set", "f", "listed"],
  ["whose name is not UTF-8", "é", expect.stringContaining("is not UTF-8")],
])("a filter %s is not run", async (_, name, outcome) => {
  const [dir, wire, settings] = [makeProject({ "t.pem": "a\n" }), tripwire(), tempFolder()];
  write(dir, {
    ".gitattributes": Buffer.from(`*.pem filter=${name}\n`, "latin1"),
    ".git/config": (text) => Buffer.from(`${text}[filter "${name}"]\nclean = ${wire.program}\n`, "latin1"),
  });
  write(settings, { config: "" });
  if (name === "f") vi.stubEnv("GIT_CONFIG", join(settings, "config"));
  const found = await (await snapshotsOf(dir)).listing().then(
    () => "listed",
    ({ message }) => message,
  );
  expect([found, wire.runs(), readFileSync(join(settings, "config"), "utf8")]).toEqual([outcome, "", ""]);
});

test("commits have the configured author", async () => {
  const dir = makeProject({});
  write(dir, { ".git/config": (text) => `${text}[user]\nname = U\nemail = u@x\n[author]\nname = A\n` });
  for (const role of ["AUTHOR", "COMMITTER"]) vi.stubEnv(`GIT_${role}_NAME`, undefined);
  const snapshots = await snapshotsOf(dir);
  const tree = await snapshots.take();
  const base = { tree, commit: null };
  const [made] = await makeCommits(snapshots, null, [{ message: "Start", tree, base, isMerge: false }]);
  expect(git(dir, "log", "--format=%an %cn", made)).toBe("A U\n");
});

test("a branch that is being rebased, in any worktree, counts as checked out", async () => {
  const [dir, linked] = [makeProject({}), join(tempFolder(), "linked")];
  commit(dir, "Second");
  git(dir, "branch", "run/free");
  git(dir, "worktree", "add", "-qb", "run/there", linked);
  git(dir, "switch", "-qc", "run/here");
  for (const folder of [dir, linked])
    expect(() => git(folder, "rebase", "--exec=false", "HEAD~")).toThrow("execution failed");
  const branches = await branchesUnder(await snapshotsOf(dir), "run");
  expect([...branches].map(([name, { isCheckedOut }]) => [name, isCheckedOut])).toEqual([
    ["run/free", false],
    ["run/here", true],
    ["run/there", true],
  ]);
});
