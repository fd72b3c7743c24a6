import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { apiAgent } from "../../src/agents/api/api-agent.ts";
import { Conversation } from "../../src/agents/api/conversation.ts";
import { findRoute } from "../../src/agents/api/route.ts";
import { calls, fails, hangs, modelApi, says } from "../support/model-api.ts";

afterEach(() => vi.unstubAllEnvs());

const ROUTES = {
  anthropic: {
    model: "anthropic/claude-test",
    key: ["ANTHROPIC_API_KEY", "x-api-key"],
    path: "/v1/messages",
    models: "/v1/models",
  },
  openai: {
    model: "openai/gpt-test",
    key: ["OPENAI_API_KEY", "authorization"],
    path: "/v1/responses",
    models: "/v1/models",
  },
  google: {
    model: "google/gemini-test",
    key: ["GEMINI_API_KEY", "x-goog-api-key"],
    path: "/v1beta/models/gemini-test:streamGenerateContent?alt=sse",
    models: "/v1beta/models",
  },
  compatible: {
    model: "openai/local/model:8b",
    key: ["PROOFBOOK_API_KEY", "authorization"],
    path: "/v1/chat/completions",
    models: "/v1/models",
  },
};

/** Every provider's address leads to the mock, and every key is set, so that a mix-up shows. */
async function setUp(name, script, { pages = {}, env = {}, model = ROUTES[name].model } = {}) {
  const api = await modelApi(script, pages);
  const variables = {
    ANTHROPIC_BASE_URL: api.url,
    OPENAI_BASE_URL: `${api.url}/v1`,
    GOOGLE_GEMINI_BASE_URL: api.url,
    ...Object.fromEntries(Object.values(ROUTES).map(({ key: [variable] }) => [variable, `fake-${variable}`])),
    ...env,
  };
  for (const [variable, value] of Object.entries(variables)) vi.stubEnv(variable, value);
  const agent = apiAgent({ model, baseUrl: name === "compatible" ? `${api.url}/v1/` : undefined });
  const used = [];
  const tool = (name, input, run) => ({
    name,
    description: name,
    input,
    run: async (given) => used.push([name, given]) && run(given),
  });
  const tools = [
    tool("double", z.object({ n: z.int(), why: z.string().optional() }), ({ n }) => `Doubled: ${2 * n}`),
    tool("nap", z.object({ ms: z.int() }), ({ ms }) => sleep(ms, "Awake.")),
    tool("answer", z.object({ value: z.int() }), () => "Accepted."),
  ];
  const isDone = () => used.some(([name]) => name === "answer");
  const work = (deadlineMs = 60_000, prompt = "Double 21.") =>
    agent.work({ prompt, tools, folder: "", deadlineMs, isDone });
  return { ...api, agent, work, used };
}

const double = calls(["double", { n: 21 }]);
const answer = calls(["answer", { value: 42 }]);
const usageOf = (turns) => ({ input_tokens: 100 * turns, output_tokens: 10 * turns, cached_tokens: 0 });
const limited = (wait) => fails(429, "Slow down.", { headers: { "retry-after": wait } });
const firstHalf = (stream) => `${stream.split("\n\n").slice(0, 3).join("\n\n")}\n\n`;

