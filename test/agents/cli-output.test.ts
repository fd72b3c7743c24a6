// Output that the mock can't draw from the pinned CLIs.
import { expect, test } from "vitest";
import { adapter as claude } from "../../src/agents/cli/claude.ts";
import { adapter as copilot } from "../../src/agents/cli/copilot.ts";
import { AGENT_CLIS } from "../../src/agents/cli/registry.ts";
import { waitNamedIn } from "../../src/agents/cli/reset-time.ts";

const read = (adapter, ...events) => {
  const stdout = events
    .map((event) => (typeof event === "string" ? event : JSON.stringify(event)))
    .join("\n");
  return adapter.read({ stdout, stderr: "", exitCode: 0 }, () => undefined);
};
const result = { type: "result", subtype: "success", is_error: false, result: "Prose." };

test.each(AGENT_CLIS)("$name: exit 0 with no report is no answer", async ({ load }) => {
  const { adapter } = await load();
  expect(read(adapter, "API Error: overloaded", '{"type":"res')).toEqual({
    setback: { cause: "error", message: expect.any(String) },
  });
});

test("Claude Code's error is no answer, even with exit 0 and the subtype success", () => {
  const reply = read(claude, { ...result, is_error: true, api_error_status: 429, result: "Rate limited." });
  expect(reply).toEqual({ setback: { cause: "rate-limit", message: "Rate limited." } });
});

test("an answer that speaks of errors is an answer", () => {
  expect(read(claude, { ...result, result: "401: usage limit" })).toEqual({ text: "401: usage limit" });
});

test("Claude Code's structured output wins over its prose", () => {
  expect(read(claude, { ...result, structured_output: { candidates: [] } }).text).toBe('{"candidates":[]}');
});

test("a call that was cut short counts each message once, with cache writes as input", () => {
  const usage = {
    input_tokens: 1,
    cache_creation_input_tokens: 10,
    cache_read_input_tokens: 100,
    output_tokens: 5,
  };
  const messages = ["a", "a", "b"].map((id) => ({ type: "assistant", message: { id, usage } }));
  expect(read(claude, ...messages).usage).toEqual({
    input_tokens: 22,
    output_tokens: 10,
    cached_tokens: 200,
  });
});

test("Copilot's answer survives a failed hook, and a failed call that it made again", () => {
  const error = (errorType, more = {}) => ({
    type: "session.error",
    data: { errorType, message: "Failed.", ...more },
  });
  const answer = { type: "assistant.message", data: { content: "Done." } };
  const end = { type: "result", exitCode: 0 };
  expect(read(copilot, error("model_call"), answer, error("hook"), end)).toEqual({ text: "Done." });
  expect(read(copilot, answer, error("model_call"), end).setback.cause).toBe("error");
  expect(read(copilot, error("quota"), answer, error("hook"), end).setback.cause).toBe("quota");
  // No wait ends this one.
  const unbilled = error("quota", { errorCode: "billing_not_configured", statusCode: 402 });
  expect(read(copilot, unbilled).setback.cause).toBe("setup");
});

test.each([
  ["Please retry in 1.5s.", 1500],
  ["Try again in 250ms", 250],
  ["Your quota will reset after 1h2m3s.", 3_723_000],
  ["Wait for your limit to reset in 2 hours 5 minutes or switch", 7_500_000],
  ["or try again at 1:30 PM.", 91 * 60_000],
  ["or try again at Mar 3rd, 2027 12:00 PM.", 2 * 86_400_000 + 60_000],
  ["or try again at 11:00 AM.", undefined],
  ["Try again in 5 months, or later.", undefined],
])("the wait in %j is %j", (message, wait) => {
  expect(waitNamedIn(message, new Date(2027, 2, 1, 12))).toBe(wait);
});
