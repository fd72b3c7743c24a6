import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planFor } from "../../src/app/audit/plan.ts";
import { openContext } from "../../src/app/context.ts";
import { watchAudit } from "../../src/app/live/activity.ts";
import { gate } from "../../src/app/results/gate.ts";
import { sharedConstraints } from "../../src/audit/review/consistency.ts";
import { misfits } from "../../src/survey/fit.ts";
import { sandbox } from "../support/needs.ts";
import { derivation, play, REVIVED, requirementsIn, SCRIPT } from "../support/playbook.ts";
import { replace, write } from "../support/project.ts";
import {
  BUGS,
  claimEdits,
  makeShop,
  manifestOf,
  startAudit,
  submitAnswer,
  testFile,
} from "../support/shop.ts";

// One project, taken a step further by each test.
describe("an audit, phase by phase and then deep", () => {
  const dir = makeShop();
  const read = (path) => readFileSync(join(dir, "quality", path), "utf8");
  const has = (path) => existsSync(join(dir, "quality", path));
  const kinds = ({ answered }) => answered.map(({ kind }) => kind).sort();
  const gateVerdict = async () => (await gate(await openContext(dir, {}), {})).verdict;
  const standard = { effort: "standard" };

  test("pauses after exploring, with nothing proved and no pass at the gate", async () => {
    const paused = await play(dir, { ...standard, phase: "1" });
    expect(kinds(paused)).toEqual(["explore", "explore"]);
    expect(paused.status.next).toContain("--phase 2");
    expect(read("EXPLORATION.md")).toContain("An order of 50 pays shipping");
    expect(read("run_state.jsonl")).toMatch(
      /"state":"with_docs".*\n.*"pattern":4,.*"findings_count":1}\n.*"pattern":7,.*"findings_count":0}\n.*artifact_written/,
    );
    expect([has("REQUIREMENTS.md"), manifestOf(dir)]).toEqual([false, []]);
    expect(await gateVerdict()).toBe("unfinished");
  });

  test("refuses requirements that leave a contract, a category or a purpose out", async () => {
    const { order } = await play(dir, { phase: "4" }, { until: ({ kind }) => kind === "derive" });
    const { requirements, contracts } = derivation(order);
    const bare = [{ ...requirements[0], contracts: [], story: "As a shopper, I want it." }];
    const { reasons } = await submitAnswer(dir, order, { contracts, requirements: bare, inapplicable: [] });
    expect(reasons.join("\n")).toMatch(/covers the contracts 1.*\n.*input-validation.*\n.*"so that"/);
  });

  test("demands a verdict for each requirement, and tests that name one and change no code", async () => {
    const { order } = await play(dir, {}, { until: ({ kind }) => kind === "review-requirements" });
    const { verdicts, ...rest } = SCRIPT["review-requirements"](order);
    const { reasons } = await submitAnswer(dir, order, { ...rest, verdicts: verdicts.slice(1) });
    expect(reasons).toEqual([`There is no verdict for ${requirementsIn(order)[0][0]}. Give one for each.`]);

    const { order: tests } = await play(dir, {}, { until: ({ kind }) => kind === "tests" });
    expect((await submitAnswer(dir, tests, { ...rest, explained: [] })).reasons[0]).toContain("FUNCTIONAL");
    const nameless = await claimEdits(dir, tests, "FUNCTIONAL", {
      "test/functional.test.js": testFile("any", ""),
    });
    expect(nameless).toMatchObject({ holds: false, report: expect.stringContaining("requirement's id") });
  });

  test("goes on from the pause to the end, paying for nothing twice", async () => {
    await play(dir, { phase: "4" });
    const stages = [];
    const liveAt = async (wanted) => {
      stages.push(await play(dir, {}, { until: ({ kind }) => kind === wanted }));
      const { catches } = await watchAudit(stages.at(-1).session);
      return catches.map(({ standing }) => standing);
    };
    // The live page lists a bug as proven after the suite, and drops the one that the challenge rejects.
    expect(await liveAt("challenge")).toEqual(["proven", "proven", "proven"]);
    expect(await liveAt("triage")).toEqual(["proven", "proven"]);
    stages.push(await play(dir, {}));
    expect(stages.flatMap(kinds)).toEqual(["prove", "prove", "challenge", "ruling", "triage"]);
    expect(await gateVerdict()).toMatch(/^pass/);
    expect((await startAudit(dir)).status.state).toBe("done");
  });

  test("extracts citations, and demotes one that is invented or overreaches", () => {
    const { records } = JSON.parse(read("requirements_manifest.json"));
    expect(records.map(({ title, tier, citation }) => [title, tier, citation?.citation_excerpt])).toEqual([
      ["Large orders ship free", 1, "Orders of 50 or more\nship free."],
      ["The last item can be had", 1, "`last` gives the final item."],
      ["Slugs are unique", 5, undefined],
      ["Slugs are short", 5, undefined],
    ]);
    expect(read("COMPLETENESS_REPORT.md")).toMatch(
      /was untestable.*overreaches.*does not contain "Slugs are always short/s,
    );
    expect(read("QUALITY.md")).toContain("It skips the boundary.");
    expect(read("QUALITY.md")).not.toContain("Invented");
  });

  test("turns a failing test into a bug, which overrules the review", () => {
    expect(manifestOf(dir)).toMatchObject([
      {
        source: "functional-test",
        req_id: "REQ-002",
        verdict: "proven",
        group: { title: "Mind the boundaries" },
      },
      { source: "explore", req_id: "REQ-001", severity: "HIGH", challenge: null },
    ]);
    expect(read("COVERAGE_MATRIX.md")).toMatch(
      /REQ-002 .*0 of 1 \| SATISFIED \| BUG-001 \| violated, against the review/,
    );
    expect(JSON.parse(read("results/integration-results.json"))).toMatchObject({
      recommendation: "SHIP",
      summary: { passed: 1 },
    });
    expect(
      readdirSync(join(dir, "quality"), { recursive: true }).filter((path) => path.endsWith(".js")),
    ).toEqual([]);
  });

  test("tries one seat's finding by test, and demotes it when the challenge rejects it", () => {
    expect(read("spec_audits/council-3.md")).toMatch(/Only the first space.*challenged/);
    expect(read("EXPLORATION_MERGED.md")).toMatch(
      /DC-001: Only the first space.*A promise about spaces.*DEMOTED/s,
    );
  });

  test("adds one iteration, then the rest, and the last revives what was demoted", async () => {
    const gap = await play(dir, { nextIteration: true, strategy: "gap" });
    expect(gap.session.run.strategies).toEqual(["gap"]);
    expect(kinds(gap)).toEqual(["gap", "gap"]);
    const deep = await play(dir, { effort: "deep" });
    expect(kinds(deep)).toEqual([
      "adversarial",
      "challenge",
      "parity",
      "prove",
      "ruling",
      "triage",
      "unfiltered",
      "unfiltered",
    ]);
    expect(manifestOf(dir).find(({ title }) => title === REVIVED)).toMatchObject({
      id: "BUG-003",
      severity: "LOW",
      challenge: { verdict: "DOWNGRADED", triggers: ["found in an iteration"] },
    });
    expect(read("EXPLORATION_MERGED.md")).toContain("RE-PROMOTED");
  });

  test("a quick run, and one with no model, keep what the deep one wrote, and say whose it is", async () => {
    const paths = ["REQUIREMENTS.md", "requirements_manifest.json", "QUALITY.md", "test_functional.patch"];
    const work = () => [...paths, "code_reviews/review.md"].map(read);
    const traces = () => manifestOf(dir).map(({ id, req_id, group }) => [id, req_id, group?.title]);
    write(dir, {
      "README.md": replace("# Shop", "# Shop\n\nWelcome."),
      "quality/QUALITY.md": "Mine",
      "quality/test_integration.patch": "Mine",
      "quality/AGENTS.md": null,
    });
    const before = [work(), traces().sort()];
    const kept = expect.stringContaining("kept from the deep audit");

    await startAudit(dir, { overrides: { agent: "none", sandbox } });
    expect([work(), traces().sort()]).toEqual(before);
    const unread = await gate(await openContext(dir, {}), {});
    expect([unread.verdict, unread.checks[0].limit]).toEqual(["unfinished", "no-model"]);

    const quick = await play(dir, { effort: "quick" });
    expect([work(), traces().sort()]).toEqual(before);
    expect(quick.pass.result.remarks).toContainEqual(kept);
    expect(read("README.md")).toEqual(kept);
    expect([has("test_integration.patch"), has("edited")]).toEqual([false, true]);
    const { verdict, checks } = await gate(await openContext(dir, { sandbox }), { rerun: true });
    expect(verdict).toBe("pass-with-cleanup");
    expect(checks.filter(({ status }) => status === "note").map(({ message }) => message)).toEqual([
      kept,
      "REQ-001, REQ-002: the document has changed since an earlier audit cited it.",
    ]);

    await play(dir, standard);
    expect([read("README.md"), has("AGENTS.md")]).toEqual([expect.not.stringContaining("kept from"), true]);
  });
});