describe.each(Object.entries(ROUTES))("%s", (name, { path, key: [keyVariable, keyHeader] }) => {
  test("calls tools until the job is done, with its own key only, and adds up the usage", async () => {
    const { work, used, posts } = await setUp(name, [double, answer]);
    expect(await work()).toEqual({ text: "", usage: usageOf(2) });
    expect(used).toEqual([
      ["double", { n: 21 }],
      ["answer", { value: 42 }],
    ]);
    expect(posts.map(({ url }) => url)).toEqual([path, path]);
    expect(posts[1].text).toContain("Doubled: 42");
    expect(posts[0].headers[keyHeader]).toContain(`fake-${keyVariable}`);
    expect(JSON.stringify(posts[0]).match(/fake-\w+/g)).toHaveLength(1);
  });

  test("gives prose back as text", async () => {
    const { work } = await setUp(name, [says("All looks fine.")]);
    expect(await work()).toEqual({ text: "All looks fine.", usage: usageOf(1) });
  });

  test("shows the model a bad input or an unknown tool, and lets it try again", async () => {
    const { work, used, posts } = await setUp(name, [
      calls(["answer", { value: "x" }], ["sing", {}]),
      answer,
    ]);
    expect(await work()).toMatchObject({ text: "" });
    expect(posts[1].text).toMatch(/value: Invalid input: expected number.*unavailable tool 'sing'/);
    expect(used).toEqual([["answer", { value: 42 }]]);
  });

  test("a 401 needs the user, and is not repeated", async () => {
    const { work, posts } = await setUp(name, [double, fails(401, "Bad key.")]);
    expect(await work()).toEqual({
      setback: { cause: "setup", message: `HTTP 401: Bad key. Check ${keyVariable}.` },
      usage: usageOf(1),
    });
    expect(posts).toHaveLength(2);
  });

  test("a 429 on the first turn comes back at once, with its wait", async () => {
    const { work, posts } = await setUp(name, [limited("7")]);
    expect(await work()).toEqual({
      setback: { cause: "rate-limit", message: "HTTP 429: Slow down.", retryAfterMs: 7000 },
    });
    expect(posts).toHaveLength(1);
  });

  test("a brief 429 or 5xx loses nothing and repeats no tool", async () => {
    const { work, used, posts } = await setUp(name, [double, fails(500), limited("0"), answer]);
    expect(await work()).toEqual({ text: "", usage: usageOf(2) });
    expect([used.length, posts[3].text]).toEqual([2, posts[1].text]);
  });

  test("a lasting 429 comes back, with what was used", async () => {
    const { work, posts } = await setUp(name, [double, ...Array(9).fill(limited("0.01"))]);
    expect(await work()).toMatchObject({
      setback: { cause: "rate-limit", retryAfterMs: 10 },
      usage: usageOf(1),
    });
    expect(posts).toHaveLength(5);
  });

  test.each([
    ["before", hangs],
    ["within", says("Half", { rewrite: (stream) => `${stream.split("\n\n")[0]}\n\n`, staysOpen: true })],
  ])("a hang %s a reply ends at the deadline", async (_, hang) => {
    const { work } = await setUp(name, [double, hang]);
    expect(await work(2000)).toMatchObject({ setback: { cause: "timeout" }, usage: { output_tokens: 10 } });
  });

  test("a stream that breaks off is not an answer", async () => {
    const { work } = await setUp(name, [says("x".repeat(20_000), { rewrite: firstHalf })]);
    expect(await work()).toMatchObject({ setback: { cause: "error" } });
  });

  test("check spends nothing, and minds only a clear no", async () => {
    const { models, model } = ROUTES[name];
    const own = name === "compatible" ? model : model.split("/")[1];
    const list = (id) => ({
      body: name === "google" ? { models: [{ name: `models/${id}` }] } : { data: [{ id }] },
    });
    const check = async (pages) => {
      const { agent, posts } = await setUp(name, [], { pages });
      const checked = await agent.check();
      expect(posts).toEqual([]);
      return checked;
    };
    const fine = { note: expect.stringContaining(keyVariable) };
    expect(await check({ [models]: list(own) })).toEqual(fine);
    expect(await check({})).toEqual(fine);
    expect((await check({ [models]: list("other") })).problem).toMatch(/has no model .* It lists other\./);
    expect((await check({ [models]: fails(401), [`${models}/${own}`]: fails(401) })).problem).toContain(
      `refused the key in ${keyVariable}`,
    );
  });
});

test.each([
  ["anthropic", { model: "" }, /no default model.*anthropic\/NAME/],
  ["compatible", { model: "" }, /no default model.*the server/],
  ["anthropic", { model: "gpt-5" }, /not PROVIDER\/MODEL/],
  ["anthropic", { model: "constructor/x" }, /not PROVIDER\/MODEL/],
  ["anthropic", { env: { ANTHROPIC_API_KEY: " " } }, /Set ANTHROPIC_API_KEY/],
  ["openai", { env: { OPENAI_BASE_URL: "not an address" } }, /OPENAI_BASE_URL must start with http/],
])("%s with %j is a problem, and nothing is sent", async (name, options, problem) => {
  const { agent, work, requests } = await setUp(name, [], options);
  expect((await agent.check()).problem).toMatch(problem);
  expect(await work()).toMatchObject({ setback: { cause: "setup" } });
  expect(requests).toEqual([]);
});

test("a local server needs no key, and gets no vendor's", async () => {
  const { agent, work, requests } = await setUp("compatible", [answer], {
    model: "llama",
    env: { PROOFBOOK_API_KEY: "" },
    pages: { "/v1/models": { body: { data: [{ id: "llama:latest" }] } } },
  });
  expect((await agent.check()).note).toMatch(/with no key/);
  expect(await work()).toMatchObject({ text: "" });
  expect(JSON.stringify(requests)).not.toMatch(/fake-|authorization/);
});

test("a server that is down is named", async () => {
  const { agent, close, url } = await setUp("compatible", []);
  close();
  expect((await agent.check()).problem).toContain(`${url}/v1 can't be reached (ECONNREFUSED)`);
});

