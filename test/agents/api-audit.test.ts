import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { proofbook } from "../support/cli.ts";
import { copyOfExample, recordedWork } from "../support/example.ts";
import { calls, fails, modelApi } from "../support/model-api.ts";
import { tempFolder } from "../support/project.ts";

const KEY = "a-made-up-key-for-the-mock";

function turnsOf(kind) {
  const { answer, patches } = recordedWork(kind);
  return [
    calls(["read", { path: "src/csv.js" }], ["search", { pattern: "function split" }]),
    ...patches.map(({ candidate, patch }) =>
      calls(
        ["write", { path: "claim.patch", content: patch }],
        ["run", { command: "git apply claim.patch && rm claim.patch" }],
        ["claim", { candidate }],
      ),
    ),
    calls(["answer", { answer: {} }], ["check", {}]),
    calls(["answer", { answer }]),
  ];
}

test("the API route pauses on a refused key, then completes the example's audit, and keeps no key", async () => {
  let isKeyValid = false;
  const { url, posts } = await modelApi(({ text }) => {
    if (!isKeyValid) return fails(401, `${KEY} is not a key.`);
    const { messages } = JSON.parse(text);
    const kind = text.includes("Prove these bugs") ? "prove" : "explore";
    return turnsOf(kind)[messages.filter(({ role }) => role === "assistant").length];
  });
  const dir = copyOfExample();
  // The library warns about this unknown model, which must not reach stdout.
  const args = ["audit", "--agent", "api", "--model", "anthropic/made-up", "--json"];
  const env = { HOME: tempFolder("home"), ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY };

  const refused = await proofbook(dir, args, { env });
  expect(refused).toMatchObject({ code: 3, json: { paused: { cause: "setup" } } });
  isKeyValid = true;
  const { code, json, stdout, stderr } = await proofbook(dir, args, { env });
  expect([code, json.state], stderr).toEqual([0, "done"]);
  expect(json.bugs.map(({ verdict }) => verdict)).toEqual(["proven", "proven"]);
  expect(json.usage).toMatchObject([
    { phase: "explore", calls: 1, tokens: 3 * 110 },
    { phase: "prove", calls: 1, tokens: 5 * 110 },
  ]);
  expect(posts.at(-1).text).toMatch(/9\| {2}const needsQuotes.*src\/money.js:\d+:.*C2 is saved/);
  // Orders of all kinds declare the same tools, which come first in what a provider caches.
  expect(new Set(posts.map(({ text }) => JSON.stringify(JSON.parse(text).tools))).size).toBe(1);
  expect(posts.at(-1).text).toMatch(/Invalid input. results.*Error: this order may use only read, .*claim\./);
  expect((await proofbook(dir, ["gate"])).code).toBe(0);

  const kept = readdirSync(join(dir, "quality"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  expect(kept.join()).toContain("is not a key");
  expect([...kept, refused.stdout, refused.stderr, stdout, stderr].join()).not.toContain(KEY);
});
