import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { cached, unique } from "../../records/collections.ts";
import { cannotRun } from "../../records/failure.ts";
import type { Grants } from "../../records/grants.ts";
import { fingerprint } from "../../records/hash.ts";
import { clip, oneLine, printable } from "../../records/text.ts";
import { type ProcessSpec, runBlocking, runProcess } from "../process.ts";
import { cacheHome } from "../project.ts";
import { firstSilent } from "./endpoints.ts";
import type { Redact } from "./secrets.ts";
import { editLedger, type Ledger } from "./service-ledger.ts";

type Commands = NonNullable<Grants["service"]>;

const START_DEADLINE_MINUTES = 5;
const STOP_DEADLINE_MS = 60_000;
const READY_DEADLINE_MS = 60_000;
const POLL_MS = 50;

const services = new Map<string, Service>();

/** Sees to it that the granted service, if there is one, runs until this process ends. */
export async function useService(grants: Grants, dir: string, redact: Redact): Promise<void> {
  const { service } = grants;
  if (!service) return;
  const files = join(cacheHome(), "services", fingerprint(service).slice(0, 16));
  await cached(services, files, () => new Service(service, files)).join(grants, dir, redact);
}

/** A service that processes share: the first to need it starts it, and the last to end stops it. */
class Service {
  private readonly ledger: string;
  private readonly log: string;

  constructor(
    private readonly commands: Commands,
    files: string,
  ) {
    this.ledger = `${files}.json`;
    this.log = `${files}.log`;
    onExit(() => this.leave());
  }

  async join(grants: Grants, dir: string, redact: Redact): Promise<void> {
    const { users, startedIn } = await this.takeCharge();
    try {
      // With no users, what is still recorded was left by a process that was killed.
      if (users.length === 0) this.stop(startedIn);
      // In another project the same command may mean this service or its own. Its ports and sockets tell.
      const isUp =
        users.length > 0 &&
        (startedIn.includes(dir) ||
          (grants.ports.length + grants.sockets.length > 0 && !(await firstSilent(grants))));
      if (!isUp) await this.start(grants, dir, redact);
      this.edit(({ users }) => ({ users: unique([...users, process.pid]) }));
    } finally {
      this.edit(() => ({ busy: undefined }));
    }
  }

  /** Waits until nobody else is starting or stopping the service. */
  private async takeCharge(): Promise<Ledger> {
    for (;;) {
      const found = editLedger(this.ledger, (ledger) =>
        ledger.busy === undefined ? Object.assign(ledger, { busy: process.pid }) : undefined,
      );
      if (found) return found;
      await sleep(POLL_MS);
    }
  }

  private async start(grants: Grants, dir: string, redact: Redact): Promise<void> {
    // Recorded first, so that a start which is interrupted is still followed by a stop.
    this.edit(({ startedIn }) => ({ startedIn: [...startedIn, dir] }));
    rmSync(this.log, { force: true });
    const spec = this.shell(this.commands.start, dir, START_DEADLINE_MINUTES * 60_000);
    const { ending, exitCode, stderr } = await runProcess({ ...spec, keepChildren: true });
    if (ending === "timed-out") {
      throw cannotRun(
        `The service's start command still ran after ${START_DEADLINE_MINUTES} minutes. It must put the service in the background and return.`,
      );
    }
    if (exitCode !== 0) {
      // It may have failed because the user's own server runs, which is not ours to stop.
      this.edit(({ startedIn }) => ({ startedIn: startedIn.filter((folder) => folder !== dir) }));
      const output = ending === "exited" ? readFileSync(this.log, "utf8") : stderr;
      const cause = clip(oneLine(redact(printable(output))), 300) || "no output";
      throw cannotRun(
        `The service's start command failed with exit code ${exitCode} (${cause}). Correct it and try again.`,
      );
    }
    // `docker compose up -d` and the like return before their servers listen.
    const giveUpAt = Date.now() + READY_DEADLINE_MS;
    while (Date.now() < giveUpAt && (await firstSilent(grants))) await sleep(POLL_MS);
  }

  private leave(): void {
    const folders = editLedger(this.ledger, (ledger) => {
      ledger.users = ledger.users.filter((pid) => pid !== process.pid);
      if (ledger.users.length > 0 || (ledger.busy ?? process.pid) !== process.pid) return undefined;
      ledger.busy = process.pid;
      return ledger.startedIn;
    });
    if (!folders) return;
    this.stop(folders);
    this.edit(() => ({ busy: undefined }));
  }

  private stop(folders: string[]): void {
    const { stop } = this.commands;
    for (const dir of folders) {
      if (stop !== undefined && !runBlocking(this.shell(stop, dir, STOP_DEADLINE_MS)))
        process.stderr.write(`proofbook: The service's stop command failed. See ${this.log}.\n`);
    }
    this.edit(() => ({ startedIn: [] }));
  }

  private edit(change: (ledger: Ledger) => Partial<Ledger>): void {
    editLedger(this.ledger, (ledger) => Object.assign(ledger, change(ledger)));
  }

  /** With the user's own variables only: a granted env file may be the project's, and this is unconfined. */
  private shell(command: string, cwd: string, deadlineMs: number): ProcessSpec {
    const argv = ["/bin/sh", "-c", 'exec /bin/sh -c "$1" >>"$2" 2>&1', "sh", command, this.log];
    return { argv, cwd, env: process.env, deadlineMs };
  }
}
