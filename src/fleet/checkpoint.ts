import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import pLimit from "p-limit";
import { listFiles, peek, writeOutput } from "../audit/results/folder.ts";
import { OUTPUT, Snapshot } from "../records/audit.ts";
import { cannotRun } from "../records/failure.ts";
import { INPUT_LIMIT } from "../workspace/files.ts";
import save from "./lua/save.lua?raw";
import type { Fleet } from "./server.ts";

/** Half-written files, and archives of our own runs, which would double the size. */
const NOT_KEPT = new RegExp(`^(${OUTPUT.store}/(drafts|archiving)|${OUTPUT.runs}/(?!.*-PLAYBOOK)[^/]+)$`);
const LEADS_ELSEWHERE = /(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i;

/** The files of a repository's output folder, as they were last saved. */
export async function savedFiles({ redis, key }: Fleet, id: string): Promise<Map<string, Buffer>> {
  const packed = Object.entries(await redis.hgetallBuffer(key("files", id)));
  return new Map(
    packed
      .filter(([path]) => !LEADS_ELSEWHERE.test(path))
      .map(([path, bytes]) => [path, gunzipSync(bytes, { maxOutputLength: INPUT_LIMIT })]),
  );
}

/** Makes the next attempt start from wherever the ref points by then. */
export const unpin = ({ redis, key }: Fleet, id: string): Promise<number> =>
  redis.hdel(key("attempt", id), "commit");

/**
 * One attempt's copy of an output folder, on the server. An audit writes synchronously, and survives a kill between
 * any two writes, so the folder is whole whenever it is looked at. Store files never change, so each is sent once.
 */
export class Checkpoint {
  private place?: { folder: string; commit: string };
  /** By path, what each file was like when the server got it. */
  private sent = new Map<string, string>();
  private readonly inTurn = pLimit(1);

  private constructor(
    private readonly fleet: Fleet,
    private readonly id: string,
    private readonly owner: string,
    /** The commit that an earlier attempt began on. */
    readonly pinned: string | undefined,
  ) {}

  /** From now on no earlier attempt can save, even if its worker only seemed dead. */
  static async takeOver(fleet: Fleet, id: string): Promise<Checkpoint> {
    const [attempt, owner] = [fleet.key("attempt", id), randomUUID()];
    await fleet.redis.hset(attempt, { owner });
    const commit = Snapshot.shape.commit.parse(await fleet.redis.hget(attempt, "commit"));
    return new Checkpoint(fleet, id, owner, commit ?? undefined);
  }

  /** Lays the saved files out. At a new commit, those that the repository brings win, as they would after a pull. */
  async restore(folder: string, commit: string): Promise<void> {
    if (this.pinned) rmSync(folder, { recursive: true, force: true });
    for (const [path, bytes] of await savedFiles(this.fleet, this.id)) {
      const isBrought = existsSync(join(folder, path));
      if (!isBrought) writeOutput(folder, path, bytes);
      this.sent.set(path, isBrought ? "" : stampOf(folder, path));
    }
    this.place = { folder, commit };
  }

  /** Sends what has changed. It throws once another attempt has taken over. */
  save(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.place) return;
      const { fleet, id, owner, sent } = this;
      const { folder, commit } = this.place;
      const paths = existsSync(folder) ? listFiles(folder, "", (path) => !NOT_KEPT.test(path)) : [];
      const now = new Map(paths.map((path) => [path, stampOf(folder, path)]));
      const changes = [...new Set([...paths, ...sent.keys()])]
        .filter((path) => now.get(path) !== sent.get(path))
        .flatMap((path) => {
          const bytes = now.has(path) && peek(folder, path);
          return [path, bytes ? gzipSync(bytes) : ""];
        });
      const keys = [fleet.key("attempt", id), fleet.key("files", id)];
      if (!(await fleet.run(save, keys, [owner, commit, ...changes])))
        throw cannotRun("Another worker has taken this repository over.");
      this.sent = now;
    });
  }
}

function stampOf(folder: string, path: string): string {
  const { ino, size, mtimeNs } = lstatSync(join(folder, path), { bigint: true });
  return `${ino} ${size} ${mtimeNs}`;
}
