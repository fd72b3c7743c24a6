// A project and its cache in one folder, whose whole state can be saved, put back and compared.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { bin, environment, proofbook } from "../../support/cli.ts";
import { git, tempFolder } from "../../support/project.ts";

/** Times, durations, and the ids and hashes that are made from them. */
const masked = (text) =>
  text
    .replace(/\d{8}T\d{6}Z?(-[\da-f]{4}\b)?/g, "<run>")
    .replace(/\d{4}-\d\d-\d\d[T ][\d:.-]+Z?/g, "<time>")
    .replace(/\b[\da-f]{7,}\b/g, "<hash>")
    .replace(/(duration\w*"?:) ?[\d.]+|[\d.]+ ?m?s\b/gi, "$1<duration>");

function textOf(path) {
  const text = masked(readFileSync(path, "utf8"));
  // These list what happened, and the gate may rightly have run twice.
  return /\/(run_state\.jsonl|INDEX\.md)$/.test(path) ? [...new Set(text.split("\n"))].join("\n") : text;
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name).slice(folder.length + 1));

export class Disk {
  root = tempFolder("disk");
  dir = join(this.root, "project");
  cache = join(this.root, "cache");
  env = { PROOFBOOK_CACHE_DIR: this.cache };

  constructor(project) {
    renameSync(project, this.dir);
    mkdirSync(this.cache);
  }

  run(args, { env = {}, nodeOptions = [] } = {}) {
    return proofbook(this.dir, [...args, "--json"], { env: { ...this.env, ...env }, nodeOptions });
  }

  /** Runs a command while `folder` is a real file system with only so many pages of 4 KB free. */
  async runWithRoom(folder, pages, args) {
    const real = tempFolder("real");
    const script = `cp -a "$0/." "$1" && cd "$3" || exit 99
      cat /dev/zero >"$1/.filler" 2>/dev/null; truncate -s "-$2" "$1/.filler"
      (shift 3; "$@"); code=$?
      rm "$1/.filler" && find "$0" -mindepth 1 -delete && cp -a "$1/." "$0" && exit $code`;
    const mounts = ["--dev-bind", "/", "/", "--bind", folder, real, "--size", "8388608", "--tmpfs", folder];
    const command = [real, folder, String(pages * 4096), this.dir, process.execPath, bin, ...args, "--json"];
    return promisify(execFile)("bwrap", [...mounts, "sh", "-c", script, ...command], {
      env: environment(this.env),
    }).catch((failure) => failure);
  }

  storeFiles() {
    return filesIn(this.dir)
      .filter((path) => /\/\.(store|qrspi)\/.*\.json$/.test(path))
      .sort();
  }

  save() {
    const saved = tempFolder("saved");
    execFileSync("cp", ["-a", `${this.root}/.`, saved]);
    return saved;
  }

  restore(saved) {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    execFileSync("cp", ["-a", saved, this.root]);
  }

  /** Stands in for the seconds after which a dead process's locks are taken over. */
  outwaitLocks() {
    const past = new Date(Date.now() - 11_000);
    for (const path of readdirSync(this.cache, { recursive: true }))
      if (
        path.endsWith(".lock") &&
        statSync(join(this.cache, path), { throwIfNoEntry: false })?.isDirectory()
      )
        utimesSync(join(this.cache, path), past, past);
  }

  /** Every stored answer and decision, which nothing may ever replace or add to a second time. */
  answers() {
    const paths = this.storeFiles().filter((path) => /\/(answers|decisions)\/[^/]+\.json$/.test(path));
    return Object.fromEntries(paths.map((path) => [path, statSync(join(this.dir, path)).ino]));
  }

  /** All that a user can see: files, branches, and the workspaces of the orders on offer. */
  view({ orders = [] } = {}) {
    const textsIn = (folder, hidden) =>
      Object.fromEntries(
        filesIn(folder)
          .filter((path) => !hidden.test(path))
          .map((path) => [masked(path), textOf(join(folder, path))]),
      );
    return {
      // What was cut off leaves a log or a draft, which git must not see. The report packs its times into a blob.
      files: textsIn(this.dir, /^\.git\/|\/\.(store|qrspi)\/|\/logs\/|report\.html$|\.draft\.\d+$/),
      untracked: masked(git(this.dir, "status", "--porcelain", "--untracked-files=all")),
      answers: Object.keys(this.answers()).map(masked).sort(),
      history: masked(git(this.dir, "log", "--all", "--format=%D %s", "--name-status", "--topo-order"))
        .split("\n")
        .sort(),
      desks: orders.map(({ workspace, promptFile }) => ({
        prompt: masked(readFileSync(promptFile, "utf8")),
        files: textsIn(workspace, /^\.git\/(?!HEAD)/),
      })),
    };
  }
}
