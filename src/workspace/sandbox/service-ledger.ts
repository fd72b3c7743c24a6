import { mkdirSync, readFileSync } from "node:fs";
import { uptime } from "node:os";
import { dirname } from "node:path";
import lockfile from "proper-lockfile";
import { z } from "zod";
import { statsOf, toJson, writeAtomically } from "../files.ts";
import { isAlive } from "../process.ts";

/** What the processes that share a service know about it. */
const Ledger = z.object({
  /** The processes that need it. */
  users: z.array(z.int()),
  /** The process that is starting or stopping it now. */
  busy: z.int().optional(),
  /** The folders in which the start command has run, and the stop command has not. */
  startedIn: z.array(z.string()),
});
export type Ledger = z.infer<typeof Ledger>;

/** Reads, edits and stores a ledger as one step. It blocks, because it also runs while the process ends. */
export function editLedger<T>(path: string, edit: (ledger: Ledger) => T): T {
  mkdirSync(dirname(path), { recursive: true });
  const release = lock(path);
  try {
    const ledger = read(path);
    const answer = edit(ledger);
    writeAtomically(path, toJson(ledger));
    return answer;
  } finally {
    release();
  }
}

function lock(path: string): () => void {
  for (;;) {
    try {
      return lockfile.lockSync(path, { realpath: false });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

function read(path: string): Ledger {
  let stored: Ledger;
  try {
    stored = Ledger.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return { users: [], startedIn: [] };
  }
  // After a restart of the machine, the same ids belong to other processes.
  const isCurrent = (statsOf(path)?.mtimeMs ?? 0) > Date.now() - 1000 * uptime();
  const lives = (pid?: number): boolean => isCurrent && pid !== undefined && isAlive(pid);
  return { ...stored, users: stored.users.filter(lives), busy: lives(stored.busy) ? stored.busy : undefined };
}