test("requirements are checked up to three times, each time only those that the last check changed or faulted", async () => {
  const dir = makeShop();
  const request = { effort: "standard", phase: "2" };
  const next = async (wanted) => (await play(dir, request, { until: ({ kind }) => kind === wanted })).order;
  const first = await next("organise");
  const [free, last, pleasant, unique, short] = ["free", "last", "pleasant", "unique", "short"].map(
    (word) => requirementsIn(first).find(([, title]) => title.includes(word))[0],
  );
  const check = (requirement, verdict, more = {}) => ({ requirement, verdict, ...more });
  const adding = (condition) => check(free, "incomplete", { addConditions: [condition] });
  const reworded = { summary: "Shipping is never negative", conditions: ["Not for -1"] };
  const shown = (order) => requirementsIn(order).map(([id]) => id);
  await submitAnswer(dir, first, {
    ...SCRIPT.organise(first),
    checks: [
      adding("At 50"),
      check(last, "sound"),
      check(pleasant, "unclear", { reworded }),
      check(unique, "sound"),
      check(short, "conflicting"),
    ],
  });

  const second = await next("refine");
  expect(shown(second)).toEqual([free, pleasant, short]);
  expect((await submitAnswer(dir, second, { checks: [adding("At 51")] })).accepted).toBe(false);
  await submitAnswer(dir, second, {
    checks: [adding("At 51"), check(pleasant, "sound"), check(short, "redundant"), check(last, "untestable")],
  });
  const third = await next("refine");
  expect(shown(third)).toEqual([free]);
  await submitAnswer(dir, third, { checks: [adding("At 52")] });

  expect(await next("refine")).toBeUndefined();
  const { records } = JSON.parse(readFileSync(join(dir, "quality/requirements_manifest.json"), "utf8"));
  expect(records).toMatchObject([
    { id: free, conditions: [expect.anything(), "At 50", "At 51", "At 52"] },
    { id: last },
    { id: pleasant, title: reworded.summary, conditions: reworded.conditions },
    { id: unique },
  ]);
});

