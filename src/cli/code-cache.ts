import {
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Script } from "node:vm";

/** A later use may run more of the program, and a renewed file has that too. */
const RENEWED_AFTER_MS = 3_600_000;
const FILES_KEPT = 24;

const isPrivate = ({ uid, mode }: Stats): boolean => uid === process.getuid?.() && (mode & 0o077) === 0;

/** `PROOFBOOK_CACHE_DIR` and the temporary folder may be shared, so neither ever holds code. */
function folderOfCode(): string {
  const { XDG_CACHE_HOME = "" } = process.env;
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), ".cache"), "proofbook", "code");
}

/**
 * What V8 compiled while one command of one build ran. It is code, so it is read only from a file that is
 * closed to everyone else. It only saves time: where it can't be read or written, the command does without.
 */
export class CodeCache {
  private readonly name: string;
  private writtenAtMs = 0;

  constructor(program: string, args: string[]) {
    const [first = ""] = args;
    const command = /^[a-z]+$/.test(first) && !args.includes("--help") ? first : "help";
    // V8 compares only the length of the source.
    const { ino, size, ctimeMs } = statSync(program);
    this.name = [command, process.version, process.arch, ino, size, ctimeMs].join("-");
  }

  read(): Buffer | undefined {
    let file: number | undefined;
    try {
      file = openSync(join(folderOfCode(), this.name), "r");
      const stats = fstatSync(file);
      if (!isPrivate(stats)) return undefined;
      this.writtenAtMs = stats.mtimeMs;
      return readFileSync(file);
    } catch {
      return undefined;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  /** For when the command has run, since V8 compiles a function at its first call. */
  renew(script: Script): void {
    if (!script.cachedDataRejected && Date.now() - this.writtenAtMs < RENEWED_AFTER_MS) return;
    try {
      const folder = folderOfCode();
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (!isPrivate(lstatSync(folder))) return;
      keepNewest(folder, FILES_KEPT - 1);
      // V8 does not check what it is given, so the file must be whole even after a power cut.
      const draft = join(folder, `${this.name}.draft.${process.pid}`);
      writeFileSync(draft, script.createCachedData(), { flag: "wx", mode: 0o600, flush: true });
      renameSync(draft, join(folder, this.name));
    } catch {}
  }
}

function keepNewest(folder: string, count: number): void {
  const files = readdirSync(folder).map((name) => join(folder, name));
  const newestFirst = files.sort((a, b) => lstatSync(b).mtimeMs - lstatSync(a).mtimeMs);
  for (const file of newestFirst.slice(count)) rmSync(file, { force: true });
}
