import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { isInside, statsOf } from "../workspace/files.ts";
import { tryReserve } from "../workspace/pool.ts";
import { cacheHome, lastUseOf, type Project } from "../workspace/project.ts";
import { Snapshots } from "../workspace/snapshots.ts";
import { Workspace } from "../workspace/workspace.ts";
import { isRunning } from "./stop.ts";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MONTH_MS = 30 * DAY_MS;
/** Scratch space that only a killed command leaves in a project's cache. */
const STRAY = /^(gate-|committed-|index-|snapshots\.git-)/;
const BIN = ".proofbook-removing-";

export interface CleanRequest {
  /** Also removes what may be the only copy of some work. */
  force?: boolean;
  dryRun?: boolean;
}

export interface Cleaned {
  removed: string[];
  kept: { path: string; reason: string }[];
}

/** Frees the cache of all that can be made again, in every project that is not in use. */
export const clean = (request: CleanRequest): Promise<Cleaned> => new Cleaner(request).everywhere(HOUR_MS);

/**
 * What a new run does by the way: it clears away the folders of the runs that it replaces, and whatever has
 * lain in the cache for a month. Returns a notice of the work that it found in those runs, and kept.
 */
export async function tidyUp(project: Project, replaced: string[] = []): Promise<string | undefined> {
  const cleaner = new Cleaner({});
  for (const home of replaced) await cleaner.clearRun(project, home);
  const kept = cleaner.cleaned.kept.map(({ path, reason }) => `Kept ${path}: ${reason}`);
  await cleaner.everywhere(MONTH_MS);
  return kept.length
    ? `${kept.join("\n")}\n\`proofbook clean\` lists what earlier runs have left.`
    : undefined;
}

const childrenOf = (folder: string): string[] =>
  statsOf(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];

const ageOf = (path: string): number => Date.now() - (statsOf(path)?.mtimeMs ?? 0);

class Cleaner {
  readonly cleaned: Cleaned = { removed: [], kept: [] };

  constructor(private readonly request: CleanRequest) {}

  async everywhere(idleMs: number): Promise<Cleaned> {
    const home = cacheHome();
    for (const cacheDir of childrenOf(home)) {
      if (basename(cacheDir).startsWith(BIN) && !this.request.dryRun)
        await rm(cacheDir, { recursive: true, force: true }).catch(({ message }) =>
          this.keep(cacheDir, message),
        );
      const use = lastUseOf(cacheDir);
      // A project that lies in the cache itself is a benchmark's or a fleet job's, which look after their own.
      if (!use || isInside(home, use.project.dir)) continue;
      // A folder that can't be cleared, or that another command is clearing, must not stop a run.
      await this.clearProject(use.project, Date.now() - use.atMs, idleMs).catch(({ message }) =>
        this.keep(cacheDir, message),
      );
    }
    return this.cleaned;
  }

  /** A run that nothing will go on with. */
  async clearRun(project: Project, home: string): Promise<void> {
    const clear = async (): Promise<void> => {
      if (await this.clearDesks(project, [home], 0)) this.remove(home);
    };
    await clear().catch(({ message }) => this.keep(home, message));
  }

  private async clearProject(project: Project, unusedMs: number, idleMs: number): Promise<void> {
    const { cacheDir, dir } = project;
    const isAsked = idleMs < MONTH_MS;
    // Unasked, a missing project proves nothing: its drive may not be mounted.
    const isGone = !existsSync(dir) && (isAsked || unusedMs >= MONTH_MS);
    const isIdle = (isGone || unusedMs >= idleMs) && !(await isRunning(project));
    const inCache = (name: string): string[] => childrenOf(join(cacheDir, name));
    const runs = [...inCache("runs"), ...inCache("develop")];

    for (const path of childrenOf(cacheDir))
      if (STRAY.test(basename(path)) && ageOf(path) >= DAY_MS) this.remove(path);
    const isPoolClear = await this.clearPool(inCache("pool"), isAsked || isIdle ? 0 : MONTH_MS);
    const areDesksClear = await this.clearDesks(project, runs, isIdle ? 0 : MONTH_MS);
    if (!isIdle)
      return areDesksClear
        ? undefined
        : this.keep(cacheDir, `${dir} is in use, or was in the last hour, and has open orders.`);

    for (const home of runs) for (const name of ["snapshot", "spares"]) this.remove(join(home, name));
    // A workspace that stays needs the snapshots, to show what was changed in it.
    if (!isPoolClear || !areDesksClear) return;
    if (isGone) this.remove(cacheDir);
    // A run's settings stay, since it may yet be resumed.
    else if (unusedMs >= MONTH_MS) this.remove(join(cacheDir, "snapshots.git"));
  }

  private async clearPool(entries: string[], leastAgeMs: number): Promise<boolean> {
    let isClear = true;
    for (const home of entries.filter((path) => !path.endsWith(".lock"))) {
      const release = ageOf(home) >= leastAgeMs && (await tryReserve(home));
      if (!release) isClear = false;
      else
        try {
          this.remove(home);
        } finally {
          await release();
        }
    }
    return isClear;
  }

  /** False if any desk stays. */
  private async clearDesks(project: Project, runs: string[], leastAgeMs: number): Promise<boolean> {
    let isClear = true;
    for (const desk of runs.flatMap((home) => childrenOf(join(home, "orders")))) {
      const home = join(desk, "workspace");
      // An order loses its workspace when its answer is accepted.
      if (!existsSync(home)) continue;
      const work = ageOf(desk) >= leastAgeMs ? await this.workAt(project, desk) : "";
      if (work) this.keep(desk, `${work} \`proofbook clean --force\` removes it.`);
      if (work === undefined) this.remove(desk);
      else isClear = false;
    }
    return isClear;
  }

  private async workAt(project: Project, desk: string): Promise<string | undefined> {
    if (this.request.force) return undefined;
    if (existsSync(join(desk, "answer.json"))) return "It holds an answer that was never accepted.";
    const workspace = new Workspace(await Snapshots.open(project, []), join(desk, "workspace"));
    return (await workspace.holdsWork()) ? "It holds changes that may exist nowhere else." : undefined;
  }

  private remove(path: string): void {
    if (!existsSync(path)) return;
    this.cleaned.removed.push(path);
    if (this.request.dryRun) return;
    // Moved first, so that a kill leaves no half of it where a command would use it.
    const bin = join(cacheHome(), `${BIN}${randomUUID()}`);
    renameSync(path, bin);
    rmSync(bin, { recursive: true, force: true });
  }

  private keep(path: string, reason: string): void {
    this.cleaned.kept.push({ path, reason });
  }
}
