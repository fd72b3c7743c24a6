import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { retry, runPass } from "../../src/engine/engine.ts";
import { Store } from "../../src/engine/store.ts";
import { fill } from "../../src/engine/template.ts";
import { tempFolder } from "../support/project.ts";

const key = (kind, path = "", inputs = null) => ({ kind, version: 1, path, inputs });
const world = () => {
  const store = new Store(tempFolder("store"));
  const pass = (pipeline, options = {}) =>
    runPass({ store, run: { id: "run", snapshot: "a" }, runsTests: true, ...options }, pipeline);
  return { store, pass };
};
const numberOrder = (path, check = (value) => ({ value, dropped: [] })) => ({
  key: key("ask", path),
  title: path,
  access: "read",
  prompt: () => "Give a number.",
  schema: z.number(),
  check,
});
const step = (path, work, more = {}) => ({
  key: key("work", path),
  title: path,
  schema: z.number(),
  work,
  ...more,
});

test("a waiting order holds up only its own branch", async () => {
  const { pass } = world();
  const ran = [];
  const pipeline = (engine) =>
    Promise.all(
      ["a", "b"].map(async (path) => {
        const { value } = await engine.order(numberOrder(path));
        return engine.step(step(path, async () => ran.push(path) && value * 2));
      }),
    );
  (await pass(pipeline)).open[1].submit("4", "test");
  const second = await pass(pipeline);
  expect([ran, second.open.length, second.result]).toEqual([["b"], 1, undefined]);
  second.open[0].submit("1", "test");
  expect((await pass(pipeline)).result).toEqual([2, 8]);
  expect(ran).toEqual(["b", "a"]);
});

test("a pass that looks for one order ends there, whether it is open or answered", async () => {
  const { pass } = world();
  const pipeline = async (engine) => {
    for (const path of ["a", "b", "c"]) await engine.order(numberOrder(path));
    return "end";
  };
  const titles = ({ orders }) => orders.map(({ spec }) => spec.title);
  (await pass(pipeline)).open[0].submit("1", "test");
  const [b] = (await pass(pipeline)).open;
  expect((await pass(pipeline, { until: b.id })).open).toHaveLength(1);
  b.submit("2", "test");
  const found = await pass(pipeline, { until: b.id });
  expect([titles(found), found.open, found.result]).toEqual([["a", "b"], [], undefined]);
  expect(titles(await pass(pipeline, { until: "another" }))).toEqual(["a", "b", "c"]);
});

test("answers in any order, between any passes, give one result and repeat no work", async () => {
  const schedule = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 4 }), schedule, async (width, rounds) => {
      const { pass } = world();
      const [worked, answered, numbered] = [[], [], new Map()];
      const pipeline = (engine) =>
        Promise.all(
          Array.from({ length: width }, async (_, branch) => {
            const first = await engine.order(numberOrder(`${branch}`));
            const doubled = await engine.step(
              step(`${branch}`, async () => worked.push(branch) && first.value * 2),
            );
            const entries = engine.ledger("numbers", z.number(), (all) =>
              all.includes(branch) ? undefined : branch,
            );
            expect(numbered.get(branch) ?? entries.indexOf(branch)).toBe(entries.indexOf(branch));
            numbered.set(branch, entries.indexOf(branch));
            return doubled + (await engine.order(numberOrder(`${branch}.${doubled}`))).value;
          }),
        );
      for (let round = 0; ; round++) {
        const { result, open } = await pass(pipeline);
        if (result) {
          expect(result).toEqual(Array.from({ length: width }, (_, branch) => 3 * branch));
          break;
        }
        for (const order of new Set((rounds[round] ?? [0]).map((pick) => open[pick % open.length]))) {
          answered.push(order.id);
          order.submit(String(Number.parseInt(order.spec.key.path, 10)), "test");
        }
      }
      expect([worked.length, answered.length, new Set(answered).size]).toEqual([width, 2 * width, 2 * width]);
    }),
    { seed: 7, numRuns: 30 },
  );
});

test("three refused answers exhaust an order until the run is retried", async () => {
  const { store, pass } = world();
  const pipeline = (engine) => engine.order(numberOrder("a"));
  const [order] = (await pass(pipeline)).open;
  expect(["prose", '"text"', "{}"].map((junk) => order.submit(junk, "test").triesLeft)).toEqual([2, 1, 0]);
  expect(await pass(pipeline)).toMatchObject({
    failures: 1,
    result: { failure: expect.stringContaining("3 answers were refused") },
  });
  retry(store, "run");
  expect((await pass(pipeline)).open).toHaveLength(1);
});

test("an order that was given up takes no late answer", async () => {
  const [order] = (await world().pass((engine) => engine.order(numberOrder("a")))).open;
  order.giveUp("You have taken it over.");
  expect(order.submit("1", "test")).toMatchObject({ accepted: false, triesLeft: 0 });
  expect(order.result()).toEqual({ failure: "You have taken it over." });
});