test("benchmark mode convenes no council, and says so", async () => {
  const dir = makeShop();
  const { answered } = await play(dir, { effort: "standard", benchmarkMode: true, phase: "4" });
  expect(answered.map(({ kind }) => kind)).toContain("review-structure");
  expect(answered.map(({ kind }) => kind)).not.toContain("council");
  expect(readFileSync(join(dir, "quality/RUN_MODE.md"), "utf8")).toContain("benchmark");
});

test.each([
  [{}, undefined, { effort: "standard", last_phase: 6, strategies: [] }],
  [{ phase: "3, 4,5" }, undefined, { last_phase: 5 }],
  [{ strategy: "Parity,gap" }, undefined, { strategies: ["parity", "gap"] }],
  [
    {},
    { effort: "quick", last_phase: 1, strategies: [], hasEnded: true },
    { effort: "quick", last_phase: 6 },
  ],
  [{}, { effort: "quick", last_phase: 1, strategies: [], hasEnded: false }, { last_phase: 1 }],
  [
    { nextIteration: true },
    { effort: "quick", strategies: ["gap"], hasEnded: true },
    { strategies: ["gap", "unfiltered"] },
  ],
  [
    { nextIteration: true },
    { effort: "quick", strategies: ["gap"], hasEnded: false },
    { strategies: ["gap"] },
  ],
  [
    { nextIteration: true, strategy: "gap" },
    { effort: "quick", strategies: ["gap"], hasEnded: true },
    { strategies: ["gap"] },
  ],
])("the plan for %j after %j", (request, before, plan) => {
  expect(planFor(request, "standard", before)).toMatchObject(plan);
});

