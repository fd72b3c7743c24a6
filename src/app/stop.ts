import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProgressEvent } from "../engine/engine.ts";
import { writeAtomically } from "../workspace/files.ts";
import { isLocked, withLock } from "../workspace/locks.ts";
import { locateProject, type Project } from "../workspace/project.ts";

// A file and not a signal: a stored process id may by now be another program's.
const requestFile = ({ cacheDir }: Project): string => join(cacheDir, "stop");
const POLL_MS = 200;
const PATIENCE_MS = 15_000;

/** Held by the one process that runs a project's tests and agents. */
export const leaseFile = ({ cacheDir }: Project): string => join(cacheDir, "lease");
/** These locks only save work, since the store needs none, so a dead holder's is taken over quickly. */
export const RUN_LOCK = { staleMs: 5000 };

export interface Watcher {
  onProgress?(event: ProgressEvent): void;
  /** Called when `proofbook stop` is run meanwhile. */
  onStop?(): void;
}

/** Does `work` as the one process that runs this project's tests and agents. */
export async function inCharge<T>(project: Project, watcher: Watcher, work: () => Promise<T>): Promise<T> {
  if (await isRunning(project)) {
    const text = "Waiting for another proofbook at work here. `proofbook stop` ends it.";
    watcher.onProgress?.({ type: "notice", text });
  }
  const whileStoppable = (): Promise<T> => {
    rmSync(requestFile(project), { force: true });
    const timer = setInterval(() => existsSync(requestFile(project)) && watcher.onStop?.(), POLL_MS);
    return work().finally(() => clearInterval(timer));
  };
  return withLock(leaseFile(project), whileStoppable, RUN_LOCK);
}

export const isRunning = (project: Project): Promise<boolean> => isLocked(leaseFile(project), RUN_LOCK);

export async function stop(dir: string): Promise<"stopped" | "not-running" | "still-running"> {
  const project = await locateProject(dir);
  if (!(await isRunning(project))) return "not-running";
  writeAtomically(requestFile(project), "");
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (!(await isRunning(project))) return "stopped";
  }
  return "still-running";
}
