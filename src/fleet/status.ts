import type { Job } from "bullmq";
import { badInput } from "../records/failure.ts";
import { labelOf, Outcome, Repository } from "./job.ts";
import { type Quota, readQuota } from "./quota.ts";
import type { Fleet } from "./server.ts";

const STATES = ["waiting", "running", "done", "incomplete", "set-aside"] as const;

export interface Entry extends Partial<Outcome> {
  id: string;
  /** Its address, and its ref unless that is the default. */
  repository: string;
  state: (typeof STATES)[number];
  /** The worker that has it, or had it last. */
  worker?: string;
  /** Why it is set aside, or why its last attempt failed. */
  reason?: string;
}

export interface FleetStatus {
  fleet: string;
  counts: Record<Entry["state"], number>;
  workers: number;
  quota: Quota;
  repositories: Entry[];
}

const WORKERS_DIED =
  "Workers kept dying, or losing the server, while they had it. It may need more memory than they have.";

export const hasEnded = ({ state }: Entry): boolean => state !== "waiting" && state !== "running";

export async function listEntries({ queue }: Fleet): Promise<Entry[]> {
  // One question for all states, so that a job which moves meanwhile is not missed.
  const jobs = await queue.getJobs(["waiting", "delayed", "active", "completed", "failed"]);
  const active = new Set(await queue.getRanges(["active"], 0, -1));
  return jobs
    .filter((job) => /^\w[\w.-]*$/.test(job?.id ?? ""))
    .map((job) => entryOf(job, active))
    .sort((a, b) => a.repository.localeCompare(b.repository, "en", { numeric: true }));
}

function entryOf(
  { id = "", data, finishedOn, returnvalue, failedReason, processedBy }: Job,
  active: Set<string>,
): Entry {
  const repository = Repository.safeParse(data).data;
  const entry = { id, repository: repository ? labelOf(repository) : id, worker: processedBy };
  const outcome = Outcome.safeParse(returnvalue).data;
  if (outcome) return { ...entry, ...outcome, state: outcome.gaps.length ? "incomplete" : "done" };
  const reason = failedReason?.startsWith("job stalled") ? WORKERS_DIED : failedReason || undefined;
  return { ...entry, reason, state: finishedOn ? "set-aside" : active.has(id) ? "running" : "waiting" };
}

export async function fleetStatus(fleet: Fleet): Promise<FleetStatus> {
  const [repositories, quota, workers] = await Promise.all([
    listEntries(fleet),
    readQuota(fleet),
    fleet.queue.getWorkersCount(),
  ]);
  if (repositories.length === 0)
    throw badInput(
      `The fleet "${fleet.name}" has no repositories. Check --fleet, or run \`proofbook fleet submit\`.`,
    );
  const counts = STATES.map((state) => [state, repositories.filter((entry) => entry.state === state).length]);
  return { fleet: fleet.name, counts: Object.fromEntries(counts), workers, quota, repositories };
}