test.each([
  [{}, "quick"],
  [{ phase: "1" }, "quick"],
  [{ phase: "2" }, "standard"],
  [{ phase: "3,4,5" }, "standard"],
  [{ benchmarkMode: true }, "standard"],
  [{ phase: "3", effort: "quick" }, "quick"],
])("where quick is usual, %j runs at %s", (request, effort) => {
  expect(planFor(request, "quick").effort).toBe(effort);
});

test.each([{ phase: "7" }, { phase: "" }, { strategy: "gaps" }])("%j is bad input", (request) => {
  expect(() => planFor(request, "standard")).toThrow(/takes all, or/);
});

test("requirements that share a constraint are compared, in groups that grow no faster than they do", () => {
  const names = fc.uniqueArray(fc.constantFrom("maxSize", "opts.max_size", "port", "Port", "tls"));
  fc.assert(
    fc.property(fc.array(names, { maxLength: 60 }), (lists) => {
      const requirements = lists.map((constraints, at) => ({ id: `REQ-${at}`, constraints }));
      const groups = sharedConstraints(requirements);
      expect(groups.every((group) => group.requirements.length >= 2 && group.requirements.length <= 6)).toBe(
        true,
      );
      expect(groups.length).toBeLessThanOrEqual(3 * Math.ceil(lists.length / 5));
      const sized = requirements.filter(({ constraints }) => constraints.some((name) => /size/i.test(name)));
      const compared = groups.flatMap((group) => group.requirements);
      if (sized.length > 1) expect(compared).toEqual(expect.arrayContaining(sized));
    }),
    { seed: 5, numRuns: 100 },
  );
});

test("a project that is mostly infrastructure fits poorly, and one with a little does not", () => {
  const surveyOf = (code, other) => ({
    units: [{ files: code }],
    files: [
      ...code.map((path) => ({ path, role: "code" })),
      ...other.map((path) => ({ path, role: "other" })),
    ],
  });
  expect(misfits(surveyOf(["a.py"], ["main.tf", "vars.tf"]))).toEqual([
    expect.stringContaining("infrastructure"),
  ]);
  expect(misfits(surveyOf(["a.py", "b.py"], ["main.tf"]))).toEqual([]);
});

test.each(["audit", "develop"].filter((folder) => existsSync(join("src", folder))))(
  "the prompts of %s are small",
  (folder) => {
    const sizes = readdirSync(join("src", folder), { recursive: true })
      .filter((path) => path.endsWith(".md"))
      .map((path) => readFileSync(join("src", folder, path)).length);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(4096);
    expect(sizes.reduce((a, b) => a + b)).toBeLessThan(60_000);
  },
);

test("reviewers' repeats are proved once, and no report is lost to a careless grouping", async () => {
  const dir = makeShop();
  const request = { effort: "standard" };
  const { order } = await play(dir, request, { until: ({ kind }) => kind === "review-structure" });
  const copies = [1, 2, 3, 4, 5, 6].map((nth) => ({ ...BUGS.last.report, title: `Copy ${nth}` }));
  await submitAnswer(dir, order, { notes: "Looked.", candidates: copies });
  const { order: sifting } = await play(dir, request, { until: ({ kind }) => kind === "sift" });
  const { status } = await submitAnswer(dir, sifting, {
    groups: [
      ["R2", "R3", "R3", "R4", "R99"],
      ["R4", "R5"],
      ["R6", "R2"],
    ],
  });
  expect(status.openOrders).toBe(1);
  const [proving] = (await startAudit(dir, request)).status.orders;
  expect(proving.title).toContain("Prove 6 candidates");
});
