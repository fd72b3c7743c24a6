import { dirname, join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { diskFull } from "../records/failure.ts";
import { type Release, tryLock } from "./locks.ts";
import { isNearlyFull, LEAST_ROOM_MB } from "./room.ts";
import type { Snapshots } from "./snapshots.ts";
import { Workspace } from "./workspace.ts";

/** Long, because a silent holder may only be suspended, and two runs in one workspace would spoil each other. */
const ABANDONED = { staleMs: 24 * 3_600_000 };

export const tryReserve = (home: string): Promise<Release | undefined> => tryLock(home, ABANDONED);

/** Workspaces that all of a project's processes share, so that a run pays only for the files that differ. */
export class WorkspacePool {
  private readonly limit: LimitFunction;

  constructor(
    private readonly snapshots: Snapshots,
    size: number,
  ) {
    this.limit = pLimit(size);
  }

  /** Lends the first free workspace. One that a killed process still holds is passed over, not waited for. */
  borrow<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.limit(async () => {
      for (let slot = 1; ; slot++) {
        const home = join(this.snapshots.project.cacheDir, "pool", String(slot));
        const release = await tryReserve(home);
        if (!release) continue;
        try {
          return await work(new Workspace(this.snapshots, home));
        } finally {
          await release().catch(() => {});
          requireRoom(dirname(home));
        }
      }
    });
  }
}

/** A test that found no room to write has said nothing about the code, so its outcome must not be stored. */
function requireRoom(folder: string): void {
  if (isNearlyFull(folder)) throw diskFull(`less than ${LEAST_ROOM_MB} MB is left for tests in ${folder}`);
}
