import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../records/hash.ts";
import { statsOf, writeAtomically } from "../workspace/files.ts";
import type { Project } from "../workspace/project.ts";

/** The coarsest clock of a file system. A second edit within one tick of it would leave the same stamp. */
export const TICK_MS = 2000;

interface Stamp {
  size: number;
  /** Changes whenever the file does: no program can set `ctime` back. */
  state: string;
  /** Whether it can be trusted to show the next edit. */
  isSettled: boolean;
}

export function stampOf(path: string): Stamp {
  const { ino = 0, size = 0, mtimeMs = 0, ctimeMs = 0 } = statsOf(path) ?? {};
  return { size, state: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, isSettled: ctimeMs < Date.now() - TICK_MS };
}

/** Another build of this program may read the same files differently. */
const BUILD = stampOf(import.meta.filename).state;

const KEY_LENGTH = 64;

/** What the last survey worked out, by a hash of what it depended on. It keeps only what the latest one used. */
export class Memory {
  private readonly file: string;
  /** Lines of the file, each a key and then JSON. As bytes, they take half the room of strings. */
  private readonly earlier: Map<string, Buffer>;
  private readonly used: Buffer[] = [];
  private hasNews = false;

  constructor({ cacheDir }: Project, name: string) {
    this.file = join(cacheDir, "survey", name);
    this.earlier = linesIn(this.file);
  }

  async recall<T>(inputs: string[], work: () => Promise<T>): Promise<T> {
    const key = sha256([BUILD, ...inputs.map(sha256)].join());
    const line = this.earlier.get(key);
    const known = line && valueIn<T>(line);
    if (line && known) {
      this.used.push(line);
      return known;
    }
    const value = await work();
    this.used.push(Buffer.from(`${key}${JSON.stringify(value)}\n`));
    this.hasNews = true;
    return value;
  }

  save(): void {
    if (this.hasNews) writeAtomically(this.file, Buffer.concat(this.used));
  }
}

function linesIn(file: string): Map<string, Buffer> {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const lines = new Map<string, Buffer>();
  for (let start = 0, end = bytes.indexOf("\n"); end >= 0; start = end + 1, end = bytes.indexOf("\n", start))
    lines.set(bytes.toString("latin1", start, start + KEY_LENGTH), bytes.subarray(start, end + 1));
  return lines;
}

/** A line that a power cut has damaged holds nothing. */
function valueIn<T>(line: Buffer): T | undefined {
  try {
    return JSON.parse(line.toString("utf8", KEY_LENGTH));
  } catch {
    return undefined;
  }
}
