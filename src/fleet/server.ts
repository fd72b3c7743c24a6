import { isIP } from "node:net";
import { unescape as unescapeUrl } from "node:querystring";
import { Queue } from "bullmq";
import { Redis, type RedisOptions } from "ioredis";
import { badInput, cannotRun, type KnownFailure } from "../records/failure.ts";
import { readInput } from "../workspace/files.ts";

export interface Whereabouts {
  /** `redis://` or, for TLS, `rediss://`. It may hold a password, so it is never shown. */
  server: string;
  /** The certificate of a private authority. */
  caFile?: string;
  /** One server can hold several fleets. */
  name: string;
}

/** One fleet on one server: its queue of repositories, and the keys beside that. */
export interface Fleet {
  name: string;
  redis: Redis;
  queue: Queue;
  key(...parts: string[]): string;
  /** Runs a script on some of the fleet's keys. */
  run(script: string, keys: string[], args: (string | number | Buffer)[]): Promise<unknown>;
}

export const QUEUE_PREFIX = "proofbook:queue";
const PATIENCE_MS = 10_000;
const LONGEST_RETRY_MS = 3000;

/** With `reconnects`, commands wait for a server that has gone away. The first connection must always succeed. */
export async function withFleet<T>(
  { server, caFile, name }: Whereabouts,
  work: (fleet: Fleet) => Promise<T>,
  { reconnects = false } = {},
): Promise<T> {
  if (!/^\w[\w-]{0,63}$/.test(name)) throw badInput("A fleet's name is up to 64 letters, digits, - and _.");
  const options = optionsFor(server, caFile);
  const place = `${options.host}:${options.port}`;
  let hasConnected = false;
  let firstError: Error | undefined;
  const redis = new Redis({
    ...options,
    lazyConnect: true,
    connectTimeout: PATIENCE_MS,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => (reconnects && hasConnected ? Math.min(100 * tries, LONGEST_RETRY_MS) : null),
  }).on("error", (error) => {
    firstError ??= error;
  });
  // Something that accepts the connection and then says nothing would be waited for without end.
  const timer = setTimeout(() => redis.disconnect(), PATIENCE_MS);
  try {
    await redis.connect().catch((error) => Promise.reject(refusal(place, firstError ?? error)));
    if (firstError) throw refusal(place, firstError);
    clearTimeout(timer);
    hasConnected = true;
    const queue = new Queue(name, { connection: redis, prefix: QUEUE_PREFIX }).on("error", () => {});
    const key = (...parts: string[]): string => ["proofbook:fleet", name, ...parts].join(":");
    const run: Fleet["run"] = (script, keys, args) =>
      redis.call("EVAL", [script, keys.length, ...keys, ...args]);
    return await work({ name, redis, queue, key, run }).catch((error) => {
      if (redis.status === "end") throw cannotRun(`The server at ${place} went away. Run the command again.`);
      throw error?.name === "ReplyError" ? cannotRun(`The server at ${place} says: ${error.message}`) : error;
    });
  } finally {
    clearTimeout(timer);
    // Ending a connection that has ended would keep the process for seconds.
    if (redis.status !== "end") redis.disconnect();
  }
}

function optionsFor(server: string, caFile?: string): RedisOptions {
  const url = URL.canParse(server) ? new URL(server) : undefined;
  if (
    !url?.hostname ||
    !/^(redis|valkey)s?:$/.test(url.protocol) ||
    !/^\/?\d*$/.test(url.pathname + url.search + url.hash)
  )
    throw badInput(
      "The server's address must be redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. Percent-encode the password.",
    );
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const usesTls = /^(rediss|valkeys):$/.test(url.protocol);
  if (caFile && !usesTls) throw badInput("--server-ca needs TLS. Start the server's address with rediss://.");
  const ca = caFile && readInput(caFile, "certificate");
  return {
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: unescapeUrl(url.username) || undefined,
    password: unescapeUrl(url.password) || undefined,
    tls: usesTls ? { ca, servername: isIP(host) ? undefined : host } : undefined,
  };
}

function refusal(place: string, { message }: Error): KnownFailure {
  const remedy = /NOAUTH|WRONGPASS/.test(message)
    ? "Give its password as in redis://:PASSWORD@HOST"
    : /certificate/i.test(message)
      ? "If your own authority signed it, pass --server-ca"
      : "Check that Valkey runs there, and whether it needs rediss:// for TLS";
  return cannotRun(`The server at ${place} can't be used (${message.replace(/\.$/, "")}). ${remedy}.`);
}
