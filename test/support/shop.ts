// A two-unit project with three bugs, and a scripted model that knows them. Everything else is real.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "../../src/app/audit/audit.ts";
import { openSession } from "../../src/app/open-session.ts";
import { claim, submitFile } from "../../src/app/orders.ts";
import { sandbox } from "./needs.ts";
import { makeProject, replace, write } from "./project.ts";

const padding = "// Padding, so that this file is a unit of its own.\n".repeat(300);

export const testFile = (name, assertion) => `import assert from "node:assert/strict";
import { test } from "node:test";
import * as cart from "../src/cart.js";
import * as text from "../src/text.js";

test("${name}", () => { ${assertion} });
`;

export const shopFiles = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "README.md":
    "# Shop\n\nOrders of 50 or more\nship free.\n\n`last` gives the final item.\n\nSlugs have no spaces.\n",
  "src/cart.js": `export const shipping = (total) => (total > 50 ? 0 : 5);\n${"\n".repeat(30)}export const last = (items) => items[items.length];\n${padding}`,
  "src/text.js": `export const slug = (title) => title.toLowerCase().replace(" ", "-");\n${padding}`,
  "test/old.test.js": testFile("small orders pay", "assert.equal(cart.shipping(10), 5);"),
};

export const makeShop = (options = {}) => makeProject(shopFiles, options);

const report = (title, severity, location, intent) => ({
  title,
  severity,
  location,
  intent,
  expected: "What the README says.",
  actual: "Something else.",
  reproduction: "See the title.",
});

export const BUGS = {
  shipping: {
    report: report(
      "An order of 50 pays shipping",
      "HIGH",
      { path: "src/cart.js", line: 1, quote: "total > 50" },
      { path: "README.md", line: 3, quote: "Orders of 50 or more ship free." },
    ),
    edits: {
      "test/shipping.test.js": testFile("50 ships free", "assert.equal(cart.shipping(50), 0);"),
      "src/cart.js": replace("total > 50", "total >= 50"),
    },
  },
  last: {
    report: report(
      "last returns nothing",
      "LOW",
      { path: "src/cart.js", line: 32, quote: "items[items.length]" },
      null,
    ),
    edits: {
      "test/last.test.js": testFile("last item", "assert.equal(cart.last([1, 2]), 2);"),
      "src/cart.js": replace("items[items.length]", "items.at(-1)"),
    },
  },
  slug: {
    report: report(
      "Only the first space is replaced",
      "MEDIUM",
      { path: "src/text.js", line: 1, quote: '.replace(" ", "-")' },
      { path: "README.md", line: 8, quote: "Slugs have no spaces." },
    ),
    edits: {
      "test/slug.test.js": testFile("all spaces", 'assert.equal(text.slug("a b c"), "a-b-c");'),
      "src/text.js": replace(".replace(", ".replaceAll("),
    },
  },
};

export const startAudit = (dir, request = {}) =>
  audit(dir, { overrides: { agent: "manual", sandbox }, ...request });

export async function submitAnswer(dir, order, answer) {
  writeFileSync(order.answerFile, typeof answer === "string" ? answer : JSON.stringify(answer));
  return submitFile(await openSession(dir, {}), order.id, order.answerFile);
}

export async function claimEdits(dir, order, name, edits) {
  write(order.workspace, edits);
  return claim(await openSession(dir, {}), order.id, name, { symptom: "failure" });
}

export const claimed = (candidate) => ({
  candidate,
  outcome: "claimed",
  duplicateOf: null,
  explanation: "Corrected.",
});

/** Answers one order as a model that knows these bugs would. */
export async function answer(dir, order, bugs = Object.values(BUGS)) {
  const prompt = readFileSync(order.promptFile, "utf8");
  if (order.kind === "explore") {
    const inUnit = bugs.filter(({ report, unit = report.location.path }) => order.title.includes(unit));
    const present = inUnit.filter(({ report: { location } }) =>
      readFileSync(join(order.workspace, location.path), "utf8").includes(location.quote),
    );
    return submitAnswer(dir, order, {
      notes: "Read it all.",
      candidates: present.map(({ report }) => report),
    });
  }
  const results = [];
  for (const [, name, title] of prompt.matchAll(/^### (C\d+)\n\n```json\n\{\n "title": "(.*)",/gm)) {
    const { edits } = bugs.find(({ report }) => report.title === title);
    if (!edits) {
      results.push({ ...claimed(name), outcome: "not-a-bug" });
      continue;
    }
    const examination = await claimEdits(dir, order, name, edits);
    if (!examination.holds) throw new Error(examination.report);
    results.push(claimed(name));
  }
  return submitAnswer(dir, order, { results });
}

/** Drives an audit to its end. `pick` chooses which open order is answered next. */
export async function finishAudit(dir, { bugs = undefined, pick = (orders) => orders[0] } = {}) {
  const answered = [];
  for (;;) {
    const audited = await startAudit(dir);
    if (audited.status.state !== "orders") return { ...audited, answered };
    const order = pick(audited.status.orders);
    answered.push(order.id);
    const submitted = await answer(dir, order, bugs);
    if (!submitted.accepted) throw new Error(submitted.reasons.join("\n"));
  }
}

export const manifestOf = (dir) =>
  JSON.parse(readFileSync(join(dir, "quality/bugs_manifest.json"), "utf8")).records;
export const titlesById = (dir) => Object.fromEntries(manifestOf(dir).map(({ id, title }) => [id, title]));
