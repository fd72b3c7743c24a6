import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import lockfile from "proper-lockfile";

// A killed process stops refreshing its lock, which frees it after this long.
const STALE_MS = 10_000;
export type Release = () => Promise<void>;

/** Takes a lock shared by all processes, or gives up at once. */
export async function tryLock(path: string, { staleMs = STALE_MS } = {}): Promise<Release | undefined> {
  mkdirSync(dirname(path), { recursive: true });
  try {
    return await lockfile.lock(path, { realpath: false, stale: staleMs, update: 1000, onCompromised() {} });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}

/** Looks without taking, so that it is in nobody's way. */
export const isLocked = (path: string, { staleMs = STALE_MS } = {}): Promise<boolean> =>
  lockfile.check(path, { realpath: false, stale: staleMs });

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
