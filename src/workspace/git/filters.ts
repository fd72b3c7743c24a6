import { join, resolve } from "node:path";
import { statsOf } from "../files.ts";
import type { Project } from "../project.ts";
import type { Entry, Snapshots } from "../snapshots.ts";
import { Git, nulSeparated } from "./git.ts";
import { sha256Of } from "./unchanged.ts";

const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:([\da-f]{64})\nsize (\d+)\n$/;

/** The filter of each path that has one. Git stores such a file otherwise than it lies on disk: as a pointer, or encrypted. */
export async function filtersOf(project: Project, paths: string[]): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const listed = await Git.inFolder(project.root).text(["check-attr", "-z", "--stdin", "filter"], {
    input: nulSeparated(paths),
  });
  const rows = [...listed.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
  return new Map(
    rows.flatMap(([, path = "", filter = ""]) =>
      /^(unspecified|unset)$/.test(filter) ? [] : [[path, filter]],
    ),
  );
}

/** Puts content in place of each Git LFS pointer, where this clone has it. No filter is run and nothing is fetched. */
export async function withLfsContent(snapshots: Snapshots, entries: Entry[]): Promise<Entry[]> {
  const { project, git } = snapshots;
  if (!entries.some(({ path }) => path.endsWith(".gitattributes"))) return entries;
  const filters = await filtersOf(
    project,
    entries.map(({ path }) => path),
  );
  const pointers = entries.filter(({ path }) => filters.get(path) === "lfs" && !path.includes("\n"));
  if (pointers.length === 0) return entries;

  const gitDir = resolve(
    project.root,
    await Git.inFolder(project.root).text(["rev-parse", "--git-common-dir"]),
  );
  const texts = await snapshots.readBlobs(pointers.map(({ blob }) => blob));
  const sources = new Map<Entry, string>();
  for (const [at, entry] of pointers.entries()) {
    const [pointer, oid, size] = texts[at]?.toString().match(LFS_POINTER) ?? [];
    if (!pointer || !oid) continue;
    const checkedOut = join(project.root, entry.path);
    const stored = join(gitDir, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
    // A checkout that holds the pointer itself is tested with the pointer.
    const places = statsOf(checkedOut)?.size === pointer.length ? [checkedOut] : [checkedOut, stored];
    for (const place of places)
      if (!sources.has(entry) && (await holds(place, Number(size), oid))) sources.set(entry, place);
  }
  const input = [...sources.values()].map((place) => `${place}\n`).join("");
  const blobs = (await git.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).split(
    "\n",
  );
  const contents = new Map([...sources.keys()].map((entry, at) => [entry, blobs[at]]));
  return entries.map((entry) => ({ ...entry, blob: contents.get(entry) ?? entry.blob }));
}

async function holds(path: string, size: number, sha256: string): Promise<boolean> {
  const stats = statsOf(path);
  return stats?.isFile() === true && stats.size === size && (await sha256Of(path)) === sha256;
}
