import { evenBatches } from "../records/collections.ts";
import { badInput } from "../records/failure.ts";
import type { Effort } from "../records/plan.ts";
import { unpin } from "./checkpoint.ts";
import { idOf, type Repository } from "./job.ts";
import type { Listed } from "./list.ts";
import { type Limits, readQuota, setLimits } from "./quota.ts";
import type { Fleet } from "./server.ts";
import { type Entry, hasEnded, listEntries } from "./status.ts";

export interface SubmitRequest extends Limits {
  effort?: Effort;
  /** Audits those that have ended again, wherever their refs point now. */
  again?: boolean;
  /** How often a repository may fail before it is set aside. */
  attempts: number;
}

export interface Submitted {
  added: number;
  again: number;
  /** Those that the fleet had already, and that stay as they are. */
  known: number;
  /** Whether the server writes each change to disk. */
  isDurable: boolean;
}

const FIRST_BACKOFF_MS = 30_000;
const BATCH = 1000;

/** Queues the repositories that the fleet lacks. A submission that was cut off can simply be repeated. */
export async function submit(fleet: Fleet, list: Listed[], request: SubmitRequest): Promise<Submitted> {
  const { redis, queue, key } = fleet;
  const { effort, attempts, again } = request;
  if ((request.totalBudget ?? (await readQuota(fleet)).budget) === undefined)
    throw badInput(
      "A new fleet needs a budget for all its audits. Pass --total-budget 500M, 300usd, 5000orders or none.",
    );
  await setLimits(fleet, request);

  const wanted = new Map(list.map((listed) => [idOf({ url: listed.url, ref: listed.ref }), listed]));
  const dataOf = ({ url, ref }: Listed): Repository => ({ url, ref, effort });
  await Promise.all(
    [...wanted].map(([id, { login }]) =>
      login ? redis.hset(key("login", id), login) : redis.del(key("login", id)),
    ),
  );
  const entries = (await listEntries(fleet)).filter(({ id }) => wanted.has(id));
  const known = new Set(entries.map(({ id }) => id));
  const opts = { attempts, backoff: { type: "exponential", delay: FIRST_BACKOFF_MS } };
  const jobs = [...wanted]
    .filter(([id]) => !known.has(id))
    .map(([jobId, listed]) => ({ name: "audit", data: dataOf(listed), opts: { ...opts, jobId } }));
  for (const batch of evenBatches(jobs, BATCH)) await queue.addBulk(batch);

  const repeated = again ? entries.filter(hasEnded) : [];
  await Promise.all(
    repeated.map(async (entry) => {
      await unpin(fleet, entry.id);
      await requeue(fleet, entry, dataOf(wanted.get(entry.id) as Listed));
    }),
  );
  const isDurable = !/^aof_enabled:0/m.test(await redis.info("persistence"));
  return { added: jobs.length, again: repeated.length, known: known.size - repeated.length, isDurable };
}

/** Queues what was set aside or is incomplete. Each goes on from its checkpoint. */
export async function retry(fleet: Fleet): Promise<number> {
  const unfinished = (await listEntries(fleet)).filter(
    ({ state }) => state === "set-aside" || state === "incomplete",
  );
  await Promise.all(unfinished.map((entry) => requeue(fleet, entry)));
  return unfinished.length;
}

async function requeue({ redis, queue }: Fleet, { id, state }: Entry, data?: Repository): Promise<void> {
  const job = await queue.getJob(id);
  if (data) await job?.updateData({ ...data, effort: data.effort ?? job.data.effort });
  // BullMQ keeps its count of stalls through a retry, so the next worker to die would set the job aside at once.
  await redis.hdel(queue.toKey(id), "stc");
  await job?.retry(state === "set-aside" ? "failed" : "completed", { resetAttemptsMade: true });
}

/** Deletes all that the server holds of the fleet. */
export async function clear({ redis, queue, key }: Fleet): Promise<void> {
  if ((await queue.getActiveCount()) > 0 && (await queue.getWorkersCount()) > 0)
    throw badInput("Audits are running. Stop the workers first.");
  await queue.obliterate({ force: true });
  for await (const keys of redis.scanStream({ match: key("*"), count: BATCH }))
    if (keys.length) await redis.unlink(keys);
}
