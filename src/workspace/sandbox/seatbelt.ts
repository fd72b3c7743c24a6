import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { homedir, release, tmpdir } from "node:os";
import { join } from "node:path";
import { unique } from "../../records/collections.ts";
import { cannotRun } from "../../records/failure.ts";
import { Grants } from "../../records/grants.ts";
import { oneLine } from "../../records/text.ts";
import { realPath } from "../files.ts";
import { type ProcessResult, type ProcessSpec, runProcess } from "../process.ts";
import type { Confinement, Sandbox } from "./confinement.ts";
import baseProfile from "./seatbelt.sb?raw";
import selfTestScript from "./seatbelt-self-test.mjs?raw";
import { findToolchains } from "./toolchains.ts";

const DEADLINE_MS = 20_000;
// Name lookups and certificate checks are done by these on a program's behalf.
const NETWORK_RULES = [
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  "(allow system-socket)",
  ...["SystemConfiguration.DNSConfiguration", "SystemConfiguration.configd", "trustd.agent"].map(
    (name) => `(allow mach-lookup (global-name "com.apple.${name}"))`,
  ),
];

/** Tests `sandbox-exec` by using it: Apple doesn't publish the profile language, and changes it. */
export async function openSeatbelt(): Promise<Sandbox | { problem: string }> {
  const fault = await selfTest();
  if (fault) {
    return {
      problem: `sandbox-exec failed its self-test (${fault}). It can't start inside another sandbox, so run proofbook outside your agent's`,
    };
  }
  const name = `sandbox-exec (Darwin ${release()})`;
  return { name, standsInForOrigin: false, overlays: false, privateLoopback: false, run };
}

async function run(spec: ProcessSpec, confinement: Confinement): Promise<ProcessResult> {
  const options = seatbeltOptions(confinement, confinement.grants.network ? [] : await busyPorts());
  // System Integrity Protection keeps DYLD_ variables from acting on this program.
  return runProcess({ ...spec, argv: ["/usr/bin/sandbox-exec", ...options, "--", ...spec.argv] });
}

/** Paths go in as parameters, so that no file name can be read as a rule. */
export function seatbeltOptions(confinement: Confinement, busy: number[]): string[] {
  const { workspace, origin, writable, readable, grants } = confinement;
  const paths: string[] = [];
  // Rules are matched against real paths: /tmp is /private/tmp.
  const under = (path: string): string => `(subpath (param "P${paths.push(realPath(path) ?? path) - 1}"))`;
  const rules = [
    // Either may lie in a system folder.
    `(deny file-read-data ${under(homedir())})`,
    ...readable.map((path) => `(allow file-read* file-read-data ${under(path)})`),
    `(deny file-read-data ${under(origin)})`,
    ...[workspace, ...writable].flatMap((path) => [
      `(allow file-read* file-read-data file-write* ${under(path)})`,
      `(allow network-bind network-inbound (local unix-socket ${under(path)}))`,
    ]),
    ...[workspace, ...writable, ...grants.sockets].map(
      (path) => `(allow network-outbound (remote unix-socket ${under(path)}))`,
    ),
    // There is one loopback for all. What listened before the test began can't be the test's own.
    ...busy
      .filter((port) => !grants.ports.includes(port))
      .map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...(grants.network ? NETWORK_RULES : []),
  ];
  return [...paths.flatMap((path, at) => ["-D", `P${at}=${path}`]), "-p", baseProfile + rules.join("\n")];
}

async function busyPorts(): Promise<number[]> {
  const argv = ["/usr/sbin/netstat", "-an", "-p", "tcp"];
  const { exitCode, stdout, stderr } = await runProcess({ argv, cwd: "/", env: {}, deadlineMs: DEADLINE_MS });
  if (exitCode !== 0) throw cannotRun(`The sandbox can't list this machine's servers: ${oneLine(stderr)}`);
  return listeningPorts(stdout.toString());
}

/** BSD's netstat writes a local address as `127.0.0.1.5432`. */
export const listeningPorts = (netstat: string): number[] =>
  unique([...netstat.matchAll(/\.(\d+)\s+\S+\s+LISTEN\b/g)].map(([, port]) => Number(port)));

/** What went wrong, if anything. */
async function selfTest(): Promise<string | undefined> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "proofbook-self-test-")));
  const [workspace, origin] = [join(folder, "workspace"), join(folder, "origin")];
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    for (const path of [workspace, origin]) mkdirSync(path);
    writeFileSync(join(folder, "hidden"), "");
    const port = String((server.address() as AddressInfo).port);
    const argv = [process.execPath, "--input-type=module", "--eval", selfTestScript, folder, port];
    const readable = findToolchains(origin).programs;
    const { exitCode, stderr } = await run(
      { argv, cwd: workspace, env: {}, deadlineMs: DEADLINE_MS },
      { workspace, origin, readable, writable: [], disposable: [], grants: Grants.parse({}) },
    );
    const passed = exitCode === 0 && existsSync(join(workspace, "written"));
    return passed ? undefined : oneLine(stderr) || `exit code ${exitCode}`;
  } catch (error) {
    return oneLine((error as Error).message);
  } finally {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
