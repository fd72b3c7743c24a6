import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type LocalRecord, OUTPUT } from "../../records/audit.ts";
import { KnownFailure } from "../../records/failure.ts";
import { fingerprint, sha256 } from "../../records/hash.ts";
import { placeInside, toJson } from "../../workspace/files.ts";
import type { Draft } from "./draft.ts";
import { Authorship, isDocument, setAside, setPrivateAside } from "./edits.ts";
import { hashOf, readLocalRecord, readRecord, writeOutput } from "./folder.ts";
import { writeGitSettings } from "./ignore.ts";
import { shadowedIds } from "./read.ts";

export const isWritten = (outputDir: string, { record, local, texts }: Draft): boolean =>
  readRecord(outputDir)?.seal === record.seal &&
  fingerprint(readLocalRecord(outputDir)) === fingerprint(local) &&
  [".gitignore", ...Object.keys(texts)].every((path) => existsSync(join(outputDir, path)));

/**
 * Makes the folder match the draft, and loses no edit: a document stays as its person left it, and anything else
 * is set aside first. The records go last, so that they never vouch for files that are not there yet.
 */
export function writeDraft(outputDir: string, { record, local, texts }: Draft): void {
  const [previous, previousLocal] = [readRecord(outputDir), readLocalRecord(outputDir)];
  const authorship = new Authorship(outputDir, previous, previousLocal);
  const artifacts = {
    ...previous?.artifacts,
    ...previousLocal?.artifacts,
    ...record.artifacts,
    ...local.artifacts,
  };
  // Where the results have not changed, an edit stays for the gate to report.
  const isRepair = previous?.seal === record.seal;
  const clearWay = (path: string): boolean => {
    if (!authorship.isEdited(path, texts[path])) return true;
    if (isRepair || isDocument(path, path in artifacts)) return false;
    setAside(outputDir, path);
    return true;
  };

  writeGitSettings(outputDir, record.ignored);
  if (mayShadow(outputDir)) setPrivateAside(outputDir);
  const writing = Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, sha256(text)]));
  const intent: LocalRecord = {
    ...(previousLocal ?? { ...local, seal: "", files: {}, artifacts: {} }),
    writing: [...(previousLocal?.writing ?? []), writing],
  };
  writeOutput(outputDir, OUTPUT.localRecord, toJson(intent));

  for (const [path, text] of Object.entries(texts))
    if (hashOf(outputDir, path) !== writing[path] && clearWay(path)) writeOutput(outputDir, path, text);
  // Manifests go before the files that they name.
  for (const path of authorship.paths.reverse())
    if (!(path in texts || path in record.artifacts || path in local.artifacts) && clearWay(path))
      remove(outputDir, path);
  writeOutput(outputDir, OUTPUT.record, toJson(record));
  writeOutput(outputDir, OUTPUT.localRecord, toJson(local));
}

/** Brings the git-ignored files into line with results that came by a clone or a pull. No committed file changes. */
export function writeLocalFiles(outputDir: string, draft: Draft): void {
  const record = readRecord(outputDir);
  if (!record) return;
  const isOurs = (path: string): boolean => path in draft.local.files;
  const previousLocal = readLocalRecord(outputDir);
  const authorship = new Authorship(outputDir, undefined, previousLocal);
  for (const [path, text] of Object.entries(draft.texts))
    if (isOurs(path) && !authorship.isEdited(path, text)) writeOutput(outputDir, path, text);
  const kept = { ...draft.local.artifacts, ...record.files, ...record.artifacts };
  for (const path of authorship.paths.reverse())
    if (!isOurs(path) && !(path in kept) && !authorship.isEdited(path)) remove(outputDir, path);
  writeOutput(outputDir, OUTPUT.localRecord, toJson({ ...draft.local, seal: record.seal }));
}

function mayShadow(outputDir: string): boolean {
  try {
    return shadowedIds(outputDir).length > 0;
  } catch (error) {
    // A damaged manifest is an edit like any other, and must not stop the write that replaces it.
    if (error instanceof KnownFailure) return false;
    throw error;
  }
}

function remove(outputDir: string, path: string): void {
  rmSync(placeInside(outputDir, path), { force: true });
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    const place = placeInside(outputDir, folder);
    if (existsSync(place) && readdirSync(place).length === 0) rmdirSync(place);
  }
}
