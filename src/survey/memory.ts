import { readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../records/hash.ts";
import { writeAtomically } from "../workspace/files.ts";
import type { Project } from "../workspace/project.ts";

/** The coarsest clock of a file system. A second edit within one tick of it would leave the same stamp. */
const TICK_MS = 2000;

/** Changes whenever the file does: no program can set `ctime` back. */
export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";

/** Whether its stamp can be trusted to show the next edit. */
export const isSettled = (stats: Stats | undefined): boolean =>
  !stats || Math.max(stats.mtimeMs, stats.ctimeMs) < Date.now() - TICK_MS;

/** Another build of this program may read the same files differently. */
const BUILD = stampOf(statSync(import.meta.filename));

/** What the last survey worked out, by a hash of what it depended on. It keeps only what the latest one used. */
export class Memory {
  private readonly file: string;
  private readonly earlier: Map<string, string>;
  private readonly used = new Map<string, string>();
  private hasNews = false;

  constructor({ cacheDir }: Project, name: string) {
    this.file = join(cacheDir, "survey", name);
    this.earlier = new Map(recordsIn(this.file));
  }

  async recall<T>(inputs: string[], work: () => Promise<T>): Promise<T> {
    const key = sha256([BUILD, ...inputs].join("\0"));
    this.hasNews ||= !this.earlier.has(key);
    const json = this.earlier.get(key) ?? JSON.stringify(await work());
    this.used.set(key, json);
    // Also when fresh: a string cut from a file's text would keep all of that text alive.
    return JSON.parse(json);
  }

  save(): void {
    if (!this.hasNews) return;
    const lines = [...this.used].map(([key, json]) => Buffer.from(`${key} ${json}\n`));
    const body = Buffer.concat(lines);
    writeAtomically(this.file, Buffer.concat([Buffer.from(sha256(body)), body]));
  }
}

const HASH_LENGTH = 64;

/** A file that is missing, or that a power cut has damaged, holds nothing. */
function recordsIn(file: string): [key: string, json: string][] {
  if (!statSync(file, { throwIfNoEntry: false })) return [];
  const bytes = readFileSync(file);
  const body = bytes.subarray(HASH_LENGTH);
  if (bytes.toString("latin1", 0, HASH_LENGTH) !== sha256(body)) return [];
  return body
    .toString()
    .split("\n")
    .map((line) => [line.slice(0, HASH_LENGTH), line.slice(HASH_LENGTH + 1)]);
}
