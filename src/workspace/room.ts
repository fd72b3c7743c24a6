import { existsSync, statfsSync } from "node:fs";

export const LEAST_ROOM_MB = 32;

/** Programs clear up after a write that failed, so a disk that was full a moment ago may have a little room. */
export function isNearlyFull(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some network file systems report no size at all.
  return blocks > 0 && bavail * bsize < LEAST_ROOM_MB * 2 ** 20;
}
