import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join, posix } from "node:path";
import type { z } from "zod";
import { AuditRecord, LocalRecord, OUTPUT } from "../../records/audit.ts";
import { badInput } from "../../records/failure.ts";
import { fingerprint, sha256 } from "../../records/hash.ts";
import { decodeText } from "../../records/text.ts";
import { isDraft, placeInside, readInside, readJson, writeAtomically } from "../../workspace/files.ts";
import { withLock } from "../../workspace/locks.ts";
import type { Project } from "../../workspace/project.ts";

/** A project and its output folder. */
export interface Site {
  project: Project;
  outputDir: string;
}

export const REMEDY =
  "Restore it from git, or delete it and run `proofbook audit`. If git left a conflict in it, run `proofbook merge`.";

export const sealed = (record: Omit<AuditRecord, "seal">): AuditRecord => ({
  ...record,
  seal: fingerprint(record),
});

export function readOptional<T>(
  outputDir: string,
  path: string,
  schema: z.ZodType<T>,
  remedy = REMEDY,
): T | undefined {
  const place = placeInside(outputDir, path);
  return existsSync(place) ? readJson(place, schema, remedy) : undefined;
}

export const readRecord = (outputDir: string): AuditRecord | undefined =>
  readOptional(outputDir, OUTPUT.record, AuditRecord);

export const readLocalRecord = (outputDir: string): LocalRecord | undefined =>
  readOptional(outputDir, OUTPUT.localRecord, LocalRecord, "Delete it and run `proofbook audit`.");

export const peek = (outputDir: string, path: string): Buffer | undefined =>
  readInside(outputDir, join(outputDir, path));

export function hashOf(outputDir: string, path: string): string | undefined {
  const bytes = peek(outputDir, path);
  return bytes && sha256(bytes);
}

/** The hashes that a file may have been written with. Saving a report in an editor is no edit; a patch is exact. */
export function hashesOf(outputDir: string, path: string): string[] {
  const bytes = peek(outputDir, path);
  if (!bytes) return [];
  return [bytes, ...(/\.(md|json)$/.test(path) ? [`${decodeText(bytes).trimEnd()}\n`] : [])].map(sha256);
}

export function readOutput(outputDir: string, path: string): string {
  const bytes = peek(outputDir, path);
  if (!bytes)
    throw badInput(`${join(outputDir, path)} is missing. Restore it from git, or run \`proofbook audit\`.`);
  return bytes.toString();
}

/** The plain files under a folder of the output, by their paths in the output. It follows no link and lists no draft. */
export function listFiles(outputDir: string, folder: string, enters = (_folder: string) => true): string[] {
  const place = join(outputDir, folder);
  if (folder && !lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(place, { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.isFile()) return isDraft(path) ? [] : [path];
    return enters(path) ? listFiles(outputDir, path, enters) : [];
  });
}

export function writeOutput(outputDir: string, path: string, content: string | Buffer): void {
  writeAtomically(placeInside(outputDir, path), content);
}

/** The file is replaced whole, so that a kill can't leave half a line. `header` starts a new one. */
export function appendOutput(outputDir: string, path: string, lines: string, header: string): void {
  const before = peek(outputDir, path)?.toString() || header;
  writeOutput(outputDir, path, `${before}${before.endsWith("\n") ? "" : "\n"}${lines}`);
}

// pytest takes test*.txt for doctests.
const IS_DATA = /^(?!test.*\.txt$)(.*\.(md|jsonl?|patch|log|txt|csv|source)|\.git\w+)$/i;

/** A name under which no test runner, compiler or linter of the project picks the file up. */
export const inertName = (path: string): string => (IS_DATA.test(basename(path)) ? path : `${path}.source`);

/** Several commands may finish one run at once, and a person may decide meanwhile. */
export const exclusively = <T>({ project }: Site, work: () => T): Promise<T> =>
  withLock(join(project.cacheDir, "results"), async () => work(), { staleMs: 3000 });
