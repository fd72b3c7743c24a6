import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { cannotRun } from "../records/failure.ts";
import { fingerprint } from "../records/hash.ts";
import { clip, oneLine } from "../records/text.ts";
import { readJson, toJson } from "../workspace/files.ts";
import { Git, OWN_IDENTITY } from "../workspace/git/git.ts";
import { withLock } from "../workspace/locks.ts";
import { runProcess } from "../workspace/process.ts";
import { cacheHome } from "../workspace/project.ts";
import type { Case } from "./case.ts";

/** Where a case's two releases lie. No audit runs in either. */
interface Releases {
  old: string;
  later: string;
}

const DEADLINE_MS = 20 * 60_000;
/** What says how a package's tests run. */
const TEST_SETTINGS = ["devDependencies", "scripts", "jest", "tap", "mocha"];
const Manifest = z.looseObject({ version: z.string().optional() });
const NPM_INSTALL = ["npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];

export const benchHome = (): string => join(cacheHome(), "bench");

/** Fetches both releases and their dependencies, once. None of their code runs here, so no sandbox is needed. */
export async function fetchReleases(bench: Case): Promise<Releases> {
  const { ecosystem, buggy, fixed, shipsTests, requirements } = bench;
  const key = fingerprint([ecosystem, bench.package, buggy, fixed, shipsTests, requirements]);
  const home = join(benchHome(), "releases", key.slice(0, 16));
  const releases = { old: join(home, "old"), later: join(home, "later") };
  await once(home, async () => {
    await (ecosystem === "npm" ? unpack : checkOut)(bench, home, releases);
    if (existsSync(join(releases.old, "package.json"))) alignManifests(bench, releases);
    for (const folder of [releases.old, releases.later]) await settle(bench, folder, home);
    if (ecosystem === "npm") hideLaterCopies(bench, releases.old);
    for (const spent of ["npm-cache", "clone"]) rmSync(join(home, spent), { recursive: true, force: true });
  });
  return releases;
}

/** A copy of the old release to audit, with no history. An earlier copy is kept, so that its audit resumes. */
export async function copyToAudit(
  bench: Case,
  { old }: Releases,
  folder: string,
  furnish: () => Promise<void>,
): Promise<void> {
  for (let above = dirname(folder); above !== dirname(above); above = dirname(above)) {
    const installed = join(above, "node_modules", bench.package);
    if (bench.ecosystem === "npm" && existsSync(installed))
      throw cannotRun(`An audit could read ${installed}. Set PROOFBOOK_CACHE_DIR to a folder elsewhere.`);
  }
  await once(folder, async () => {
    cpSync(old, folder, { recursive: true, verbatimSymlinks: true });
    await furnish();
  });
}

/** Fills a folder unless that was done to the end before. */
function once(folder: string, fill: () => Promise<void>): Promise<void> {
  const stamp = `${folder}.ready`;
  const work = async (): Promise<void> => {
    if (existsSync(stamp) && existsSync(folder)) return;
    for (const path of [stamp, folder]) rmSync(path, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await fill();
    writeFileSync(stamp, "");
  };
  return withLock(folder, work, { staleMs: 120_000 });
}

async function run(cwd: string, argv: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const result = await runProcess({ argv, cwd, env: { ...process.env, ...env }, deadlineMs: DEADLINE_MS });
  if (result.exitCode === 0) return result.stdout.toString().trim();
  throw cannotRun(
    `\`${argv.slice(0, 3).join(" ")}\` failed: ${clip(oneLine(result.stderr), 400)} Check the case and the network, then try again.`,
  );
}

/** Tests may read the user's npm cache, so the later release must never enter it. */
const ownNpmCache = (home: string): NodeJS.ProcessEnv => ({ npm_config_cache: join(home, "npm-cache") });

async function unpack(bench: Case, home: string, { old, later }: Releases): Promise<void> {
  for (const [version, folder] of [
    [bench.buggy, old],
    [bench.fixed, later],
  ] as const) {
    const pack = ["npm", "pack", `${bench.package}@${version}`, "--ignore-scripts", "--loglevel=error"];
    const tarball = await run(home, pack, ownNpmCache(home));
    mkdirSync(folder);
    await run(home, ["tar", "-xzf", tarball, "-C", folder, "--strip-components=1", "--no-same-owner"]);
  }
}

export async function cloneInto(folder: string, repository: string): Promise<Git> {
  await Git.inFolder(dirname(folder)).bytes(["clone", "--quiet", "--bare", "--", repository, folder]);
  return Git.isolated(folder);
}

async function checkOut(bench: Case, home: string, { old, later }: Releases): Promise<void> {
  const clone = await cloneInto(join(home, "clone"), bench.package);
  for (const [commit, folder] of [
    [bench.buggy, old],
    [bench.fixed, later],
  ] as const) {
    mkdirSync(folder);
    await clone.withIndex(`${folder}.index`, folder).bytes(["read-tree", "--reset", "-u", commit]);
  }
}

const manifestIn = (folder: string): z.infer<typeof Manifest> =>
  readJson(join(folder, "package.json"), Manifest, "Choose another release.");

/** Tests are written for the old release's runner, so the later release gets that one. */
function alignManifests({ shipsTests }: Case, { old, later }: Releases): void {
  const first = manifestIn(old);
  const settings = Object.fromEntries(TEST_SETTINGS.map((key) => [key, shipsTests ? first[key] : undefined]));
  for (const folder of shipsTests ? [later] : [old, later])
    writeFileSync(join(folder, "package.json"), toJson({ ...manifestIn(folder), ...settings }));
}

/** Makes a release a repository of one commit, with its dependencies installed. */
async function settle({ requirements }: Case, folder: string, home: string): Promise<void> {
  const git = Git.isolated(join(folder, ".git")).withIndex(join(folder, ".git", "index"), folder);
  await Git.inFolder(folder).bytes(["init", "--quiet", "--template="]);
  await git.bytes(["add", "--all", "--force"]);
  await git.bytes(["commit", "--quiet", "-m", "Release"], { env: OWN_IDENTITY });

  const has = (file: string): boolean => existsSync(join(folder, file));
  if (has("package.json")) await run(folder, [...NPM_INSTALL, "--no-save"], ownNpmCache(home));
  if (has("go.mod")) await run(folder, ["go", "mod", "download"]);
  if (requirements.length) {
    await run(home, ["python3", "-m", "venv", join(folder, ".venv")]);
    // Building a source distribution would run its code.
    const pip = ["-m", "pip", "install", "--quiet", "--only-binary=:all:", ...requirements];
    await run(home, [join(folder, ".venv/bin/python"), ...pip]);
  }
}

/** A package's own tools often depend on a later release of it, which would give the fixes away. */
function hideLaterCopies(bench: Case, old: string): void {
  const own = readdirSync(old).filter((name) => name !== "node_modules" && name !== ".git");
  for (const copy of packagesIn(join(old, "node_modules"))) {
    if (!copy.endsWith(`/node_modules/${bench.package}`)) continue;
    if ((manifestIn(copy).version ?? "").localeCompare(bench.buggy, "en", { numeric: true }) <= 0) continue;
    for (const name of readdirSync(copy))
      if (name !== "node_modules") rmSync(join(copy, name), { recursive: true });
    for (const name of own) cpSync(join(old, name), join(copy, name), { recursive: true });
  }
}

/** Installed packages at any depth. It follows no link, because a package may depend on its own folder. */
function packagesIn(modules: string): string[] {
  const entries = existsSync(modules) ? readdirSync(modules, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => {
      const path = join(modules, name);
      return name.startsWith("@") ? packagesIn(path) : [path, ...packagesIn(join(path, "node_modules"))];
    });
}
