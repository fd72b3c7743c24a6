import { randomInt } from "node:crypto";
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import type { z } from "zod";
import { badInput, describeIssues, fromNewerVersion } from "../records/failure.ts";
import { decodeText } from "../records/text.ts";

export const INPUT_LIMIT = 64 * 2 ** 20;

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The way from a folder to a path, written as a repository path. */
export const slashedRelative = (folder: string, path: string): string =>
  relative(folder, path).replaceAll(sep, "/");

/** For repository paths, which always use `/`. The empty folder is the root. */
export const isUnder = (folder: string, path: string): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`);

/** The folders that hold a path, nearest first, ending with the root. */
export function ancestorsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, dropped) => parts.slice(0, parts.length - 1 - dropped).join("/"));
}

export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Undefined for whatever is gone, also where a file now stands in place of one of its folders. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Reads a plain file from a folder that others can write: never through a link that leaves the folder. */
export function readInside(folder: string, path: string, limit = INPUT_LIMIT): Buffer | undefined {
  const target = realPath(path);
  if (target === undefined || !isInside(realPath(folder) ?? folder, target)) return undefined;
  const stats = lstatSync(target);
  return stats.isFile() && stats.size <= limit ? readFileSync(target) : undefined;
}

/** The same, as text, by its path from the folder. */
export function readTextInside(folder: string, path: string, limit?: number): string | undefined {
  const bytes = readInside(folder, join(folder, path), limit);
  return bytes && decodeText(bytes);
}

/** Why a file is not read. */
export interface Skip {
  skipped: string;
}

/** Reads a file of a project, by its path there, if it is no link and not too large. */
export function readPlain(folder: string, path: string, limit: number): Buffer | Skip {
  const place = join(folder, path);
  const stats = realPath(`${dirname(place)}${sep}`) ? lstatSync(place, { throwIfNoEntry: false }) : undefined;
  if (stats?.isSymbolicLink()) return { skipped: "a symbolic link" };
  if (stats && stats.size > limit) return { skipped: `larger than ${limit >> 20} MB` };
  return readInside(folder, place, limit) ?? { skipped: "not a file" };
}

/** Reads a file that the user named. */
export function readInput(path: string, what: string, limit = INPUT_LIMIT): Buffer {
  const stats = lstatSync(realPath(path) ?? path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory())
    throw badInput(`There is no file at ${path}. Check the path of the ${what}.`);
  const bytes = stats.size > limit ? undefined : stats.isFile() ? readFileSync(path) : readPipe(path, limit);
  if (!bytes) throw badInput(`${path} is too large: the limit for the ${what} is ${limit >> 20} MB.`);
  return bytes;
}

/** A pipe states no size, and may never end. */
function readPipe(path: string, limit: number): Buffer | undefined {
  const [pipe, room] = [openSync(path, "r"), Buffer.allocUnsafe(limit + 1)];
  try {
    for (let size = 0; size <= limit; ) {
      const more = readSync(pipe, room, size, room.length - size, null);
      if (more === 0) return room.subarray(0, size);
      size += more;
    }
    return undefined;
  } finally {
    closeSync(pipe);
  }
}

/** Reads a JSON file that people may have edited; `remedy` ends the message when it is not valid. */
export function readJson<T>(path: string, schema: z.ZodType<T>, remedy: string): T {
  let data: unknown;
  const text = decodeText(readInput(path, "JSON file"));
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw badInput(`${path} is not valid JSON (${(error as Error).message}). ${remedy}`);
  }
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const format = (data as { format?: unknown } | null)?.format;
  if (typeof format === "number" && format > 1) throw fromNewerVersion(path, format);
  throw badInput(`${path}: ${describeIssues(parsed.error).slice(0, 3).join("; ")}. ${remedy}`);
}

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** What a killed `writeAtomically` leaves beside its file. */
export const isDraft = (path: string): boolean => /\.draft\.\d{10}$/.test(path);

/**
 * For files that can be made again: never torn, but not forced to disk. The `write-file-atomic` package won't do,
 * as its blocking call puts a file in place that a full disk has cut short.
 */
export function writeAtomically(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  const target = realPath(path) ?? path;
  const draft = `${target}.draft.${randomInt(1e9, 1e10)}`;
  try {
    writeFileSync(draft, content, { flag: "wx", mode: lstatSync(target, { throwIfNoEntry: false })?.mode });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** A place in a folder that comes with the repository, where no link may lead a read or a write elsewhere. */
export function placeInside(folder: string, path: string): string {
  let place = folder;
  for (const part of [".", ...path.split("/")]) {
    place = join(place, part);
    const stats = lstatSync(place, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink())
      throw badInput(`${place} is a link to somewhere else. Remove it and try again.`);
    if (!stats?.isDirectory()) break;
  }
  return join(folder, path);
}

export const writeInside = (folder: string, path: string, content: string): void =>
  writeAtomically(placeInside(folder, path), content);

/** For messages: relative, if the path is under the current folder. */
export const shortestPath = (path: string): string => (isInside("", path) ? relative("", path) : path);
