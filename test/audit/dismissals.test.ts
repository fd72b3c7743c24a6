import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { decideBug } from "../../src/app/results/dispositions.ts";
import { commit, makePatches, replace } from "../support/project.ts";
import { auditWith } from "../support/scripted-model.ts";
import { BUGS, claimed, makeShop, startAudit, titlesById } from "../support/shop.ts";

// One project, taken a step further by each test. No bug in it has a fix.
const dir = makeShop();
const read = (path) => readFileSync(join(dir, "quality", path), "utf8");
const reworded = (title, path = "src/cart.js") => ({
  report: { ...BUGS.shipping.report, title, location: { path, line: 1, quote: "? 0 : 5" } },
  edits: { "test/again.test.js": BUGS.shipping.edits["test/shipping.test.js"].replace("src/cart.js", path) },
});

/** Its model takes each report whose title starts with "Again" for the dismissed bug. */
async function auditFinding(bugs, request = {}) {
  const asked = await auditWith(
    dir,
    {
      explore: (_, { spec }) => ({
        notes: "Read.",
        candidates: bugs
          .map(({ report }) => report)
          .filter(({ location }) => spec.title.includes(location.path)),
      }),
      gap: () => ({ notes: "Read.", candidates: [] }),
      async prove(prompt, order) {
        const named = [...prompt.matchAll(/^### (C\d+)\n\n```json\n\{\n "title": "(.*)",/gm)];
        for (const [, name, title] of named) {
          const { "src/cart.js": _, ...tests } = bugs.find(({ report }) => report.title === title).edits;
          await order.claim(name, {
            test: readFileSync(makePatches(dir, tests)[0], "utf8"),
            symptom: "failure",
          });
        }
        return { results: named.map(([, name]) => claimed(name)) };
      },
      dismissed: (prompt) => ({
        repeats: [...prompt.matchAll(/(F\d)","title":"Again/g)].map(([, found]) => ({
          found,
          dismissed: "D1",
        })),
      }),
    },
    request,
  );
  return asked.map(({ kind }) => kind).sort();
}

test("a dismissed bug with no fix is known again in other words, and its neighbour is not hidden", async () => {
  await auditFinding([BUGS.shipping]);
  await decideBug(await openContext(dir, {}), { id: "BUG-001", choice: "mis-read" });
  commit(dir, "Edit", { "src/cart.js": replace("// Padding", "// More padding") });
  await auditFinding([reworded("Again, 50 pays"), BUGS.last]);
  expect(titlesById(dir)).toEqual({
    "BUG-001": BUGS.shipping.report.title,
    "BUG-002": BUGS.last.report.title,
  });
  expect(read("CANDIDATES.md")).toMatch(/Again, 50 pays.*BUG-001 is the same bug/s);
});

test("a run without seeds asks everything anew, once, and still honours the dismissal", async () => {
  const bugs = [reworded("Again, with no seeds")];
  expect(await auditFinding(bugs, { seeds: false })).toEqual(["dismissed", "explore", "explore", "prove"]);
  expect(titlesById(dir)).toEqual({});
  expect(read("BUGS.md")).toMatch(/## Dismissed[^#]*BUG-001/);

  const open = async (request) => (await startAudit(dir, request)).status.orders.map(({ kind }) => kind);
  expect(await open({ seeds: false })).toEqual([]);
  expect(await open({ seeds: false, nextIteration: true })).toEqual(["gap", "gap"]);
  expect(await open({ seeds: false, restart: true })).toEqual(["explore", "explore"]);
});

test("it stays dismissed when its code moves, and its test no longer loads", async () => {
  const cart = readFileSync(join(dir, "src/cart.js"), "utf8");
  commit(dir, "Rename", {
    "src/cart.js": null,
    "src/basket.js": cart,
    "test/old.test.js": replace("cart.js", "basket.js"),
  });
  const asked = await auditFinding([reworded("Again, elsewhere", "src/basket.js")], {
    seeds: true,
    restart: true,
  });
  expect([asked, titlesById(dir)]).toEqual([["dismissed", "explore", "gap", "gap", "prove"], {}]);
  expect(read("BUGS.md")).toMatch(/## Dismissed[^#]*BUG-001/);
});
