import { join } from "node:path";
import type { Policy } from "../fleet/attempt.ts";
import { collect, OVERVIEW } from "../fleet/collect.ts";
import { readList } from "../fleet/list.ts";
import { describeBugs, describeCounts, describeSpending, repositories } from "../fleet/overview.ts";
import { type Limits, type Quota, readQuota, setLimits } from "../fleet/quota.ts";
import { type Whereabouts, withFleet } from "../fleet/server.ts";
import { type Entry, type FleetStatus, fleetStatus } from "../fleet/status.ts";
import { clear, retry, type SubmitRequest, submit } from "../fleet/submit.ts";
import { type WorkRequest, work } from "../fleet/worker.ts";
import { badInput, EXIT } from "../records/failure.ts";
import { count, listSome, oneLine } from "../records/text.ts";
import { type AgentFlags, overridesWithAgent } from "./agent-options.ts";
import type { Response } from "./respond.ts";

interface FleetFlags {
  server?: string;
  serverCa?: string;
  fleet: string;
}

type WorkFlags = FleetFlags &
  AgentFlags &
  Pick<WorkRequest, "atOnce" | "untilDone" | "install" | "allowUnproven"> &
  Partial<Pick<Policy, "allowLocal">> & { lease: number };

const ENTRIES_LISTED = 20;

function whereabouts({ server, serverCa, fleet }: FleetFlags): Whereabouts {
  if (!server)
    throw badInput("Name the Valkey server with --server or PROOFBOOK_FLEET_SERVER, as redis://HOST:PORT.");
  return { server, caFile: serverCa, name: fleet };
}

const done = (data: object, ...lines: (string | false)[]): Response => ({
  data,
  lines: lines.filter((line) => line !== false),
  exitCode: EXIT.done,
});

export async function submitCommand(file: string, flags: FleetFlags & SubmitRequest): Promise<Response> {
  const { repositories: list, headings } = readList(file);
  const submitted = await withFleet(whereabouts(flags), (fleet) => submit(fleet, list, flags));
  const { added, again, known, isDurable } = submitted;
  return done(
    submitted,
    headings.length > 0 && `Skipped as a heading: line ${listSome(headings.map(String), 8)}.`,
    `Queued ${repositories(added + again)}. \`proofbook fleet work\` audits them.`,
    known > 0 &&
      `The fleet already has ${repositories(known)} of the list; --again repeats an audit that has ended.`,
    !isDurable &&
      "The server keeps no append-only file, so its crash could lose paid answers. Start it with --appendonly yes.",
  );
}

export async function workCommand(flags: WorkFlags): Promise<Response> {
  const place = whereabouts(flags);
  // It may hold the server's password, and an agent inherits this process's variables.
  delete process.env.PROOFBOOK_FLEET_SERVER;
  const log = (text: string): void =>
    void process.stderr.write(`${new Date().toISOString()} ${oneLine(text)}\n`);
  const stopping = new AbortController();
  const stop = (): void => {
    if (stopping.signal.aborted) process.exit(EXIT.incomplete);
    log("Stopping once the open orders are answered. A second signal stops at once.");
    stopping.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  const { atOnce, untilDone, install, allowUnproven, allowLocal = [], lease } = flags;
  const request = { atOnce, untilDone, install, allowUnproven, allowLocal, leaseMs: 1000 * lease, log };
  const shift = await withFleet(
    place,
    (fleet) => work(fleet, { ...request, overrides: overridesWithAgent(flags), signal: stopping.signal }),
    { reconnects: true },
  );
  const isSpent = shift.ending === "spent";
  const response = done(
    shift,
    `This worker audited ${repositories(shift.audited)}.`,
    isSpent && BUDGET_IS_SPENT,
  );
  return { ...response, exitCode: isSpent ? EXIT.incomplete : EXIT.done };
}

const BUDGET_IS_SPENT =
  "The budget does not reach for another order. Raise it with `proofbook fleet limit --total-budget`.";

function quotaLines(quota: Quota): (string | false)[] {
  const { rate, nextTurn, isSpent } = quota;
  const isHeld = nextTurn > Date.now() + 60_000;
  return [
    `${describeSpending(quota)}${rate ? ` At most ${count(rate, "order")} start in a minute.` : ""}`,
    isHeld && `The provider's quota is used up. Workers go on at ${new Date(nextTurn).toLocaleString()}.`,
    isSpent && BUDGET_IS_SPENT,
  ];
}

function section(
  { repositories: all }: FleetStatus,
  title: string,
  noteOn: (entry: Entry) => string | false | undefined,
): string[] {
  const lines = all.flatMap((entry) => (noteOn(entry) ? `  ${entry.repository}: ${noteOn(entry)}` : []));
  const more =
    lines.length > ENTRIES_LISTED ? [`  and ${lines.length - ENTRIES_LISTED} more, which --json lists`] : [];
  return lines.length ? ["", title, ...lines.slice(0, ENTRIES_LISTED), ...more] : [];
}

export async function statusCommand(flags: FleetFlags): Promise<Response> {
  const status = await withFleet(whereabouts(flags), fleetStatus);
  const { counts, workers, quota } = status;
  return done(
    status,
    `${describeCounts(status)} ${count(workers, "worker")} connected.`,
    ...quotaLines(quota),
    ...section(status, "Running:", ({ state, worker }) => state === "running" && `on ${worker}`),
    ...section(status, "To be tried again:", ({ state, reason }) => state === "waiting" && reason),
    ...section(status, "Incomplete:", ({ gaps }) => gaps?.[0]),
    ...section(status, "Set aside:", ({ state, reason }) => state === "set-aside" && reason),
    counts.incomplete + counts["set-aside"] > 0 && "\nRemove the causes, then run `proofbook fleet retry`.",
  );
}

export async function limitCommand(flags: FleetFlags & Limits): Promise<Response> {
  const quota = await withFleet(whereabouts(flags), (fleet) =>
    setLimits(fleet, flags).then(() => readQuota(fleet)),
  );
  return done(quota, ...quotaLines(quota));
}

export async function retryCommand(flags: FleetFlags): Promise<Response> {
  const queued = await withFleet(whereabouts(flags), retry);
  return done({ queued }, `Queued ${repositories(queued)} again.`);
}

export async function collectCommand(
  dir: string,
  flags: FleetFlags & { private?: boolean },
): Promise<Response> {
  const collection = await withFleet(whereabouts(flags), (fleet) =>
    collect(fleet, dir, { withPrivate: flags.private }),
  );
  const response = done(
    collection,
    `${describeCounts(collection)} ${describeBugs(collection)}`,
    Boolean(flags.private) && "The folders may hold security bugs. The report across them shows none.",
    `Report: ${join(dir, OVERVIEW.page)}`,
  );
  const isComplete = collection.counts.done === collection.repositories.length;
  return { ...response, exitCode: isComplete ? EXIT.done : EXIT.incomplete };
}

export async function clearCommand(flags: FleetFlags): Promise<Response> {
  await withFleet(whereabouts(flags), clear);
  return done({ cleared: flags.fleet }, `The fleet "${flags.fleet}" is deleted from the server.`);
}