test.each([
  "I ran:\n```sh\nnpm test\n```\nAnswer:\n```json\n1\n```\n",
  "```JSON\n1\n```\nIt printed:\n```\n2\n```",
  "Here:\r\n```\r\n1\r\n```\r\n",
])("the answer is found in %j, and a repeat says again what was dropped", async (text) => {
  const spec = numberOrder("a", (value) => ({ value, dropped: ["a quote"] }));
  const [order] = (await world().pass((engine) => engine.order(spec))).open;
  order.submit(text, "test");
  expect(order.submit("1", "test")).toEqual({ accepted: true, dropped: ["a quote"], already: true });
});

test("the first answer stands, and giving it twice is harmless", async () => {
  const [order] = (await world().pass((engine) => engine.order(numberOrder("a")))).open;
  expect(order.submit("Here it is:\n```json\n1\n```\n", "test")).toEqual({ accepted: true, dropped: [] });
  expect(order.submit("1", "test")).toMatchObject({ accepted: true, already: true });
  expect(order.submit("2", "test").accepted).toBe(false);
  expect(order.result().value).toBe(1);
});

test("an answer that no longer passes the checker on a new snapshot is asked for again", async () => {
  const { pass } = world();
  const pipeline = (engine) =>
    engine.order(
      numberOrder("a", (value, { reused }) => (reused ? { refused: ["stale"] } : { value, dropped: [] })),
    );
  (await pass(pipeline)).open[0].submit("1", "test");
  const later = { run: { id: "later", snapshot: "b" } };
  (await pass(pipeline, later)).open[0].submit("2", "test");
  expect((await pass(pipeline, later)).result.value).toBe(2);
});

test("a driver resolves orders in place, and is called again after a refusal", async () => {
  const answers = ["junk", "5"];
  const drive = async (order) => Boolean(await sleep(5, order.submit(answers.shift(), "test")));
  expect((await world().pass((engine) => engine.order(numberOrder("a")), { drive })).result.value).toBe(5);
});

test("a failed step is an attempt: it stands for this round only", async () => {
  const { store, pass } = world();
  const results = [-1, 3];
  const pipeline = (engine) =>
    engine.step(step("a", async () => results.shift(), { isFailure: (n) => n < 0, runsTests: true }));
  expect((await pass(pipeline, { runsTests: false })).heldSteps).toEqual(["a"]);
  expect((await pass(pipeline)).result).toBe(-1);
  expect(await pass(pipeline)).toMatchObject({ result: -1, failures: 1 });
  retry(store, "run");
  expect(await pass(pipeline)).toMatchObject({ result: 3, failures: 0 });
});

test("a decision holds for exactly what was shown", async () => {
  const { pass } = world();
  const asking = (shown) => (engine) =>
    engine.decision({
      key: key("approve"),
      question: "Good?",
      shown,
      choices: { yes: { does: "go on" }, no: { does: "stop" } },
    });
  const [decision] = (await pass(asking("draft 1"))).decisions;
  expect(() => decision.decide({ choice: "maybe", comment: "", via: "terminal" })).toThrow(/yes, no/);
  decision.decide({ choice: "yes", comment: "", via: "terminal" });
  expect((await pass(asking("draft 1"))).result.choice).toBe("yes");
  expect((await pass(asking("draft 2"))).decisions).toHaveLength(1);
});

test("an effect records its intent first, and is not repeated after a crash", async () => {
  const { store, pass } = world();
  let acts = 0;
  const act = async () => {
    expect(readdirSync(join(store.folder, "effects"))).toHaveLength(1);
    acts++;
    throw new Error("crashed just after acting");
  };
  const pipeline = (engine) =>
    engine.effect({ key: key("push"), happened: async () => acts > 0, act }).then(() => "done");
  await expect(pass(pipeline)).rejects.toThrow("crashed");
  expect([(await pass(pipeline)).result, acts]).toEqual(["done", 1]);
});

test("work that is running when another step throws is still stored", async () => {
  const { pass } = world();
  const slow = step("slow", () => sleep(50, 1));
  await expect(
    pass((engine) =>
      Promise.all([engine.step(slow), engine.step(step("bad", () => Promise.reject(new Error("bad"))))]),
    ),
  ).rejects.toThrow("bad");
  expect((await pass((engine) => engine.step({ ...slow, work: async () => 2 }))).result).toBe(1);
});

test("a pipeline that awaits anything but a verb is an internal error", async () => {
  await expect(world().pass(() => sleep(200))).rejects.toThrow(/only verbs/);
});

test.each([
  ['{"format":1,"da', /damaged/],
  ['{"format":2,"data":1}', /newer proofbook/],
])("a store file holding %s is named, not misread", (content, message) => {
  const { store } = world();
  writeFileSync(join(store.folder, "x.json"), content);
  expect(() => store.read("x", z.number())).toThrow(message);
});

test("a prompt's values are never filled themselves, and a missing one stops the order", () => {
  expect(fill("{{a}} {{b}}", { a: "{{b}}", b: "$&" })).toBe("{{b}} $&");
  expect(() => fill("{{a}}", {})).toThrow("{{a}}");
});
