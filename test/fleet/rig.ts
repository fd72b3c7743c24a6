// A fleet on this machine's loopback, for the tests and the benchmark: Valkey, workers, repositories and a model.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { LLMock } from "@copilotkit/aimock";

const children = new Set<ChildProcess>();

export interface Started {
  output: { stdout: string; stderr: string };
  /** Its exit code. */
  ended: Promise<number | null>;
  says(text: string): Promise<void>;
  kill(signal?: NodeJS.Signals): Promise<unknown>;
}

function start(program: string, args: string[], env: NodeJS.ProcessEnv = process.env): Started {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  children.add(child);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].on("data", (chunk) => {
      output[name] += chunk;
      child.emit("output");
    });
  const ended = once(child, "close").then(([code]) => code);
  const all = (): string => output.stdout + output.stderr;
  return {
    output,
    ended,
    says: (text) =>
      new Promise((heard, failed) => {
        child.on("output", () => all().includes(text) && heard()).emit("output");
        ended.then(() => failed(new Error(`${program} ended without saying "${text}":\n${all()}`)), failed);
      }),
    kill(signal = "SIGKILL") {
      child.kill(signal);
      return ended;
    },
  };
}

export function killAll(): void {
  for (const child of children) child.kill("SIGKILL");
}

export const startProofbook = (args: string[], env: NodeJS.ProcessEnv): Started =>
  start(process.execPath, [resolve("dist/proofbook.js"), ...args], env);

export interface Valkey {
  port: number;
  /** Kills it, and starts it again from its files. */
  restart(): Promise<void>;
}

/** With `tls`, it signs its own certificate, `cert.pem`. */
export async function startValkey(dir: string, { password = "", tls = false } = {}): Promise<Valkey> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const settings: Record<string, string | number> = {
    dir,
    bind: "127.0.0.1",
    appendonly: "yes",
    requirepass: password,
    port: tls ? 0 : port,
    ...(tls && {
      "tls-port": port,
      "tls-auth-clients": "no",
      "tls-cert-file": "cert.pem",
      "tls-key-file": "key.pem",
    }),
  };
  const certify =
    "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
  if (tls) execFileSync("openssl", certify.split(" "), { cwd: dir, stdio: "ignore" });
  const launch = async (): Promise<Started> => {
    const started = start(
      "valkey-server",
      Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    );
    await started.says("Ready to accept connections");
    return started;
  };
  let server = await launch();
  return {
    port,
    async restart() {
      await server.kill();
      server = await launch();
    },
  };
}

/** A repository of one commit. Each module is a unit with one bug, which is a security bug if its name says so. */
export function makeRepository(dir: string, modules: string[], more: Record<string, string> = {}): string {
  const padding =
    modules.length > 1 ? "// Padding, so that this file is a unit of its own.\n".repeat(300) : "";
  const files = {
    "package.json": '{ "scripts": { "test": "node --test" } }\n',
    ...Object.fromEntries(
      modules.map((name) => [`src/${name}.js`, `exports.larger = (a, b) => (a < b ? a : b);\n${padding}`]),
    ),
    ...more,
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
  for (const command of [
    "init -qb main",
    "add -Af",
    "-c user.name=Test -c user.email=test@localhost commit -qm Start",
  ])
    execFileSync("git", command.split(" "), { cwd: dir, env });
  return dir;
}

export interface Model {
  /** The options that make a worker use it. */
  flags: string[];
  /** Every order that reached it, such as `explore cart`. */
  orders: string[];
  stop(): Promise<void>;
}

/** Finds and proves the bug of each module, except in one named `sound…`. `hold` decides when an order is answered. */
export async function startModel(hold: (order: string) => unknown = () => {}): Promise<Model> {
  const orders: string[] = [];
  const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 4000, journalMaxEntries: 1 });
  mock.addFixture({
    match: { predicate: () => true },
    async response({ messages, tools = [] }) {
      const prompt = JSON.stringify(messages.filter(({ role }) => role === "user"));
      const kind = tools.some((tool) => tool.function.name === "claim") ? "prove" : "explore";
      const name = /src\/(\w+)\.js/.exec(prompt)?.[1] ?? "";
      if (!messages.some(({ role }) => role === "assistant")) {
        orders.push(`${kind} ${name}`);
        await hold(`${kind} ${name}`);
      }
      const calls =
        (kind === "prove" ? proving : exploring)(name)[
          messages.filter(({ role }) => role === "assistant").length
        ] ?? {};
      return {
        toolCalls: Object.entries(calls).map(([name, input]) => ({ name, arguments: JSON.stringify(input) })),
        usage: { prompt_tokens: 100, completion_tokens: 10 },
      };
    },
  });
  const url = await mock.start();
  return {
    orders,
    flags: ["--agent", "api", "--model", "gpt-4", "--base-url", `${url}/v1`],
    stop: () => mock.stop(),
  };
}

/** The tools that each turn calls, with their inputs. */
type Turns = Record<string, object>[];

function exploring(name: string): Turns {
  const candidate = {
    title: `${name} gives the <b>smaller</b> number`,
    severity: "HIGH",
    location: { path: `src/${name}.js`, line: 1, quote: "a < b ? a : b" },
    intent: null,
    expected: "The larger number.",
    actual: "The smaller one.",
    reproduction: "larger(1, 2)",
    security: name.includes("security"),
  };
  return [{ answer: { notes: "Read it all.", candidates: name.startsWith("sound") ? [] : [candidate] } }];
}

function proving(name: string): Turns {
  const test = `require("node:test")("larger", () => require("node:assert").equal(require("../src/${name}").larger(1, 2), 2));\n`;
  return [
    {
      write: { path: `test/${name}.test.js`, content: test },
      run: { command: `sed -i.old 's/a < b/a > b/' src/${name}.js && rm src/${name}.js.old` },
      claim: { candidate: "C1" },
    },
    {
      answer: {
        results: [{ candidate: "C1", outcome: "claimed", duplicateOf: null, explanation: "Corrected." }],
      },
    },
  ];
}
