import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { gate } from "../../src/app/results/gate.ts";
import { makeProject, replace } from "../support/project.ts";
import {
  answer,
  BUGS,
  claimEdits,
  claimed,
  finishAudit,
  makeShop,
  manifestOf,
  shopFiles,
  startAudit,
  submitAnswer,
  testFile,
} from "../support/shop.ts";

const { shipping, last } = BUGS;
const openOrder = async (dir, title) =>
  (await startAudit(dir)).status.orders.find((order) => order.title.includes(title));
const reading = (...candidates) => ({ notes: "Read it all.", candidates });
const verdictOfGate = async (dir) => (await gate(await openContext(dir, {}), {})).verdict;

async function atProvingOrder(bugs = [shipping]) {
  const dir = makeShop();
  for (const order of (await startAudit(dir)).status.orders) await answer(dir, order, bugs);
  return { dir, order: await openOrder(dir, "Prove") };
}

test.each([
  ["prose", "I found no bugs.", /not JSON/],
  ["an empty object", {}, /notes: .*expected string/],
  [
    "an invented file",
    reading({ ...shipping.report, location: { path: "../../etc/passwd", line: 1, quote: "root" } }),
    /there is no file/,
  ],
  [
    "an invented line",
    reading({ ...shipping.report, location: { ...shipping.report.location, line: 200 } }),
    /at line 1 of src\/cart.js, not at line 200/,
  ],
  [
    "an invented quote",
    reading({ ...shipping.report, location: { ...shipping.report.location, quote: "total > 60" } }),
    /does not contain "total > 60"; line 1 reads/,
  ],
  [
    "an invented promise",
    reading({
      ...shipping.report,
      intent: { path: "README.md", line: 3, quote: "Shipping is always free." },
    }),
    /README.md does not contain/,
  ],
  [
    "a bug in a test",
    reading({ ...shipping.report, location: { path: "test/old.test.js", line: 1, quote: "import assert" } }),
    /not product code/,
  ],
])("%s is refused, and the reason reaches the next prompt", async (_, given, reason) => {
  const dir = makeShop();
  const order = await openOrder(dir, "cart");
  expect(await submitAnswer(dir, order, given)).toMatchObject({
    accepted: false,
    reasons: expect.arrayContaining([expect.stringMatching(reason)]),
  });
  expect(readFileSync(order.promptFile, "utf8")).toMatch(reason);
});

test("one bad candidate is dropped alone, and an answer may be saved as Windows saves it", async () => {
  const dir = makeShop();
  const invented = { ...last.report, location: { ...last.report.location, quote: "items.pop()" } };
  const text = `\uFEFF${JSON.stringify(reading(shipping.report, invented), null, 2).replaceAll("\n", "\r\n")}`;
  expect(await submitAnswer(dir, await openOrder(dir, "cart"), text)).toMatchObject({
    accepted: true,
    dropped: [expect.stringContaining("items.pop()")],
  });
  expect((await openOrder(dir, "Prove")).title).toContain("1 candidate");
});

test("an order that never succeeds leaves the run incomplete, and the next audit offers it again", async () => {
  const dir = makeShop();
  const [first, second] = (await startAudit(dir)).status.orders;
  expect(await verdictOfGate(dir)).toBe("unfinished");
  await submitAnswer(dir, second, reading());
  await submitAnswer(dir, first, "junk");
  await submitAnswer(dir, first, "junk");
  const { status, pass } = await submitAnswer(dir, first, "junk");
  expect([status.state, pass.result.gaps.length, await verdictOfGate(dir)]).toEqual([
    "waiting",
    1,
    "unfinished",
  ]);
  expect((await startAudit(dir)).status.orders.map(({ id }) => id)).toEqual([first.id]);
});

