import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { decideBug } from "../../src/app/results/dispositions.ts";
import { gate } from "../../src/app/results/gate.ts";
import { inBatches } from "../../src/audit/orders/batches.ts";
import { matcher } from "../../src/audit/skill/match.ts";
import { proofbook } from "../support/cli.ts";
import { sandbox } from "../support/needs.ts";
import { makePatches, makeProject, replace, write } from "../support/project.ts";
import { auditWith } from "../support/scripted-model.ts";
import { claimed, manifestOf } from "../support/shop.ts";

const at = (path, line, quote) => ({ path, line, quote });
const draft = (title, source, checks = []) => ({ title, story: "So that it works.", source, checks });
const conflict = (title, wrong, right) => ({ title, wrong, right, explanation: "Both can't hold." });
const output = (dir, path) => readFileSync(join(dir, "quality", path), "utf8");
const rows = (dir, path) => output(dir, path).trim().split("\n").map(JSON.parse);
const atEffort = (effort) => ({ effort, overrides: { agent: "manual", sandbox } });

/** Upholds every suspect but those whose report matches `innocent`. */
const judging =
  (innocent = /^$/) =>
  (prompt) => ({
    rulings: [...prompt.matchAll(/^## (S\d+)\n\n`+json\n(.*?)\n`{3}/gms)].map(([, suspect, report]) => ({
      suspect,
      reason: "Read in place.",
      verdict: innocent.test(report) ? "dismissed" : "upheld",
      severity: "MEDIUM",
      replacement: JSON.parse(report).text.quote.replace("five", "three").concat(" "),
    })),
  });

const RETRY = at("SKILL.md", 8, "Retry a failed upload at most three times.");
const FIVE = at("references/errors.md", 3, "A failed upload is tried five times.");
const grading = (passed) =>
  JSON.stringify({ expectations: [{ text: "Ends with a summary", passed }] }, null, 1);
const proseSkill = {
  "SKILL.md": `---
name: uploads
description: Uploads files.
---

# Uploading

${RETRY.quote} See [the errors](references/errors.md).

End with a **summary** of what was sent. The limits are in [their table](references/limits.md).

Your project may have a \`scripts/example.py\`. A link looks like \`[this](nowhere.md)\`.
`,
  "references/errors.md": "\ufeff# Errors\r\n\r\nA failed upload is\r\ntried five times.\r\n",
  "evals/1/with_skill/grading.json": grading(false),
  "evals/1/without_skill/grading.json": grading(false),
  "evals/2/with_skill/grading.json": grading(true),
  "runs/3/gate.log": "  PASS: Named the file\n  FAIL: Ends with a summary\n",
};
const reading = (conflicts) => () => ({
  requirements: [
    draft("At most three retries", RETRY),
    draft("Five tries", FIVE),
    draft("A summary", at("SKILL.md", 1, "End with a summary of all that was sent"), ["K1"]),
    draft("Files are encrypted", at("SKILL.md", 9, "Encrypt every file before sending.")),
    draft("Files are signed", at("SKILL.md", 9, "Signatures are mandatory.")),
  ],
  conflicts,
});

test("a skill of prose alone is audited to the gate, and its contradictions keep their ids", async () => {
  const dir = makeProject(proseSkill);
  const asked = await auditWith(
    dir,
    {
      "skill-read": reading([
        conflict("Three retries or five", RETRY, FIVE),
        conflict("Invented", at("SKILL.md", 8, "Never retry."), FIVE),
      ]),
      "skill-judge": judging(/example\.py, which/),
    },
    atEffort("quick"),
  );
  expect(asked.map(({ kind }) => kind)).toEqual(["skill-read", "skill-judge"]);
  expect(asked[0].dropped).toEqual([expect.stringMatching(/"Invented": SKILL.md does not contain/)]);

  const found = manifestOf(dir);
  expect(found).toMatchObject([
    {
      id: "BUG-001",
      divergence_type: "internal-prose",
      verdict: "inspected",
      disposition: "spec-fix",
      // The reader blamed SKILL.md, which prevails.
      file: FIVE.path,
      citation: RETRY,
      spec_change: {
        path: FIVE.path,
        before: "A failed upload is\ntried five times.",
        after: "A failed upload is\ntried three times. ",
      },
    },
    { divergence_type: "prose-to-code", line: 10, title: expect.stringContaining("references/limits.md") },
    {
      divergence_type: "execution",
      line: 10,
      code_behavior: expect.stringContaining("2 of the 3 archived runs"),
    },
  ]);
  expect(rows(dir, "phase3/pass_c_formal.jsonl")).toMatchObject([
    { tier: 1, skill_section: "Uploading", citation: { document: "SKILL.md", line: 8 } },
    { tier: 2, source_type: "reference-file", citation: { line: 3 } },
    { tier: 1, references: [at("SKILL.md", 10, "End with a **summary** of what was sent.")] },
    { disposition: "needs-council-review" },
    { disposition: "needs-council-review" },
  ]);
  expect(
    rows(dir, "run_state.jsonl")
      .flatMap(({ pass }) => pass ?? [])
      .join(""),
  ).toBe("AABBCCDD");
  expect(output(dir, "phase3/README.md")).toMatch(/40% of the drafts.*dismissed by a second.*example\.py/s);
  expect((await gate(await openContext(dir, {}), { rerun: true })).verdict).toBe("pass");

  // The next reader overlooks the conflict, and the link has been mended.
  write(dir, { "references/limits.md": "# Limits\n", "SKILL.md": replace("# Uploading", "# Uploads\n") });
  await auditWith(
    dir,
    { "skill-read": reading([]), "skill-judge": judging(/example\.py, which/) },
    atEffort("quick"),
  );
  expect(manifestOf(dir).map(({ id, divergence_type }) => [id, divergence_type])).toEqual([
    ["BUG-001", "internal-prose"],
    ["BUG-003", "execution"],
  ]);
});

