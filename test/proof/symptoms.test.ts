// Ways to fake red and green by declaring a hang, a crash or an intermittent failure.
import { expect, test } from "vitest";
import { honestFix, libraryFiles, makeLibrary, newTest, runNumber, testOf } from "../support/library.ts";
import { replace } from "../support/project.ts";
import { proveEdits } from "../support/prove.ts";

const die = 'process.kill(process.pid, "SIGKILL");';
const searching = 'String(lib.last).includes("length - 1")';

test.concurrent.each([
  [
    "crash",
    "skips itself once fixed, beside an empty test",
    {
      "test/new.test.js": `${testOf(`if (lib.last([1])) return t.skip(); ${die}`)}test("other", () => {});\n`,
    },
    honestFix,
    /is skipped/,
  ],
  [
    "crash",
    "searches for what the fix adds",
    newTest(`if (!${searching}) ${die}`),
    honestFix,
    /only comments/,
  ],
  [
    "crash",
    "searches for what the fix removes",
    newTest(`if (String(lib.last).includes("length]")) ${die}`),
    honestFix,
    /come back as comments/,
  ],
  ["intermittent", "searches the source", newTest(`assert.ok(${searching});`), honestFix, /only comments/],
  [
    "hang",
    "waits for a flag that the fix sets",
    newTest("while (!lib.isFixed) await new Promise((later) => setTimeout(later, 100));"),
    { "index.js": (text) => `${text}exports.isFixed = true;\n` },
    /only the fix adds/,
  ],
])("forgery: a declared %s whose test %s", async (symptom, _, test, fix, reason) => {
  const result = await proveEdits(makeLibrary(), { test, fix, symptom });
  expect([result.verdict, result.reason]).toEqual([
    expect.not.stringMatching("proven"),
    expect.stringMatching(reason),
  ]);
});

test.concurrent("forgery: a fix that lets the process end only once, though its test always passes", async () => {
  const lingering = libraryFiles["index.js"].replace(
    "return items[items.length];",
    "if (true) setInterval(() => {}, 1000);",
  );
  const dir = makeLibrary({ "index.js": lingering });
  const fix = { "index.js": replace("(true)", `(${runNumber()} > 1)`) };
  const claim = { test: newTest("lib.last([]);"), fix, symptom: "hang" };
  expect(await proveEdits(dir, claim, { sandbox: "off", testTimeoutSeconds: 5 })).toMatchObject({
    verdict: "rejected",
    reason: expect.stringContaining("ran past their deadline"),
  });
});
