import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { IMPORTED, IMPORTED_DOCUMENTS } from "../../records/seed.ts";
import { GATHERED_FOLDER, type OutsideFile } from "../../records/survey.ts";
import { filesUnder, pinFile } from "../../survey/documents/outside.ts";
import { SUPPLIED } from "../../survey/documents/places.ts";
import { isUnder } from "../../workspace/files.ts";
import { toProjectPath, toRepositoryPath } from "../../workspace/project.ts";
import type { Context } from "../context.ts";
import { approvedDocuments } from "./approved-documents.ts";

/**
 * Pins the documents that the snapshot lacks. Any other file that is to be cited from outside it needs only to be
 * listed here: its path and its markers give it its tier.
 */
export async function pinOutsideFiles({ project, snapshots, settings }: Context): Promise<OutsideFile[]> {
  const { files, misnamed } = await snapshots.listing();
  const inSnapshot = new Set(files);
  const unreadable: OutsideFile[] = misnamed
    .filter((path) => isUnder(project.prefix, path))
    .map((path) => ({ path: toProjectPath(project, path), skipped: "its name is not UTF-8" }));
  const supplied = readdirSync(project.dir).filter((name) => SUPPLIED.test(name));
  const gathered = posix.join(settings.output, GATHERED_FOLDER);
  const imported = IMPORTED_DOCUMENTS.map((name) => posix.join(settings.output, IMPORTED.folder, name));
  return [...supplied.sort(), gathered, ...imported, ...(await approvedDocuments(project))]
    .flatMap((folder) => filesUnder(project, folder))
    .filter((path) => !inSnapshot.has(toRepositoryPath(project, path)) && path !== `${gathered}/README.md`)
    .map((path) => pinFile(project, path))
    .concat(unreadable);
}
