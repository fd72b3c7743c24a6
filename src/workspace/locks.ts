import { mkdirSync, rmSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import lockfile from "proper-lockfile";

import { isAlive } from "./process.ts";

// A killed process stops refreshing its lock, which frees it after this long.
const STALE_MS = 10_000;
// So does a live one for a while, on a busy machine. Not for ever, since its id may have gone to another process.
const LIVE_STALE_MS = 120_000;
export type Release = () => Promise<void>;

const ownerFileOf = (path: string): string => `${path}.owner.lock`;

async function patienceFor(ownerFile: string, staleMs: number): Promise<number> {
  const owner = Number(await readFile(ownerFile, "utf8").catch(() => ""));
  return owner > 0 && isAlive(owner) ? Math.max(staleMs, LIVE_STALE_MS) : staleMs;
}

/** Takes a lock shared by all processes, or gives up at once. */
export async function tryLock(path: string, { staleMs = STALE_MS } = {}): Promise<Release | undefined> {
  const ownerFile = ownerFileOf(path);
  mkdirSync(dirname(path), { recursive: true });
  const stale = await patienceFor(ownerFile, staleMs);
  try {
    const release = await lockfile.lock(path, { realpath: false, stale, update: 1000, onCompromised() {} });
    // On a full disk the lock still works, with less patience.
    await writeFile(ownerFile, String(process.pid)).catch(() => {});
    return () => {
      rmSync(ownerFile, { force: true });
      return release();
    };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}

/** Looks without taking, so that it is in nobody's way. */
export const isLocked = async (path: string, { staleMs = STALE_MS } = {}): Promise<boolean> =>
  lockfile.check(path, { realpath: false, stale: await patienceFor(ownerFileOf(path), staleMs) });

export async function withLock<T>(
  path: string,
  work: () => Promise<T>,
  options?: { staleMs: number },
): Promise<T> {
  for (;;) {
    const release = await tryLock(path, options);
    // A laptop's sleep can cost us the lock, and then there is nothing to release.
    if (release) return work().finally(() => release().catch(() => {}));
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}
