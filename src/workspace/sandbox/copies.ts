import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../../records/collections.ts";
import { realPath, statsOf } from "../files.ts";
import type { Workspace } from "../workspace.ts";
import { passesLink } from "./reach.ts";
import type { Supplies } from "./supplies.ts";

/** Without overlays a workspace keeps copies of installed packages. This undoes what a run did to them. */
export async function refreshCopies(workspace: Workspace, origin: string, supplies: Supplies): Promise<void> {
  const mark = join(workspace.home, "copies-clean");
  const cleanAt = statsOf(mark)?.ctimeMs ?? 0;
  for (const path of supplies.folders) {
    const [source, copy] = [realPath(join(origin, path)), join(workspace.folder, path)];
    if (source && statsOf(copy) && !passesLink(workspace.folder, dirname(path)))
      restore(source, copy, cleanAt);
  }
  await workspace.copyInstalled(supplies);
  writeFileSync(mark, String(Date.now()));
}

/** Goes by the change time, which a test can't set back. */
function restore(source: string, copy: string, cleanAt: number, inChangedFolder = false): void {
  const found = statsOf(copy);
  const changed = !found || found.ctimeMs >= cleanAt;
  const isFolder = found?.isDirectory();
  if (!changed && !inChangedFolder && !isFolder) return;
  const original = statsOf(source);
  if (isFolder && original?.isDirectory()) {
    if (found?.mode !== original.mode) chmodSync(copy, original.mode);
    for (const name of changed ? unique([...readdirSync(copy), ...readdirSync(source)]) : readdirSync(copy))
      restore(join(source, name), join(copy, name), cleanAt, changed);
  } else if (changed || found.size !== original?.size) {
    rmSync(copy, { recursive: true, force: true });
    if (original) cpSync(source, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  }
}
