import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toolsFor } from "../../src/app/driving/tools.ts";
import { promptWithTools } from "../../src/engine/desk.ts";
import { makeProject, tempFolder, write } from "../support/project.ts";
import { BUGS, shopFiles, startAudit } from "../support/shop.ts";

let dir: string;
const outside = tempFolder();

async function openOrder(kind) {
  const { session, pass } = await startAudit(dir);
  const order = pass.open.find(({ spec }) => spec.key.kind === kind);
  const desk = await session.layDesk(order);
  const toolsOf = (given) => toolsFor(session, given, desk, (text) => order.submit(text, "test"));
  const use = (name, input) =>
    toolsOf(order)
      .find((tool) => tool.name === name)
      .run(input);
  return {
    order,
    desk,
    use,
    namesFor: (access) => toolsOf({ spec: { ...order.spec, access } }).map(({ name }) => name),
  };
}

beforeAll(() => {
  write(outside, { "private.txt": "Not for the model." });
  dir = makeProject({
    ...shopFiles,
    "AGENTS.md": "Use tabs.\n",
    "old.txt": Buffer.from("caf\xe9\r\none\r\ntwo\r\n", "latin1"),
  });
});

test("an order's access decides its tools", async () => {
  const { namesFor } = await openOrder("explore");
  expect(namesFor("read")).toEqual(["read", "search", "answer"]);
  expect(namesFor("write")).toEqual(["read", "search", "write", "edit", "run", "claim", "answer"]);
});

test("no path or link leads a tool out of the workspace", async () => {
  const { desk, use } = await openOrder("explore");
  symlinkSync(outside, join(desk.projectDir, "link"));
  for (const folder of [outside, "link", "../.."]) {
    expect(await use("read", { path: `${folder}/private.txt` })).toMatch(/outside the workspace/);
    expect(await use("write", { path: `${folder}/new/planted.txt`, content: "" })).toMatch(
      /outside the workspace/,
    );
  }
  expect(existsSync(join(outside, "new"))).toBe(false);
  expect(await use("search", { pattern: "Not for|Slugs have" })).toBe("README.md:8:Slugs have no spaces.\n");
});

test("an edit keeps the file's encoding and line endings", async () => {
  const { desk, use } = await openOrder("explore");
  expect(await use("edit", { path: "old.txt", from: "one\ntwo", to: "1\n2" })).toBe("Edited.");
  expect(readFileSync(join(desk.projectDir, "old.txt"), "latin1")).toBe("caf\xe9\r\n1\r\n2\r\n");
  expect(await use("edit", { path: "old.txt", from: "\n", to: "" })).toMatch(/more than once/);
});

test("a refused answer can be corrected in place, and a writing order gets the project's conventions", async () => {
  const { use } = await openOrder("explore");
  const invented = {
    ...BUGS.shipping.report,
    location: { path: "src/cart.js", line: 1, quote: "total > 99" },
  };
  expect(await use("answer", { notes: "Read.", candidates: [invented] })).toMatch(
    /^Refused.*does not contain/,
  );
  expect(await use("answer", { notes: "Read.", candidates: [BUGS.shipping.report] })).toMatch(/^Accepted/);
  expect(await use("run", { command: "echo late" })).toMatch(/closed/);
  const prompt = promptWithTools((await openOrder("prove")).order);
  expect(prompt).toContain("`AGENTS.md`\n```\nUse tabs.\n```");
  expect(prompt).not.toContain(process.env.PROOFBOOK_CACHE_DIR);
});