test("a dismissed contradiction stays so when its words change, and through a run without seeds", async () => {
  const dir = makeProject({ "SKILL.md": `# Uploads\n\n${RETRY.quote}\n\n${FIVE.quote}\n\nNever retry.\n` });
  const [three, never] = [at("SKILL.md", 3, RETRY.quote), at("SKILL.md", 7, "Never retry.")];
  const run = (conflicts, request = {}) =>
    auditWith(
      dir,
      {
        "skill-read": () => ({ requirements: [], conflicts }),
        "skill-judge": judging(),
        dismissed: (prompt) => ({
          repeats: [{ found: prompt.match(/(F\d)","title":"Again/)[1], dismissed: "D1" }],
        }),
      },
      request,
    );
  const listed = () => manifestOf(dir).map(({ id, title, disposition }) => [id, title, disposition]);
  await run([conflict("Three or five", at("SKILL.md", 5, FIVE.quote), three)]);
  await decideBug(await openContext(dir, {}), { id: "BUG-001", choice: "mis-read" });
  await run([], { seeds: false });
  expect(listed()).toEqual([["BUG-001", "Three or five", "mis-read"]]);

  write(dir, { "SKILL.md": replace("five times", "5 times") });
  await run([conflict("Again", at("SKILL.md", 5, "tried 5 times"), three), conflict("Never", never, three)]);
  expect(listed()).toEqual([
    ["BUG-002", "Never", "spec-fix"],
    ["BUG-001", "Three or five", "mis-read"],
  ]);
  expect((await gate(await openContext(dir, {}), { rerun: true })).verdict).toBe("pass");
});

test("with no model, only a broken link is a contradiction", async () => {
  const dir = makeProject(proseSkill);
  const { stdout } = await proofbook(dir, ["audit", "--agent", "none"]);
  expect(stdout).toMatch(/1 contradiction that no test can show.*BUG-001 +inspected/s);
  expect(manifestOf(dir).map(({ title }) => title)).toEqual([
    "SKILL.md names references/limits.md, which does not exist",
  ]);
});

test("the parts of a large skill are compared, at a cost that grows with their size", async () => {
  const rules = (file) =>
    Array.from(
      { length: 250 },
      (_, n) => `## Step ${n}\n\nIn ${file}, widget ${file}x${n} is ${"very ".repeat(20)}blue.\n`,
    );
  const dir = makeProject({
    "big/SKILL.md": [`# Big\n\n${RETRY.quote}\n`, ...rules("main")].join("\n"),
    "big/a.md": rules("a").join("\n"),
    "big/z.md": [...rules("z"), `${FIVE.quote}\n`].join("\n"),
    "small/SKILL.md": "# Small\n\nBe brief.\n",
    "left/SKILL.md": "# Left out\n",
    "proofbook.json": '{ "exclude": ["left"] }',
  });
  const [three, five] = [at("big/SKILL.md", 3, RETRY.quote), at("big/z.md", 1001, FIVE.quote)];
  const asked = await auditWith(
    dir,
    {
      "skill-read": (prompt) => ({
        requirements: [...prompt.matchAll(/^(\d+)\|(\w.*)/gm)].map(([, line, quote]) =>
          draft(quote.slice(0, 40), at("big/SKILL.md", Number(line), quote)),
        ),
        conflicts: [],
      }),
      "skill-compare": (prompt) => ({
        conflicts: [three, five].every(({ quote }) => prompt.includes(quote))
          ? [conflict("Three or five", five, three)]
          : [],
      }),
      "skill-judge": judging(),
    },
    atEffort("quick"),
  );
  const prompts = (wanted) => asked.filter(({ kind }) => kind === wanted).map(({ prompt }) => prompt);
  expect(
    prompts("skill-read").some((prompt) => prompt.includes(three.quote) && prompt.includes(five.quote)),
  ).toBe(false);
  expect(prompts("skill-read").join()).not.toContain("Left out");
  expect(prompts("skill-compare").length).toBeGreaterThan(1);
  expect(asked.map(({ prompt }) => prompt).join().length).toBeLessThan(4 * 110_000);
  expect(manifestOf(dir)).toMatchObject([{ file: "big/z.md", line: 1001, citation: three }]);
});

