import { cpSync, existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join, posix } from "node:path";
import { isUnder, placeInside, statsOf } from "../../workspace/files.ts";
import { inertName } from "../results/folder.ts";

export interface Move {
  /** From the output folder, like the others. */
  archive: string;
  /** What the folder held when the move began. */
  entries: string[];
  kept: string[];
}

/**
 * Moves a folder's entries into its archive. A file is renamed or copied, never deleted, and what has arrived is
 * passed over, so this can be killed at any point and called again.
 */
export function moveToArchive(outputDir: string, { archive, entries, kept }: Move): void {
  const move = (path: string): void => {
    const from = join(outputDir, path);
    const stats = statsOf(from);
    if (!stats) return;
    const to = placeInside(outputDir, `${archive}/${path}`);
    if (kept.includes(path)) {
      // Under its own name, the project's runner would find a test twice.
      if (stats.isFile()) cpSync(from, placeInside(outputDir, `${archive}/${inertName(path)}`));
    } else if (stats.isDirectory() && kept.some((file) => isUnder(path, file))) {
      mkdirSync(to, { recursive: true });
      for (const name of readdirSync(from)) move(posix.join(path, name));
    } else if (!existsSync(to)) renameSync(from, to);
  };
  mkdirSync(join(outputDir, archive), { recursive: true });
  for (const entry of entries) move(entry);
}
