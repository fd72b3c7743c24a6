// One newcomer's day, in order: install as the README says, then use only what was installed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, realpathSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { devDependencies, peerDependencies } from "../../package.json";
import { sha256 } from "../../src/records/hash.ts";
import { cloneOfProofbook, filesIn, plainFolder, read } from "../install/support.ts";
import { environment } from "../support/cli.ts";
import { honestFix, honestTest, makeLibrary } from "../support/library.ts";
import { describeIf, works } from "../support/needs.ts";
import { commit, git, makePatches, tempFolder } from "../support/project.ts";
import { blocksIn } from "./manual.ts";
import { folderOfPrograms, shell } from "./shell.ts";

const prefix = tempFolder("prefix");
const installed = join(prefix, "lib/node_modules/proofbook");
const [[demo], [install, , ...onYourProject], [develop], [proveRange]] = blocksIn("README.md");

const withNpm = {
  ...process.env,
  npm_config_local_prefix: undefined,
  npm_config_prefix: prefix,
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};
// It has no agent to start, and no sandbox, which the demo must do without.
const bare = environment({
  PATH: [join(prefix, "bin"), folderOfPrograms("node", "npm", "git", "sh")].join(delimiter),
  TMPDIR: tempFolder(),
  PROOFBOOK_SANDBOX: undefined,
});

function expectProof(programs: string[]) {
  const dir = makeLibrary();
  // Later versions of Node take this name for a pattern.
  const added = { "test/[id].test.js": honestTest["test/new.test.js"] };
  const [test, fix] = makePatches(dir, added, honestFix);
  const env = environment({ PATH: [...programs, process.env.PATH].join(delimiter) });
  const receipt = JSON.parse(shell(`proofbook prove --test '${test}' --fix '${fix}' --json`, dir, env));
  expect(receipt).toMatchObject({ verdict: "proven", tests: [{ name: "last item" }] });
  return receipt;
}

describeIf(works("npm", "view", "--prefer-offline", "zod", "name"), "the npm registry", "the package", () => {
  let clone: string;
  let example: string;

  beforeAll(() => {
    clone = cloneOfProofbook();
    git(clone, "init", "-q");
    commit(clone, "Start");
    // The install from a git URL fetches the dependencies afresh, so this one may borrow the checkout's.
    const copy = (flags) => `cp ${flags} node_modules '${clone}'`;
    shell(
      `${copy("-al")} 2>/dev/null || { rm -rf '${clone}/node_modules'; ${copy("-a")}; }`,
      ".",
      process.env,
    );
    utimesSync(join(clone, "package-lock.json"), 0, 0);
    shell(install, clone, withNpm);
  });

  test("is small, stands alone, builds nothing, and carries the licences of what it bundles", () => {
    const files = filesIn(installed);
    const bytes = files.reduce((sum, path) => sum + statSync(join(installed, path)).size, 0);
    expect(bytes).toBeLessThan(55e6);
    expect(readdirSync(dirname(installed))).toEqual(["proofbook"]);
    expect(files.filter((path) => /\.(node|gyp)$/.test(path))).toEqual([]);
    for (const manifest of files.filter((path) => path.endsWith("package.json")))
      expect(read(installed, manifest)).not.toMatch(/"(pre|post)?install":/);
    expect(files).toEqual(expect.arrayContaining(["LICENSE", "node_modules/web-tree-sitter/LICENSE"]));
    const notices = read(installed, "dist/THIRD-PARTY-LICENSES.txt");
    for (const name of ["zod", "@ai-sdk/openai", "@mermaid-js/tiny"])
      expect(notices).toContain(`== ${name} ${devDependencies[name]}`);
    expect(notices).toContain("Permission is hereby granted");
  });

  test("audits the example from the recording, with nothing but Node and git", () => {
    const printed = shell(demo, clone, { ...bare, PROOFBOOK_PROGRAM: installed });
    expect(printed).toMatch(/recorded/);
    expect(printed.match(/BUG-\d{3} +proven/g).length).toBeGreaterThanOrEqual(6);
    const report = printed.match(/^Report: (.*)$/m)[1];
    example = join(report, "../..");
    expect(readFileSync(report, "utf8")).toMatch(/^<!doctype html>/);
    expect(read(example, "quality/BUGS.md")).toContain("### BUG-001: ");
  });

  test("takes the example through the rest of the README's commands", async () => {
    const env = { ...bare, PROOFBOOK_SANDBOX: "off", PROOFBOOK_CACHE_DIR: join(example, "../cache") };
    const [doctor, dryRun, audit, ui, fix, ...untried] = onYourProject;
    expect(untried).toEqual([]);
    git(example, "init", "-qb", "main");
    commit(example, "Start");
    expect(shell(doctor, example, env)).toMatch(/tests? passed, 0 failed/);
    expect(shell(dryRun, example, env)).toMatch(/orders?/);
    expect(shell(audit, example, env)).toMatch(/BUG-001 +proven/);

    const server = spawn("sh", ["-c", `exec ${ui}`], { cwd: example, env });
    onTestFinished(() => server.kill());
    const [line] = await once(createInterface(server.stdout), "line");
    expect(await (await fetch(line.match(/http\S+/)[0])).text()).toMatch(/^<!doctype html>.*<script/s);
    const diagrams = await fetch(new URL("mermaid.js", line.match(/http\S+/)[0]));
    expect((await diagrams.text()).length).toBeGreaterThan(1e6);

    expect(shell(fix, example, env)).toContain("proofbook/fixes");
    git(example, "switch", "-q", "proofbook/fixes");
    expect(shell(proveRange, example, env)).toMatch(/^proven/);
    expect(shell(develop, example, env, { exitCode: 3 })).toMatch(/order/);
  });

  test("`fleet` says what to install beside it, and then works", () => {
    const wanted = Object.entries(peerDependencies).map((entry) => entry.join("@"));
    const submit = "proofbook fleet submit absent.txt 2>&1";
    expect(shell(submit, plainFolder(), bare, { exitCode: 3 })).toContain(`npm install ${wanted.join(" ")}`);
    expect(blocksIn("docs/fleet.md")[0][0]).toContain(`npm install -g ${wanted.join(" ")}`);
    for (const name of Object.keys(peerDependencies))
      symlinkSync(realpathSync(join("node_modules", name)), join(installed, "..", name));
    expect(shell(submit, plainFolder(), bare, { exitCode: 2 })).toContain("absent.txt");
  });

  test("from a git URL it is the same, file for file, and proves a bug", () => {
    const project = plainFolder({ "package.json": "{}" });
    shell(`npm install --save-dev 'git+${pathToFileURL(clone)}'`, project, withNpm);
    const contents = (dir) => filesIn(dir).map((path) => `${path} ${sha256(readFileSync(join(dir, path)))}`);
    expect(contents(join(project, "node_modules/proofbook"))).toEqual(contents(installed));
    expectProof([join(project, "node_modules/.bin")]);
  });

  const otherNodes = process.env.OTHER_NODES?.split(delimiter) ?? [];
  describeIf(otherNodes.length > 0, "OTHER_NODES, a list of paths to node", "on another Node", () => {
    test.each(otherNodes)("%s runs it, and the tests of its proof", (node) => {
      const { versions } = expectProof([dirname(node), join(prefix, "bin")]);
      expect(versions.join()).toContain(shell(`'${node}' --version`, ".", bare).trim());
    });
  });
});
