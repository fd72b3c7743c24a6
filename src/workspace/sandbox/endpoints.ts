import { connect, type NetConnectOpts, type Socket } from "node:net";
import { EXIT, KnownFailure } from "../../records/failure.ts";
import type { Grants } from "../../records/grants.ts";
import { realPath, statsOf } from "../files.ts";

/** Code may swallow a failed connection and give a wrong answer, so no run without its service is judged. */
export class ServiceDown extends KnownFailure {
  constructor(endpoint: string) {
    super(
      `Nothing answers on the granted ${endpoint}. Start the service, or drop the grant.`,
      EXIT.incomplete,
    );
  }
}

const CONNECT_DEADLINE_MS = 10_000;

function open(options: NetConnectOpts): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...options, allowHalfOpen: true, timeout: CONNECT_DEADLINE_MS });
    socket.on("error", reject);
    socket.once("timeout", () => socket.destroy(new Error("The connection timed out")));
    socket.once("connect", () => resolve(socket.setTimeout(0)));
  });
}

/** A server on "localhost" may listen on either family. */
export const connectToPort = (port: number): Promise<Socket> =>
  open({ host: "127.0.0.1", port, noDelay: true }).catch(() => open({ host: "::1", port, noDelay: true }));

const answers = (connection: Promise<Socket>): Promise<boolean> =>
  connection.then(
    (socket) => Boolean(socket.destroy()),
    // A datagram socket is there, but takes no connections.
    (error: NodeJS.ErrnoException) => error.code === "EPROTOTYPE",
  );

/** The first granted port or socket on which nothing listens. A folder of sockets only has to exist. */
export async function firstSilent({ ports, sockets }: Grants): Promise<string | undefined> {
  for (const port of ports) if (!(await answers(connectToPort(port)))) return `port ${port}`;
  for (const path of sockets) {
    const isFolder = statsOf(realPath(path) ?? path)?.isDirectory();
    if (!isFolder && !(await answers(open({ path })))) return `socket ${path}`;
  }
  return undefined;
}

export async function requireAnswers(grants: Grants): Promise<void> {
  const silent = await firstSilent(grants);
  if (silent) throw new ServiceDown(silent);
}
