import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { Driver } from "../../src/engine/driver.ts";
import { retry, runPass } from "../../src/engine/engine.ts";
import { Meter } from "../../src/engine/meter.ts";
import { Store } from "../../src/engine/store.ts";
import { parseBudget } from "../../src/records/spending.ts";
import { tempFolder } from "../support/project.ts";

const usage = { input_tokens: 900, output_tokens: 100, cached_tokens: 5000 };
const setback = (cause, more = {}) => ({ setback: { cause, message: "The provider said no.", ...more } });
const orderOf = (kind, path) => ({
  key: { kind, version: 1, path: String(path), inputs: null },
  title: `${kind} ${path}`,
  role: kind,
  access: kind === "write" ? "write" : "probe",
  prompt: () => "",
  schema: z.number(),
  check: (value) => ({ value, dropped: [] }),
});

/** Each unit is read, and then `writes` orders follow from it. `model` may give a setback instead of an answer. */
function world({ units = 1, writes = 0, model = () => undefined, think = () => sleep(5) } = {}) {
  const store = new Store(tempFolder("store"));
  const agent = { name: store.folder };
  const [calls, inFlight] = [[], []];
  let running = 0;
  const attempt = async (order) => {
    const nth = calls.push(order.spec.title);
    inFlight.push(++running);
    await think();
    running--;
    const reply = model(nth, order.spec.title) ?? { text: "1", usage };
    if ("text" in reply) order.submit(reply.text, "test");
    return reply;
  };
  const pipeline = (engine) =>
    Promise.all(
      Array.from({ length: units }, async (_, unit) => {
        const read = await engine.order(orderOf("read", unit));
        const follow = Array.from({ length: "failure" in read ? 0 : writes }, (_, nth) =>
          engine.order(orderOf("write", `${unit}.${nth}`)),
        );
        return [read, ...(await Promise.all(follow))];
      }),
    );
  const drive = async (options = {}) => {
    retry(store, "run");
    const meter = new Meter(store, "run");
    const driver = new Driver({
      agentFor: () => agent,
      attempt,
      meter,
      jobs: 4,
      waits: false,
      backoffMs: 1,
      ...options,
    });
    const pass = await runPass(
      { store, run: { id: "run", snapshot: "a" }, runsTests: true, drive: driver.drive },
      pipeline,
    );
    return { ...pass, paused: driver.paused, meter };
  };
  return { store, calls, inFlight, drive };
}

test("a budget of ten calls makes no eleventh, even after a resume, and the rest are listed", async () => {
  const { calls, drive } = world({ writes: 200 });
  const budget = parseBudget("10orders");
  await drive({ budget });
  const { result } = await drive({ budget });
  expect(calls).toHaveLength(10);
  expect(result[0].filter(({ failure }) => /budget of 10 orders/.test(failure))).toHaveLength(191);
  await drive({ budget: parseBudget("12orders") });
  expect(calls).toHaveLength(12);
});

test("under a budget the first units are finished, not all of them begun", async () => {
  // So quick that the first answer comes while the other orders are still finding that they must wait for it.
  const { calls, drive } = world({ units: 100, writes: 1, think: nextTurn });
  const { meter } = await drive({ budget: parseBudget("150k"), jobs: 8 });
  const done = (kind) =>
    calls.filter((title) => title.startsWith(kind)).map((title) => Number.parseInt(title.split(" ")[1], 10));
  expect(meter.spent("tokens")).toBe(150_000);
  expect(done("read")).toEqual(Array.from({ length: 75 }, (_, unit) => unit));
  expect(done("write")).toEqual(done("read"));
});

test("a call that a kill cut short still counts", async () => {
  const { store, calls, drive } = world();
  new Meter(store, "run").begin({ id: "read-1", kind: "read" }, "test");
  await drive({ budget: parseBudget("100k") });
  expect(calls).toEqual([]);
});

test("it costs what was expected of it, whatever later calls cost, in minutes too", () => {
  const { store } = world();
  vi.useFakeTimers({ toFake: ["Date"] });
  new Meter(store, "run").begin({ id: "read-1", kind: "read" }, "test");
  vi.advanceTimersByTime(3_600_000);
  const meter = new Meter(store, "run");
  const minutes = meter.spent("minutes");
  vi.useRealTimers();
  meter.begin({ id: "read-2", kind: "read" }, "test")({ usage, reached_model: true });
  expect([minutes, meter.spent("tokens"), meter.total().tokens]).toEqual([4, 61_000, 61_000]);
});

test("a rate limit lowers the concurrency, costs nothing, and is retried", async () => {
  const { inFlight, drive } = world({
    units: 12,
    model: (nth) => (nth <= 8 ? setback("rate-limit", { retryAfterMs: 50 }) : undefined),
  });
  const { result, meter } = await drive({ jobs: 8 });
  expect(result.flat().map(({ value }) => value)).toEqual(Array(12).fill(1));
  expect([Math.max(...inFlight.slice(0, 8)), Math.max(...inFlight.slice(8, 16))]).toEqual([
    8,
    expect.toSatisfy((most) => most <= 5),
  ]);
  expect(meter.byPhase()).toMatchObject([{ phase: "read", calls: 12, tokens: 12_000, cachedTokens: 60_000 }]);
});

test.each([
  ["setup", 1],
  ["quota", 1],
  ["rate-limit", 6],
  ["timeout", 3],
  ["error", 3],
])("a lasting %s pauses the run with the order still open, and it resumes later", async (cause, attempts) => {
  let isDown = true;
  const { calls, drive } = world({ model: () => (isDown ? setback(cause) : undefined) });
  const stopped = await drive();
  expect([stopped.paused.cause, stopped.result, stopped.open.length, calls.length]).toEqual([
    cause,
    undefined,
    1,
    attempts,
  ]);
  isDown = false;
  expect((await drive()).result).toMatchObject([[{ value: 1 }]]);
});

test("when told to wait, an exhausted quota is slept through", async () => {
  const { drive } = world({
    model: (nth) => (nth === 1 ? setback("quota", { retryAfterMs: 30 }) : undefined),
  });
  expect(await drive({ waits: true })).toMatchObject({ paused: undefined, result: [[{ value: 1 }]] });
});

test("one order that always fails is given up, and the others go on", async () => {
  const { drive } = world({
    units: 6,
    model: (_, title) => (title === "read 0" ? setback("error") : undefined),
  });
  const { result, paused } = await drive();
  expect([paused, result[0][0].failure, result[5][0].value]).toEqual([
    undefined,
    expect.stringContaining("failed 3 times"),
    1,
  ]);
});

test("prose is refused, and never taken for an answer", async () => {
  const { calls, drive } = world({ model: () => ({ text: "No findings.", usage }) });
  expect([(await drive()).result[0][0].failure, calls.length]).toEqual([
    expect.stringContaining("not JSON"),
    3,
  ]);
});

test.each([
  ["500k", { unit: "tokens", amount: 500_000 }],
  ["1.5M", { unit: "tokens", amount: 1_500_000 }],
  ["200,000 tokens", { unit: "tokens", amount: 200_000 }],
  ["$5", { unit: "dollars", amount: 5 }],
  ["2.50USD", { unit: "dollars", amount: 2.5 }],
  ["30min", { unit: "minutes", amount: 30 }],
  ["2h", { unit: "minutes", amount: 120 }],
  ["30m", undefined],
  ["0", undefined],
  ["1.2.3k", undefined],
])("the budget %s", (text, budget) => {
  expect(parseBudget(text)).toEqual(budget);
});
