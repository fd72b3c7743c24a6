// Input past each limit that docs/security.md states, given to the built program under a memory cap.
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { parseJunit } from "../../src/runners/junit-report.ts";
import { plannedFolder, taskOf } from "../develop/support/documents.ts";
import { makeWords } from "../develop/support/words.ts";
import { proofbook } from "../support/cli.ts";
import { docxOf, pdfOf } from "../support/documents.ts";
import { makePatches, makeProject, tempFolder, write } from "../support/project.ts";
import { makeShop, startAudit } from "../support/shop.ts";

const MB = 2 ** 20;
const HEAP_MB = 400;
const RESIDENT_MB = 1000;

/** Node ends a process whose heap passes the cap. Buffers lie outside the heap, so the peak is checked too. */
async function capped(dir, ...args) {
  const peak = join(tempFolder(), "peak");
  const note = `import { writeFileSync } from "node:fs";
    process.on("exit", () => writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`;
  const nodeOptions = [
    `--max-old-space-size=${HEAP_MB}`,
    `--import=data:text/javascript,${encodeURIComponent(note)}`,
  ];
  const result = await proofbook(dir, args, { nodeOptions });
  expect(result.signal ?? "", result.stderr.slice(0, 500)).toBe("");
  expect(Number(readFileSync(peak, "utf8")) / 1024).toBeLessThan(RESIDENT_MB);
  return result;
}

/** A file of 3 GB that takes no room on the disk. */
function huge(dir, path) {
  write(dir, { [path]: "" });
  truncateSync(join(dir, path), 3000 * MB);
  return join(dir, path);
}

/** A page of 2 GB of spaces in a few kilobytes: one packed block, repeated, and packed again. */
function pdfBomb() {
  const block = deflateSync(Buffer.alloc(MB, " "), { finishFlush: 3 });
  const packed = deflateSync(Buffer.concat([block, ...Array(2000).fill(block.subarray(2))]));
  const stream = `<</Length ${packed.length}/Filter[/FlateDecode/FlateDecode]>>\nstream\n${packed.toString("latin1")}\nendstream`;
  return Buffer.from(
    pdfOf([["a"]])
      .toString()
      .replace(/<<\/Length.*endstream/s, () => stream),
    "latin1",
  );
}

test("a file or document past its limit is skipped and listed, and the rest are read", async () => {
  const large = ["src/large.js", "docs/large.md", "docs/large.rst", "docs/large-file.pdf"];
  const dir = makeProject({
    ...Object.fromEntries(large.map((path) => [path, ""])),
    "docs/packed.pdf": pdfBomb(),
    "docs/packed.docx": await docxOf([" ".repeat(33 * MB)]),
    "docs/nested.html": "<div>".repeat(20_000),
    "docs/sound.pdf": pdfOf([["Orders of 50 or more ship free, wherever they go."]]),
  });
  for (const path of large) huge(dir, path);
  const { skipped, documents } = (await capped(dir, "survey", "--json")).json;
  expect(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason.split(/[,;]/)[0]]))).toEqual({
    "src/large.js": "larger than 1 MB",
    "docs/large.md": "larger than 2 MB",
    "docs/large.rst": "larger than 16 MB",
    "docs/large-file.pdf": "larger than 64 MB",
    "docs/packed.pdf": "needs more than 512 MB of memory to read",
    "docs/packed.docx": "larger than 32 MB unpacked",
    "docs/nested.html": "damaged",
  });
  expect(documents).toMatchObject([{ path: "docs/sound.pdf" }]);
});

const refusal = (limit) => ({ code: 2, stderr: expect.stringContaining(limit) });

test("an answer, a patch, a setting or an artifact past its limit is refused", async () => {
  const [dir, large] = [makeShop(), huge(tempFolder(), "large")];
  const [{ id }] = (await startAudit(dir)).status.orders;
  expect(await capped(dir, "submit", id, large)).toMatchObject(refusal("answer is 4 MB"));
  expect(await capped(dir, "prove", ".", "--test", large)).toMatchObject(refusal("patch is 16 MB"));
  huge(dir, "proofbook.json");
  expect(await capped(dir, "survey")).toMatchObject(refusal("JSON file is 64 MB"));

  const planned = makeWords(plannedFolder([taskOf(1, "alpha")]));
  huge(planned, "docs/qrspi/2026-01-01-words/plan.md");
  expect(await capped(planned, "develop")).toMatchObject(refusal("over 1 MB"));
});

test("so is a pipe that never ends", async () => {
  const pipe = join(tempFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  const writer = spawn("sh", ["-c", 'exec yes > "$0"', pipe], { stdio: "ignore" });
  const result = await capped(makeShop(), "prove", ".", "--test", pipe).finally(() => writer.kill());
  expect(result).toMatchObject(refusal("patch is 16 MB"));
});

test.each([
  ["prints without end", "yes 'ok - again'", "printed more than 64 MB"],
  ["reports too many results", `yes ok | head -200001 > "$1"`, "200,000 results"],
  ["writes too large a report", 'dd of="$1" bs=1048576 seek=3000 count=0', "may be 64 MB"],
])("a test that %s is rejected, and is no crash of the code's", async (_, script, limit) => {
  const testCommand = { run: "sh {files} {report}", format: "tap" };
  const dir = makeProject({ "proofbook.json": JSON.stringify({ testCommand }), "src/a.sh": "" });
  const [patch] = makePatches(dir, { "test/a_test.sh": `${script}\n` });
  const { json } = await capped(dir, "prove", ".", "--test", patch, "--symptom", "crash", "--json");
  expect(json).toMatchObject({ verdict: "rejected", reason: expect.stringContaining(limit) });
});

test("a JUnit report is refused before it is parsed", () => {
  expect(() => parseJunit("<testcase/>".repeat(200_001))).toThrow("200,000 results");
  expect(() => parseJunit(`<testsuite>${" ".repeat(16 * MB)}</testsuite>`)).toThrow("16 MB");
  expect(parseJunit(`<testsuite><![CDATA[${" ".repeat(16 * MB)}]]></testsuite>`)).toEqual([]);
});
