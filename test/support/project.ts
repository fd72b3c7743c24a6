import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "proofbook-test-")));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// Neither the developer's settings nor their cache may take part.
for (const name of Object.keys(process.env)) if (name.startsWith("PROOFBOOK_")) delete process.env[name];
process.env.PROOFBOOK_CACHE_DIR = join(scratch, "cache");
// It would change what is printed about security bugs.
delete process.env.CI;
// A test that names no agent must never start one that the developer has installed.
process.env.PROOFBOOK_AGENT = "manual";
delete process.env.PROOFBOOK_EFFORT;
process.env.XDG_CONFIG_HOME = join(scratch, "config");

export const tempFolder = (name = "folder") => mkdtempSync(join(scratch, `${name}-`));

/** File contents by path. A function edits the file's text, and null deletes the file. */
export type Edits = Record<string, string | Buffer | null | ((text: string) => string)>;

export function write(dir: string, edits: Edits) {
  for (const [path, edit] of Object.entries(edits)) {
    const file = join(dir, path);
    mkdirSync(dirname(file), { recursive: true });
    if (edit === null) rmSync(file);
    else writeFileSync(file, typeof edit === "function" ? edit(readFileSync(file, "utf8")) : edit);
  }
}

/** An edit that fails loudly when its target is gone. */
export const replace = (from: string, to: string) => (text: string) => {
  if (!text.includes(from)) throw new Error(`The file has no "${from}"`);
  return text.replace(from, () => to);
};

export function git(dir: string, ...args: string[]) {
  const identity = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@localhost",
    "-c",
    "protocol.file.allow=always",
  ];
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
  return execFileSync("git", [...identity, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" });
}

export function commit(dir: string, message: string, edits: Edits = {}) {
  write(dir, edits);
  git(dir, "add", "-A");
  git(dir, "commit", "-qm", message, "--allow-empty");
}

/** A project on disk: a copy of `from`, with `files` written over it. */
export function makeProject(files: Edits, { from = "", inGit = true, name = "project" } = {}) {
  const dir = tempFolder(name);
  if (from) cpSync(from, dir, { recursive: true });
  write(dir, files);
  if (inGit) {
    git(dir, "init", "-qb", "main");
    commit(dir, "Start");
  }
  return dir;
}

/** Patch files for a series of edits, each made on top of the one before. The project is left as it is. */
export function makePatches(dir: string, ...series: Edits[]) {
  const copy = tempFolder("patches");
  const skipped = /\/(\.git|node_modules|\.venv|target)$/;
  cpSync(dir, join(copy, "tree"), {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !skipped.test(path),
  });
  const tree = join(copy, "tree");
  git(tree, "init", "-q");
  writeFileSync(join(tree, ".git/info/attributes"), "* -text\n");
  git(tree, "add", "-Af");
  return series.map((edits, at) => {
    const before = git(tree, "write-tree").trim();
    write(tree, edits);
    git(tree, "add", "-Af");
    const file = join(copy, `${at}.patch`);
    git(tree, "diff", "--cached", "--binary", `--output=${file}`, before);
    return file;
  });
}
