import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Job, UnrecoverableError, WaitingError, Worker } from "bullmq";
import { withoutKeys } from "../app/logs.ts";
import type { Overrides } from "../app/settings.ts";
import { cannotRun, describeIssues, knownFailureOf } from "../records/failure.ts";
import { clip, count, oneLine } from "../records/text.ts";
import { attemptAudit, type Policy } from "./attempt.ts";
import { labelOf, type Outcome, Repository } from "./job.ts";
import { checkOutfit, type Outfit } from "./outfit.ts";
import { readQuota } from "./quota.ts";
import { type Fleet, QUEUE_PREFIX } from "./server.ts";

export interface WorkRequest extends Policy {
  overrides: Overrides;
  /** How many repositories it audits side by side. */
  atOnce: number;
  /** Ends once nothing is left, or the budget is spent. */
  untilDone?: boolean;
  /** Lets open orders finish, hands the repositories back, and ends. */
  signal: AbortSignal;
  log(text: string): void;
}

interface Shift {
  audited: number;
  ending: "stopped" | "done" | "spent";
}

/** A repository under which a worker dies more often than this is set aside. */
const MOST_DEATHS = 2;
const POLL_MS = 500;

/** Audits the fleet's repositories until it is told to stop. */
export async function work(fleet: Fleet, request: WorkRequest): Promise<Shift> {
  return new FleetWorker(fleet, request, await checkOutfit(fleet, request.overrides, request.log)).run();
}

class FleetWorker {
  private audited = 0;
  /** Why this worker, and not some repository, can't go on. */
  private fault?: unknown;
  private readonly stopping = new AbortController();

  constructor(
    private readonly fleet: Fleet,
    private readonly request: WorkRequest,
    private readonly outfit: Outfit,
  ) {}

  async run(): Promise<Shift> {
    const { fleet, stopping } = this;
    const { atOnce, leaseMs, signal, log } = this.request;
    const name = `${hostname().replace(/[^\w.-]/g, "_")}-${process.pid}`;
    const worker = new Worker(fleet.name, (job, token) => this.process(job, token), {
      connection: fleet.redis,
      prefix: QUEUE_PREFIX,
      name,
      concurrency: atOnce,
      lockDuration: leaseMs,
      stalledInterval: leaseMs / 2,
      runRetryDelay: leaseMs / 4,
      maxStalledCount: MOST_DEATHS,
    });
    let lastError = "";
    worker.on("error", ({ message }) => {
      if (message !== lastError) log(`The server: ${message}`);
      lastError = message;
    });
    worker.on("completed", ({ id = "" }, { gaps }) => {
      this.audited++;
      // An incomplete audit may be retried, and then needs its login.
      if (gaps.length === 0) fleet.redis.del(fleet.key("login", id)).catch(() => {});
    });
    // Closing starts at once, so that a repository which is handed back is not taken again.
    stopping.signal.addEventListener("abort", () => worker.close());
    signal.addEventListener("abort", () => stopping.abort());
    if (signal.aborted) stopping.abort();
    log(`Worker ${name} has joined the fleet "${fleet.name}".`);
    const ending = await this.untilEnd().finally(() => worker.close());
    if (this.fault) throw this.fault;
    return { audited: this.audited, ending };
  }

  private async untilEnd(): Promise<Shift["ending"]> {
    const { queue } = this.fleet;
    const { signal } = this.stopping;
    while (!signal.aborted) {
      if (this.request.untilDone) {
        const { active, ...queued } = await queue.getJobCounts("active", "waiting", "delayed");
        if (!active && Object.values(queued).every((jobs) => jobs === 0)) return "done";
        if (!active && (await readQuota(this.fleet)).isSpent) return "spent";
      }
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    }
    return "stopped";
  }

  private async process(job: Job, token?: string): Promise<Outcome> {
    const { fleet, request, outfit, stopping } = this;
    // Whoever can write to the server can write a job, so it is checked as if it had never been.
    const { data: repository, error } = Repository.safeParse(job.data);
    if (error) throw new UnrecoverableError(`The job is not valid. ${describeIssues(error).join("; ")}.`);
    const log = (text: string): void => request.log(`${labelOf(repository)}: ${text}`);
    const id = job.id as string;
    log("started.");
    const ended = await attemptAudit(id, repository, {
      ...request,
      ...outfit,
      fleet,
      log,
      signal: stopping.signal,
    }).catch((error) => this.blame(error, log));
    if ("interrupted" in ended) {
      if (ended.fault)
        this.giveUp(cannotRun(`${ended.interrupted}\nCorrect that, then start this worker again.`));
      log(`handed back. ${ended.interrupted}`);
      await job.moveToWait(token);
      throw new WaitingError();
    }
    log(`${ended.gaps.length ? "incomplete" : "done"}, with ${count(ended.bugs, "bug")}.`);
    return ended;
  }

  /** A failure counts against the repository only if the worker itself is in order. */
  private async blame(
    error: unknown,
    log: (text: string) => void,
  ): Promise<{ interrupted: string; fault?: false }> {
    try {
      if ((error as NodeJS.ErrnoException).code === "ENOSPC" || (error as Error).name === "ReplyError")
        throw error;
      await checkOutfit(this.fleet, this.outfit.overrides, () => {});
    } catch (fault) {
      this.giveUp(fault);
      return { interrupted: "This worker can't go on." };
    }
    const known = knownFailureOf(error);
    const text = known?.message ?? `Internal error. Please report it. ${(error as Error).stack ?? error}`;
    const reason = clip(oneLine(withoutKeys(text)), 1000);
    log(`failed. ${reason}`);
    // A new error, because the server is sent the stack too.
    throw Object.assign(new Error(reason), { stack: "" });
  }

  private giveUp(fault: unknown): void {
    this.fault ??= fault;
    this.stopping.abort();
  }
}
