import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { onExit } from "signal-exit";

export interface ProcessSpec {
  argv: readonly string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  deadlineMs: number;
  /** A line of standard output that passes this test brings the deadline forward to now. */
  givesUpAt?: (line: string) => boolean;
  input?: string | Uint8Array;
  /** Readable on descriptor 3. Unlike arguments, it shows in no process list. */
  privateInput?: Uint8Array;
  outputLimit?: number;
  /** Lets a daemon that the command starts outlive it. Its output must then go to a file. */
  keepChildren?: boolean;
}

export interface ProcessResult {
  ending: "exited" | "timed-out" | "output-limit" | "not-started";
  /** Null when a signal ended the process. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
  durationMs: number;
}

export const OUTPUT_LIMIT = 64 * 2 ** 20;
const GRACE_MS = 1000;

const liveGroups = new Set<number>();
onExit(() => {
  for (const group of liveGroups) signalGroup(group, "SIGKILL");
});

/** The only place that starts a process. It runs in a group of its own, and the whole group ends with it. */
export async function runProcess(spec: ProcessSpec): Promise<ProcessResult> {
  const [program = "", ...args] = spec.argv;
  if (holdsNul(spec)) return notStarted(program, "a NUL in its arguments or variables");
  const pipeFor = (input: unknown): "ignore" | "pipe" => (input === undefined ? "ignore" : "pipe");
  let child: ChildProcess;
  try {
    child = spawn(program, args, {
      cwd: spec.cwd,
      env: spec.env,
      stdio: [pipeFor(spec.input), "pipe", "pipe", pipeFor(spec.privateInput)],
      detached: true,
    });
    // Some causes are thrown, and the others come as an event.
    if (child.pid === undefined) await once(child, "spawn");
  } catch (error) {
    return notStarted(program, (error as NodeJS.ErrnoException).code ?? "unknown cause");
  }
  feed(child.stdin, spec.input);
  feed(child.stdio[3] as Writable | null, spec.privateInput);
  return supervise(child, spec);
}

async function supervise(child: ChildProcess, spec: ProcessSpec): Promise<ProcessResult> {
  const started = performance.now();
  const group = child.pid as number;
  let ending: ProcessResult["ending"] = "exited";
  const end = (cause: ProcessResult["ending"]): void => {
    if (ending !== "exited") return;
    ending = cause;
    if (!liveGroups.has(group)) return;
    signalGroup(group, "SIGTERM");
    setNextStep(GRACE_MS, () => signalGroup(group, "SIGKILL"));
  };
  let timer: NodeJS.Timeout | undefined;
  const setNextStep = (afterMs: number, step: () => void): void => {
    clearTimeout(timer);
    timer = setTimeout(step, afterMs);
  };
  liveGroups.add(group);
  setNextStep(spec.deadlineMs, () => end("timed-out"));
  const [stdout, stderr] = [child.stdout as Readable, child.stderr as Readable];
  const limit = spec.outputLimit ?? OUTPUT_LIMIT;
  const output = collect(stdout, limit, () => end("output-limit"));
  const errors = collect(stderr, limit, () => end("output-limit"));
  if (spec.givesUpAt)
    createInterface(stdout).on("line", (line) => spec.givesUpAt?.(line) && end("timed-out"));
  child.once("exit", () => {
    if (!spec.keepChildren || ending !== "exited") signalGroup(group, "SIGKILL");
    liveGroups.delete(group);
    // A process that left the group can hold the pipes open for ever. What they hold now is read first.
    setNextStep(GRACE_MS, () => setImmediate(() => child.stdio.map((pipe) => pipe?.destroy())));
  });
  await once(child, "close");
  clearTimeout(timer);
  return {
    ending,
    exitCode: child.exitCode,
    stdout: Buffer.concat(output),
    stderr: Buffer.concat(errors).toString(),
    durationMs: Math.round(performance.now() - started),
  };
}

/** A command may end without reading its input, which is no failure. */
function feed(pipe: Writable | null, input: string | Uint8Array | undefined): void {
  pipe?.on("error", () => {}).end(input);
}

/** The list that fills with a pipe's first `limit` bytes. */
function collect(pipe: Readable, limit: number, onExcess: () => void): Buffer[] {
  const chunks: Buffer[] = [];
  let room = limit;
  pipe.on("data", (chunk: Buffer) => {
    chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    if (room >= 0) return;
    pipe.destroy();
    onExcess();
  });
  return chunks;
}

/** For clean-up while this process ends, when nothing can be awaited. Says whether the command succeeded. */
export function runBlocking(spec: ProcessSpec): boolean {
  const {
    argv: [program = "", ...args],
    cwd,
    env,
    deadlineMs,
  } = spec;
  const limits = { timeout: deadlineMs, killSignal: "SIGKILL" } as const;
  return !holdsNul(spec) && spawnSync(program, args, { cwd, env, stdio: "ignore", ...limits }).status === 0;
}

export const holdsNul = ({ argv, env }: ProcessSpec): boolean =>
  [...argv, ...Object.entries(env).flat()].some((text) => text?.includes("\0"));

export const notStarted = (program: string, cause: string): ProcessResult => ({
  ending: "not-started",
  exitCode: null,
  stdout: Buffer.alloc(0),
  stderr: `${program} could not be started (${cause})`,
  durationMs: 0,
});

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // The group has already ended.
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
