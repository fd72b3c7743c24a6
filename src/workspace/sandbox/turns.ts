import { join } from "node:path";
import { unique } from "../../records/collections.ts";
import type { Grants } from "../../records/grants.ts";
import { fingerprint } from "../../records/hash.ts";
import { realPath } from "../files.ts";
import { withLock } from "../locks.ts";
import { cacheHome, type Project } from "../project.ts";
import type { Sandbox } from "./confinement.ts";

/** Names for what a command shares with others. Two projects that are granted one port get one name. */
export function sharedThings(project: Project, sandbox: Sandbox, grants: Grants): string[] {
  const things = [
    ...(!sandbox.privateLoopback || grants.network ? [`loopback ${project.root}`] : []),
    ...grants.ports.map((port) => `port ${port}`),
    ...grants.sockets.map((path) => `socket ${realPath(path) ?? path}`),
    ...(grants.service ? [`service ${grants.service.start}`] : []),
  ];
  // Everyone locks in one order, so that no two wait for each other.
  return unique(things).sort();
}

/** Does the work while no other command, of this process or another, uses any of these things. */
export function inTurn<T>([first, ...rest]: string[], work: () => Promise<T>): Promise<T> {
  if (first === undefined) return work();
  return withLock(join(cacheHome(), "turns", fingerprint(first).slice(0, 16)), () => inTurn(rest, work));
}
