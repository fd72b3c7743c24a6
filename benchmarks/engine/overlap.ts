// A whole standard audit through the API route, with real workspaces and proofs, and a model of fixed delay.
import { setTimeout as sleep } from "node:timers/promises";
import { LLMock, type ToolCall } from "@copilotkit/aimock";
import { driveAudit } from "../../src/app/audit/driving.ts";
import type { Order } from "../../src/engine/order.ts";
import { cached } from "../../src/records/collections.ts";
import { type Size, type Work, workFor } from "./model.ts";
import { makeProject, startAudit } from "./project.ts";
import { simulate } from "./simulate.ts";

const JOBS = 8;
/** One that the mock lists. */
const MODEL = "anthropic/claude-3-5-sonnet-20241022";

export const OVERLAP_COLUMNS = [
  "Files",
  "Orders",
  "Critical path, s",
  `Work / ${JOBS}, s`,
  "Audit, s",
  "Ratio",
  "Proofs begun before reading ended",
];

export async function overlap(scratch: string, size: Size, delayMs: number): Promise<(string | number)[]> {
  const dir = makeProject(scratch, size.files);
  const issued = new Map<string, Order>();
  const begun = new Map<Order, { at: number; calls: ToolCall[] }>();
  const model = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 1e6, journalMaxEntries: 1 });
  model.addFixture({
    match: { predicate: () => true },
    async response({ messages }) {
      const prompt = String(messages[0]?.content);
      const order = [...issued].find(([start]) => prompt.startsWith(start))?.[1] as Order;
      const { at, calls } = cached(begun, order, () => ({
        at: performance.now(),
        calls: callsFor(workFor(order, dir, size)),
      }));
      if (messages.length === 1 && calls.length > 1) return { toolCalls: calls.slice(0, -1) };
      // An order's claims run within its delay, as a real model's do.
      await sleep(Math.max(0, at + delayMs - performance.now()));
      return { toolCalls: calls.slice(-1) };
    },
  });
  Object.assign(process.env, {
    ANTHROPIC_BASE_URL: await model.start(),
    ANTHROPIC_API_KEY: "made-up-for-the-mock",
  });

  const start = performance.now();
  const session = await startAudit(dir, { agent: "api", model: MODEL, jobs: JOBS });
  const driving = await driveAudit(session, {});
  const drive = (order: Order): Promise<boolean> => {
    issued.set(order.spec.prompt(), order);
    return driving.drive(order);
  };
  const { result, orders } = await session.pass({ runsTests: true, drive }).finally(() => model.stop());
  const seconds = (performance.now() - start) / 1000;
  const proven = result?.bugs.filter(({ bug }) => bug.verdict === "proven").length;
  if (proven !== size.bugs || result?.gaps.length)
    throw new Error(`${proven} of ${size.bugs} bugs were proven. ${result?.gaps}`);

  const startsOf = (kind: string): number[] =>
    [...begun].flatMap(([{ spec }, { at }]) => (spec.key.kind === kind ? at : []));
  const readingEnded = Math.max(...startsOf("explore")) + delayMs;
  const early = startsOf("prove").filter((at) => at < readingEnded).length;
  const [path, work] = [await longestChain(scratch, size), orders.length / JOBS].map(
    (turns) => (turns * delayMs) / 1000,
  ) as [number, number];
  return [
    size.files,
    orders.length,
    ...[path, work, seconds].map((time) => time.toFixed(1)),
    (seconds / Math.max(path, work)).toFixed(2),
    `${early} of ${startsOf("prove").length}`,
  ];
}

const call = (name: string, input: object): ToolCall => ({ name, arguments: JSON.stringify(input) });

const callsFor = ({ answer, claims = {} }: Work): ToolCall[] => [
  ...Object.entries(claims).flatMap(([candidate, { test, fix = "" }]) => [
    call("run", { command: `git apply <<'END'\n${test}${fix}END` }),
    call("claim", { candidate }),
  ]),
  call("answer", { answer }),
];

/** The most orders that wait for one another: the rounds it takes to answer all that are open, over and over. */
async function longestChain(scratch: string, size: Size): Promise<number> {
  const session = await startAudit(makeProject(scratch, size.files), { agent: "manual" });
  let open = new Set<string>();
  for (let rounds = 0; ; rounds++) {
    const pass = await simulate(session, size, ({ id }) => open.has(id));
    if (pass.result) return rounds;
    open = new Set(pass.open.map(({ id }) => id));
  }
}
