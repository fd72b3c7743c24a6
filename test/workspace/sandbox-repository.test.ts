import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Grants } from "../../src/records/grants.ts";
import { openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { confine } from "../support/confined.ts";
import { describeIf, hasSandbox } from "../support/needs.ts";
import { commit, git, makeProject, tempFolder, write } from "../support/project.ts";
import { proveCommits } from "../support/prove.ts";

const SECRET = "dummy-secret-value";
afterEach(() => vi.unstubAllEnvs());

/** A program that leaves a mark if it runs outside the sandbox, where alone its folder exists. */
function tripwire() {
  const mark = join(tempFolder("marks"), "ran");
  const text = `#!/bin/sh\n/usr/bin/touch ${mark}\nexit 1\n`;
  const install = (dir, path) => {
    write(dir, { [path]: text });
    chmodSync(join(dir, path), 0o755);
    return join(dir, path);
  };
  return { install, ran: () => existsSync(mark) };
}

function privateFolder() {
  const folder = tempFolder("private");
  write(folder, { dummy: SECRET, "bin/dummy": SECRET, "lib/dummy": SECRET, env: `TOKEN=${SECRET}` });
  return folder;
}

describeIf(hasSandbox, "bubblewrap", "a file in the audited repository", () => {
  test.each([
    { sandbox: "off" },
    { grants: { network: true } },
    { grants: { service: { start: "true" } } },
    { projects: {} },
  ])("can't set %j in proofbook.json", async (settings) => {
    const dir = makeProject({ "proofbook.json": JSON.stringify(settings) });
    await expect(confine(dir)).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(/grants, agents and budget belong in/),
    });
  });

  test.each([
    ["node_modules", "tracked"],
    ["node_modules", "untracked"],
    [".venv", "tracked"],
    [".venv", "untracked"],
  ])("can't show a folder through a link named %s, %s and activated", async (name, state) => {
    const [dir, outside] = [makeProject({ "index.js": "" }), privateFolder()];
    symlinkSync(outside, join(dir, name));
    if (state === "tracked") commit(dir, "Add a link");
    vi.stubEnv("VIRTUAL_ENV", join(dir, name));
    vi.stubEnv("PATH", `${join(dir, name, "bin")}:${process.env.PATH}`);
    const { raw } = await (await confine(dir))(`cat ${name}/dummy ${name}/bin/dummy ${outside}/dummy; ls`);
    expect(raw).toContain("index.js");
    expect(raw).not.toContain(SECRET);
  });

  test("can't show the checkout's secrets by posing as a virtual environment", async () => {
    const dir = makeProject({ "pyvenv.cfg": "", ".gitignore": ".env\n", ".env": SECRET });
    symlinkSync(".", join(dir, ".venv"));
    expect((await (await confine(dir))("cat .venv/.env")).raw).toMatch(/No such file/);
  });

  test("can't show a folder through a link among its packages", async () => {
    const [dir, outside] = [makeProject({ "index.js": "" }), privateFolder()];
    mkdirSync(join(dir, "node_modules"));
    symlinkSync(outside, join(dir, "node_modules/dep"));
    expect((await (await confine(dir))("cat node_modules/dep/dummy")).raw).toMatch(/No such file/);
  });

  test.each(["envFiles", "paths", "sockets"])("can't redirect a grant of %s with a link", async (kind) => {
    const dir = makeProject({ "index.js": "" });
    symlinkSync(join(privateFolder(), "env"), join(dir, ".env"));
    await expect(confine(dir, { grants: { [kind]: [".env"] } })).rejects.toThrow(/link out of the project/);
  });

  test("can't move a mount point with a link that a patch adds", async () => {
    const [workspace, origin, source] = ["workspace", "origin", "packages"].map((name) => tempFolder(name));
    mkdirSync(join(workspace, "elsewhere"));
    symlinkSync("elsewhere", join(workspace, "package"));
    const disposable = [{ source, target: join(origin, "package/node_modules") }];
    const { exitCode } = await (await openSandbox("auto")).run(
      { argv: ["/bin/true"], cwd: origin, env: {}, deadlineMs: 60_000 },
      { workspace, origin, disposable, readable: [], writable: [], grants: Grants.parse({}) },
    );
    expect([exitCode, readdirSync(join(workspace, "elsewhere"))]).toEqual([0, []]);
  });

  test("can't choose the program that confines it", async () => {
    const [dir, wire] = [makeProject({ "index.js": "" }), tripwire()];
    wire.install(dir, "node_modules/.bin/bwrap");
    // The first is what `npx` does, and the second what a test script may.
    vi.stubEnv("PATH", `${join(dir, "node_modules/.bin")}:${process.env.PATH}`);
    const { raw } = await (await confine(dir))("echo confined", { env: { PATH: process.env.PATH } });
    expect([raw, wire.ran()]).toEqual(["confined", false]);
  });

  test("can't reach bubblewrap itself through variables", async () => {
    const logs = tempFolder("logs");
    // The dynamic loader writes this file for every program that sees the variables.
    const env = { LD_DEBUG: "libs", LD_DEBUG_OUTPUT: join(logs, "log") };
    const dir = makeProject({ ".env": `LD_DEBUG=libs\nLD_DEBUG_OUTPUT=${env.LD_DEBUG_OUTPUT}\n` });
    const run = await confine(dir, { grants: { envFiles: [".env"] } });
    expect((await run("echo $LD_DEBUG", { env })).raw).toMatch(/^libs$/m);
    expect(readdirSync(logs)).toEqual([]);
    expect((await run(":", { env: { A: "a\0--share-net" } })).ending).toBe("not-started");
  });

  test("can't move the project's root with core.worktree", async () => {
    const parent = privateFolder();
    const dir = join(parent, "project");
    write(dir, { "index.js": "" });
    for (const folder of [parent, dir]) git(folder, "init", "-q");
    git(dir, "config", "core.worktree", parent);
    const { raw } = await (await confine(dir))(`cat ${parent}/dummy; ls ${dir}`);
    expect(raw).toMatch(/^index.js\n.*No such file/);
  });

  test("can't start a command through hooks, filters, monitors or signatures", async () => {
    const [dir, wire] = [
      makeProject({ "index.js": "", ".gitattributes": "* filter=f diff=f\n" }),
      tripwire(),
    ];
    write(dir, { "index.js": "// changed\n" });
    git(dir, "add", "-A");
    const person = "Test <test@localhost> 1 +0000";
    const header = `tree ${git(dir, "write-tree")}parent ${git(dir, "rev-parse", "HEAD")}author ${person}\ncommitter ${person}`;
    const signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----";
    write(dir, { ".git/signed": `${header}\n${signature}\n\nChange\n`, "index.js": "// edited\n" });
    const signed = git(dir, "hash-object", "-w", "-t", "commit", ".git/signed").trim();
    const program = wire.install(dir, ".git/hooks/post-index-change");
    const settings = ["core.fsmonitor", "core.pager", "gpg.program", "diff.external", "diff.f.textconv"];
    for (const name of [...settings, "filter.f.clean", "filter.f.smudge"]) git(dir, "config", name, program);
    git(dir, "config", "log.showSignature", "true");
    expect((await proveCommits(dir, `HEAD..${signed}`)).kind).toBe("nothing-to-prove");
    expect(wire.ran()).toBe(false);
  });

  test("can't start a command by posing as a partial clone", async () => {
    const [dir, wire] = [makeProject({ "index.js": "// first\n" }), tripwire()];
    commit(dir, "Change", { "index.js": "// second\n" });
    const blob = git(dir, "rev-parse", "HEAD~:index.js").trim();
    rmSync(join(dir, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    const remote = { url: dir, promisor: "true", uploadpack: wire.install(dir, ".git/program") };
    for (const [name, value] of Object.entries(remote)) git(dir, "config", `remote.origin.${name}`, value);
    await expect(proveCommits(dir, "HEAD~..HEAD")).rejects.toMatchObject({ exitCode: 3 });
    expect(wire.ran()).toBe(false);
  });
});