test("a script that departs from the text is proved, and a flag that it lacks is a contradiction", async () => {
  const dir = makeProject({
    "package.json": '{ "scripts": { "test": "node --test" } }\n',
    "SKILL.md":
      "# Count\n\n`scripts/count.js` counts words.\n\n    node scripts/count.js --lines \\\n      --dry-run | sort --numeric\n",
    "scripts/count.js": "exports.count = (text, { dryRun } = {}) => text.length;\n",
  });
  const [regression, fix] = makePatches(
    dir,
    {
      "test/count.test.js":
        'require("node:test")("words", () => require("node:assert").equal(require("../scripts/count.js").count("a b"), 2));\n',
    },
    { "scripts/count.js": replace("text.length", 'text.split(" ").length') },
  ).map((file) => readFileSync(file, "utf8"));
  const departure = {
    title: "Characters are counted",
    severity: "HIGH",
    location: at("scripts/count.js", 1, "text.length"),
    intent: at("SKILL.md", 3, "counts words."),
    expected: "Words.",
    actual: "Characters.",
    reproduction: 'count("a b")',
  };
  await auditWith(
    dir,
    {
      explore: () => ({ notes: "Nothing.", candidates: [] }),
      "skill-read": () => ({ requirements: [], conflicts: [] }),
      "skill-scripts": () => ({ departures: [departure], conflicts: [] }),
      "skill-judge": judging(),
      async prove(_, order) {
        await order.claim("C1", { test: regression, fix, symptom: "failure" });
        return { results: [claimed("C1")] };
      },
    },
    atEffort("quick"),
  );
  expect(manifestOf(dir)).toMatchObject([
    { verdict: "proven", source: "skill", divergence_type: "prose-to-code" },
    { verdict: "inspected", line: 5, title: "SKILL.md passes --lines to count.js, which has no such flag" },
  ]);
});

test("an agent is driven through a deep audit of prose, though no runner fits", async () => {
  const source = at("SKILL.md", 3, "Be brief.");
  const answer = { requirements: [draft("Brevity", source)], conflicts: [] };
  const dir = makeProject({ "SKILL.md": "# Small\n\nBe brief.\n", "answer.json": JSON.stringify(answer) });
  const agent = ["--agent", "command", "--agent-command", `cat >/dev/null; cat ${join(dir, "answer.json")}`];
  const audited = await proofbook(dir, ["audit", "--effort", "deep", ...agent]);
  expect(audited.code, audited.stderr + audited.stdout).toBe(0);
  expect(JSON.parse(output(dir, "requirements_manifest.json")).records).toMatchObject([
    { title: "Brevity", tier: 1 },
  ]);
  expect((await proofbook(dir, ["gate"])).code).toBe(0);
});

test("batches keep every item in order, within the limit", () => {
  fc.assert(
    fc.property(fc.array(fc.record({ size: fc.nat(60), name: fc.string() })), (items) => {
      const batches = inBatches(items, (item) => item, 50);
      expect(batches.flat()).toEqual(items);
      for (const batch of batches.filter(({ length }) => length > 1))
        expect(batch.reduce((total, { size }) => total + size, 0)).toBeLessThanOrEqual(50);
    }),
    { seed: 1 },
  );
});

test("whatever a draft quotes, its excerpt is the text's own words at that line", () => {
  const line = fc.array(fc.constantFrom("send", "it.", "never", "**twice**", "a"), { maxLength: 8 });
  const text = fc.array(
    line.map((words) => words.join(" ")),
    { maxLength: 6 },
  );
  fc.assert(
    fc.property(text, line, (lines, words) => {
      const section = { path: "a", start: 1, end: lines.length, heading: "", text: lines.join("\n") };
      const { found } = matcher([section])(at("a", 1, words.join(" ")));
      if (!found) return;
      expect(section.text).toContain(found.quote);
      expect(lines[found.line - 1]).toContain(found.quote.split("\n")[0]);
    }),
    { seed: 1 },
  );
});