test("a key does not follow a redirect", async () => {
  const elsewhere = await modelApi([answer]);
  const moved = { status: 307, headers: { location: `${elsewhere.url}/v1/messages` }, body: {} };
  const { work } = await setUp("anthropic", [moved]);
  expect(await work()).toMatchObject({ setback: { cause: "setup" } });
  expect(elsewhere.requests).toEqual([]);
});

test("Anthropic's cache is marked after the prompt's longest sections and at the end, and reads from it are counted apart", async () => {
  const rewrite = (stream) =>
    stream.replace('"input_tokens":100', '$&,"cache_read_input_tokens":900,"cache_creation_input_tokens":50');
  const { work, posts } = await setUp("anthropic", [double, double, { ...answer, rewrite }]);
  const sections = [1, 90, 80, 2, 70, 99].map((length) => `## Part\n\n${"x".repeat(length)}\n\n`);
  const { usage } = await work(undefined, sections.join(""));
  expect(usage).toEqual({ input_tokens: 350, output_tokens: 30, cached_tokens: 900 });
  const [first, , last] = posts.map(({ text }) => JSON.parse(text).messages);
  const marksOf = (messages) =>
    messages.map(({ content }) => content.map((part) => Number("cache_control" in part)).join(""));
  expect(first[0].content.map(({ text }) => text)).toEqual(sections);
  expect(marksOf(first)).toEqual(["011011"]);
  expect(marksOf(last)).toEqual(["011010", "0", "0", "0", "1"]);
});

test("OpenAI is asked not to store the conversation, and to allow optional fields", async () => {
  const { work, posts } = await setUp("openai", [answer]);
  await work();
  const { store, tools } = JSON.parse(posts[0].text);
  expect([store, tools[0].strict]).toEqual([false, false]);
});

const googleLimit = (quotaId) =>
  fails(429, "You exceeded your current quota.", {
    details: [{ violations: [{ quotaId }] }, { retryDelay: "90s" }],
  });

test.each([
  ["openai", fails(429, "Pay up.", { type: "insufficient_quota" }), { cause: "quota" }],
  ["anthropic", fails(400, "Your credit balance is too low."), { cause: "quota" }],
  ["anthropic", fails(400, "prompt is too long"), { cause: "error" }],
  ["anthropic", limited("600"), { cause: "rate-limit", retryAfterMs: 600_000 }],
  ["google", fails(400, "API key not valid."), { cause: "setup" }],
  ["google", googleLimit("RequestsPerMinute"), { cause: "rate-limit", retryAfterMs: 90_000 }],
  ["google", googleLimit("RequestsPerDay"), { cause: "quota" }],
  ["compatible", { reply: { content: "And so", finishReason: "length" } }, { cause: "error" }],
])("%s does not sit out %j", async (name, failure, setback) => {
  const { work, posts } = await setUp(name, [double, failure]);
  expect([await work(), posts.length]).toMatchObject([{ setback }, 2]);
});

test("an overload in the middle of a stream is sat out", async () => {
  const event =
    'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Busy"}}\n\n';
  const overloaded = says("Let me see", { rewrite: (stream) => firstHalf(stream) + event });
  const { work } = await setUp("anthropic", [overloaded, double, overloaded, answer]);
  expect(await work()).toMatchObject({ setback: { cause: "rate-limit", message: "Busy" } });
  expect(await work()).toMatchObject({ text: "" });
});

test("the model sees that its input was not JSON", async () => {
  const { work, posts } = await setUp("compatible", [calls(["answer", '{"value": 4']), answer]);
  expect(await work()).toMatchObject({ text: "" });
  expect(posts[1].text).toContain("JSON parsing failed");
});

test("no tool starts after the deadline, or after the answer", async () => {
  const late = await setUp("compatible", [calls(["nap", { ms: 1500 }], ["double", { n: 1 }])]);
  expect([await late.work(1400), late.used.length]).toMatchObject([{ setback: { cause: "timeout" } }, 1]);
  const done = await setUp("compatible", [calls(["answer", { value: 1 }], ["double", { n: 1 }])]);
  expect([await done.work(), done.used.length]).toMatchObject([{ text: "" }, 1]);
});

test("a model that never answers is stopped", async () => {
  const { url } = await modelApi(() => double);
  const job = { prompt: "Go on.", tools: [], folder: "", deadlineMs: 60_000, isDone: () => false };
  expect(await new Conversation(findRoute("any", `${url}/v1`), job, 3).run()).toEqual({
    setback: { cause: "error", message: "No answer in 3 turns." },
    usage: usageOf(3),
  });
});
