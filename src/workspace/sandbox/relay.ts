import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { ProcessSpec } from "../process.ts";
import { connectToPort } from "./endpoints.ts";
import innerEnd from "./relay-inner.mjs?raw";

/** Where the sandbox shows the relay's sockets. */
export const RELAY_FOLDER = "/run/proofbook-ports";
// The path of a Unix socket must fit in 108 bytes.
const LONGEST_TMPDIR = 70;

/**
 * The outer end of the relay: a folder with one Unix socket per port. The socket alone decides where a
 * connection goes, so nothing that a test sends can lead to another port.
 */
export async function withRelay<T>(ports: number[], work: (folder: string) => Promise<T>): Promise<T> {
  const parent = Buffer.byteLength(tmpdir()) > LONGEST_TMPDIR ? "/tmp" : tmpdir();
  const folder = mkdtempSync(join(parent, "proofbook-ports-"));
  const removeFolder = (): void => rmSync(folder, { recursive: true, force: true });
  const forget = onExit(removeFolder);
  const connections = new Set<Socket>();
  const forward = async (inner: Socket, port: number): Promise<void> => {
    connections.add(inner);
    inner.on("error", () => {}).once("close", () => connections.delete(inner));
    const outer = await connectToPort(port).catch(() => undefined);
    if (!outer || inner.destroyed) return void [inner.destroy(), outer?.destroy()];
    outer.on("error", () => inner.destroy());
    inner.once("close", () => outer.destroySoon());
    inner.pipe(outer).pipe(inner);
  };
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (inner) => forward(inner, port)).listen(join(folder, String(port))),
  );
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return await work(folder);
  } finally {
    for (const server of servers) server.close();
    for (const connection of connections) connection.destroy();
    forget();
    removeFolder();
  }
}

/** The command, started by the relay's inner end. Its variables travel packed, since NODE_OPTIONS may be one. */
export const behindRelay = (spec: ProcessSpec, ports: number[]): ProcessSpec => ({
  ...spec,
  argv: [process.execPath, "--input-type=module", "--eval", innerEnd, "--", ...spec.argv],
  env: { PROOFBOOK_RELAY: JSON.stringify({ folder: RELAY_FOLDER, ports, env: spec.env }) },
});