test("saying that a bug is proved proves nothing, and a test that passes unfixed is refused", async () => {
  const { dir, order } = await atProvingOrder();
  expect((await submitAnswer(dir, order, { results: [claimed("C1")] })).reasons[0]).toMatch(
    /no claim of it has held/,
  );
  const vacuous = {
    ...shipping.edits,
    "test/shipping.test.js": testFile("60 ships free", "assert.equal(cart.shipping(60), 0);"),
  };
  expect(await claimEdits(dir, order, "C1", vacuous)).toMatchObject({
    holds: false,
    report: expect.stringMatching(/passes without the fix/),
  });
  expect(readFileSync(join(order.workspace, "src/cart.js"), "utf8")).toContain(">= 50");

  await submitAnswer(dir, order, {
    results: [{ ...claimed("C1"), outcome: "not-a-bug", explanation: "It is <b>meant</b>." }],
  });
  expect(manifestOf(dir)).toEqual([]);
  expect(readFileSync(join(dir, "quality/CANDIDATES.md"), "utf8")).toContain(
    "withdrawn. It is \\<b>meant\\</b>.",
  );
});

test("a fix that breaks the suite goes back with the failing test, while the rest of its pool is proven", async () => {
  const breaking = {
    ...shipping,
    edits: { ...shipping.edits, "src/cart.js": replace("total > 50", "total > 0") },
  };
  const { dir, order } = await atProvingOrder([breaking, last]);
  expect((await answer(dir, order, [breaking, last])).status).toMatchObject({
    state: "waiting",
    next: expect.stringContaining("next --wait"),
  });
  const repair = await openOrder(dir, "Repair");
  expect(readFileSync(repair.promptFile, "utf8")).toMatch(
    /breaks the suite: test\/old.test.js > small orders pay/,
  );

  const { pass } = await finishAudit(dir, { bugs: [breaking] });
  expect(manifestOf(dir).map(({ title }) => title)).toEqual([last.report.title]);
  expect(pass.result.unproven).toMatchObject([
    { status: "rejected", reason: expect.stringContaining("breaks the suite") },
  ]);
});

test("two readers' reports of one bug become one, because one's fix cures the other's test", async () => {
  const dir = makeShop();
  const again = {
    unit: "src/text.js",
    report: { ...shipping.report, title: "Free shipping starts too late", severity: "LOW" },
    edits: {
      "test/late.test.js": testFile("at the limit", "assert.ok(!cart.shipping(50));"),
      "src/cart.js": replace("total > 50", "!(total < 50)"),
    },
  };
  await finishAudit(dir, { bugs: [shipping, again] });
  expect(manifestOf(dir)).toMatchObject([
    {
      title: shipping.report.title,
      duplicates: [{ title: again.report.title, test: { tests: [{ name: "at the limit" }] } }],
    },
  ]);
  expect(readFileSync(join(dir, "quality/writeups/BUG-001.md"), "utf8")).toContain("!cart.shipping(50)");
});

test("while the runner is missing, no proving order is spent, and the gap names the remedy", async () => {
  const dir = makeProject({
    ...shopFiles,
    "package.json": '{ "scripts": { "test": "tap" }, "devDependencies": { "tap": "18" } }',
  });
  const { answered, pass } = await finishAudit(dir);
  expect(answered.filter((id) => !id.startsWith("explore"))).toEqual([]);
  expect(pass.result.gaps).toEqual([expect.stringMatching(/3 candidates could not be tried.*npm install/)]);
});

test("a subproject outside the repository's root gets paths relative to itself", async () => {
  const root = makeProject(
    Object.fromEntries(Object.entries(shopFiles).map(([path, text]) => [`examples/café shop/${path}`, text])),
  );
  const dir = join(root, "examples/café shop");
  await finishAudit(dir, { bugs: [shipping] });
  expect(manifestOf(dir)).toMatchObject([{ verdict: "proven", file: "src/cart.js" }]);
  expect(readFileSync(join(dir, "quality/patches/BUG-001-fix.patch"), "utf8")).toContain("+++ b/src/cart.js");
});
