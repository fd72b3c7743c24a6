import { mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { tryLock } from "../workspace/locks.ts";
import { cacheHome, locateProject } from "../workspace/project.ts";

/** Long, because the folder of a worker that is merely busy must never be taken for a dead one's. */
const ABANDONED = { staleMs: 10 * 60_000 };

/** Lends the path for a checkout, and afterwards removes that, its workspaces, and what killed workers left. */
export async function withCheckoutFolder<T>(name: string, work: (folder: string) => Promise<T>): Promise<T> {
  const all = join(cacheHome(), "fleet");
  mkdirSync(all, { recursive: true });
  const home = mkdtempSync(join(all, "job-"));
  const release = await tryLock(home, ABANDONED);
  if (!release) return withCheckoutFolder(name, work);
  try {
    return await work(join(home, name));
  } finally {
    await release().catch(() => {});
    // What can't be removed now is tried again after the next job.
    for (const entry of readdirSync(all).filter((entry) => !entry.endsWith(".lock")))
      await removeIfAbandoned(join(all, entry)).catch(() => {});
  }
}

async function removeIfAbandoned(home: string): Promise<void> {
  const release = await tryLock(home, ABANDONED);
  if (!release) return;
  try {
    const checkouts = await Promise.all(readdirSync(home).map((name) => locateProject(join(home, name))));
    for (const folder of [...checkouts.map(({ cacheDir }) => cacheDir), home])
      await rm(folder, { recursive: true, force: true });
  } finally {
    await release();
  }
}
