import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const PROOFBOOK = resolve("dist/proofbook.js");
export const SCRATCH = mkdtempSync(join(tmpdir(), "proofbook-benchmark-"));

export const emptyFolder = (): string => mkdtempSync(join(SCRATCH, "folder-"));

export interface Timing {
  seconds: number;
  stdout: string;
}

export interface Setting {
  cwd: string;
  /** Where proofbook keeps what it has worked out, and its compiled code. An empty folder makes a run cold. */
  cache: string;
}

// Extra certificates alone can triple a bare Node start, which would flatter every ratio to it.
const { NODE_EXTRA_CA_CERTS, NODE_OPTIONS, ...INHERITED } = process.env as Record<string, string>;

const environmentOf = ({ cache }: Setting): Record<string, string> => ({
  ...INHERITED,
  PROOFBOOK_CACHE_DIR: cache,
  XDG_CACHE_HOME: cache,
});

/** Runs Node, and throws unless it ends as expected: a command that fails early would look fast. */
export function timeNode(setting: Setting, args: string[], exitCodes = [0]): Timing {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: setting.cwd,
    env: environmentOf(setting),
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - start) / 1000;
  if (!exitCodes.some((code) => code === status))
    throw new Error(`${args.join(" ")} ended with ${status}:\n${stderr}${stdout.slice(0, 1000)}`);
  return { seconds, stdout };
}

/** Also has the process, and any Node process that it forks, note its peak resident memory. Gives the largest. */
export function timeAndWeigh(
  setting: Setting,
  args: string[],
  exitCodes?: number[],
): Timing & { megabytes: number } {
  const folder = emptyFolder();
  const [hook, log] = [join(folder, "hook.cjs"), join(folder, "kilobytes")];
  const note = `require("fs").appendFileSync(${JSON.stringify(log)}, process.resourceUsage().maxRSS + " ")`;
  writeFileSync(hook, `process.on("exit", () => ${note});`);
  const timing = timeNode(setting, ["--require", hook, ...args], exitCodes);
  return { ...timing, megabytes: Math.max(...readFileSync(log, "utf8").split(" ").map(Number)) / 1024 };
}

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export interface Server {
  /** Until it has answered the handshake. */
  startSeconds: number;
  time(tool: string, input?: object): Promise<number>;
}

export async function withServer<T>(setting: Setting, use: (server: Server) => Promise<T>): Promise<T> {
  const timed = async (work: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await work();
    return (performance.now() - start) / 1000;
  };
  const client = new Client({ name: "benchmark", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [PROOFBOOK, "mcp"],
    env: environmentOf(setting),
  });
  const call = async (name: string, input = {}): Promise<void> => {
    const request = { name, arguments: { dir: setting.cwd, ...input } };
    const { isError, content } = await client.callTool(request, { timeout: 600_000 });
    if (isError) throw new Error(`The tool ${name} failed: ${JSON.stringify(content)}`);
  };
  try {
    const startSeconds = await timed(() => client.connect(transport));
    return await use({ startSeconds, time: (tool, input) => timed(() => call(tool, input)) });
  } finally {
    await client.close();
  }
}
