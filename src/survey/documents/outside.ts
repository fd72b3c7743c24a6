import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { OutsideFile } from "../../records/survey.ts";
import { isInside, realPath, type Skip, statsOf, writeAtomically } from "../../workspace/files.ts";
import { DEPENDENCY_FOLDERS, looksSecret } from "../../workspace/git/listing.ts";
import type { Project } from "../../workspace/project.ts";
import { checksumOf, documentBytes } from "./formats.ts";

const keptAt = ({ cacheDir }: Project, checksum: string): string => join(cacheDir, "documents", checksum);

/** The files in a folder of the project, whatever git thinks of them. A link counts as a file, and is not entered. */
export function filesUnder(project: Project, path: string): string[] {
  const place = join(project.dir, path);
  const stats = statsOf(place);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  if (!isInside(project.dir, realPath(place) ?? place)) return [];
  return readdirSync(place)
    .filter((name) => !name.startsWith(".") && !DEPENDENCY_FOLDERS.includes(name))
    .sort()
    .flatMap((name) => filesUnder(project, `${path}/${name}`));
}

/** Keeps a copy of a file as it is now, for a run to read whatever happens to the file. */
export function pinFile(project: Project, path: string): OutsideFile {
  const bytes = looksSecret(path) ? { skipped: "named like a secret" } : documentBytes(project.dir, path);
  if ("skipped" in bytes) return { path, ...bytes };
  const sha256 = checksumOf(path, bytes);
  if (!existsSync(keptAt(project, sha256))) writeAtomically(keptAt(project, sha256), bytes);
  return { path, sha256 };
}

/** Where the cache was cleared, the file itself serves while it is unchanged. */
export function pinnedBytes(project: Project, file: OutsideFile): Buffer | Skip {
  if ("skipped" in file) return { skipped: file.skipped };
  const kept = keptAt(project, file.sha256);
  if (!existsSync(kept)) pinFile(project, file.path);
  return existsSync(kept) ? readFileSync(kept) : { skipped: "changed since the run began" };
}
