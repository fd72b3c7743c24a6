import { readdirSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { schedule } from "../../src/develop/build/schedule.ts";
import { newConfig, readConfig } from "../../src/develop/documents/config.ts";
import { assignmentsIn, questionsIn, sectionIds } from "../../src/develop/documents/ids.ts";
import { outlineOf } from "../../src/develop/documents/outline.ts";
import { criteriaIn, tasksIn, withTicks } from "../../src/develop/documents/plan.ts";
import { sortByPhase } from "../../src/develop/documents/pruning.ts";
import { bare, withStatus } from "../../src/develop/documents/revision.ts";

const check = (property) => fc.assert(property, { seed: 7, numRuns: 100 });
const markdown = fc
  .array(
    fc.constantFrom(
      ...[
        "---",
        "status: approved",
        "goal_ids: [G1",
        "a: *b",
        "# Task 1: x",
        "### G1 — x",
        "## Acceptance",
        "```",
        "",
      ],
      ...[
        "- [x] y",
        "  - z",
        "1. [web] q (G1)",
        "- **Target files:** `a`",
        "**Dependencies:**",
        "| G1 | 1 |",
        "route:",
      ],
    ),
  )
  .map((lines) => lines.join("\n"));

const BULLETS = `---
goal_ids: [g1]
---
# Task 03: Add a cart

- **Target files:** \`src/cart.js\` (modify \`total\`), \`./test/cart/\`
- **Dependencies:** Task 1 and task-02 (for its 3 helpers)
- **Test expectations:**
  - [ ] Sums two
    items.
  - [ ] Rejects none.
`;
const HEADINGS = `---
goal_ids: [G1]
---
Task 3 — Add a cart
===================

## target files
* src/cart.js
* test/cart/

## Dependencies
1, 2

\`\`\`
## Test Expectations
- Not this one.
\`\`\`

## Test Expectations

1. Sums two items.
2. Rejects none.
`.replace("## Dependencies\n1, 2\n", "## Dependencies\n1, 2\n\n## Notes\n");

test.each([BULLETS, HEADINGS, `\n${BULLETS.replaceAll("\n", "\r\n")}`])(
  "a task reads the same however it is written (%#)",
  (text) => {
    expect(tasksIn({ "tasks/task-03.md": bare(text) })).toMatchObject([
      {
        title: "Add a cart",
        files: ["src/cart.js", "test/cart"],
        dependsOn: ["task-01", "task-02"],
        goals: ["G1"],
        needsTests: true,
        criteria: [
          { id: "T3.1", words: "Sums two items." },
          { id: "T3.2", words: "Rejects none." },
        ],
      },
    ]);
  },
);

test.each(["1, 3-5", "Task 1, and tasks 3 to 5", "task-01, task-03 through task-05"])(
  "dependencies written as %j are four tasks",
  (words) => {
    const [task] = tasksIn({ "tasks/task-06.md": `- **Dependencies:** ${words}\n` });
    expect(task.dependsOn).toEqual(["task-01", "task-03", "task-04", "task-05"]);
  },
);

test("only this phase's criteria count, and a tick lands on its own line", () => {
  const plan = {
    "plan.md": "## Phase 1 acceptance criteria\n\n- [ ] Old\n\n## Phase 2 Acceptance Criteria\n\n- [ ] New\n",
    "tasks/task-03.md": BULLETS,
  };
  expect(criteriaIn(plan, 2).map(({ words }) => words)).toEqual(["New", "Sums two items.", "Rejects none."]);
  expect(
    Object.values(withTicks(plan, 2, ["A1", "T3.2"]))
      .join()
      .match(/\[x\] \w+/g),
  ).toEqual(["[x] New", "[x] Rejects"]);
});

test.each([
  ["review_depth: quick", "review_depth: thorough", /^review_depth/],
  ["codex_reviews: false\n", "", /^codex_reviews: must be true or false/],
  ["  - test\n", "", /^route: must be either/],
  ["route:", "route: [", /not YAML/],
])("a configuration with %j as %j has no default", (from, to, problem) => {
  const text = newConfig("2026-04-06", { route: "quick" })["config.md"];
  expect(readConfig({ "config.md": text })).toMatchObject({ route: "quick", reviewMode: "single" });
  expect(readConfig({ "config.md": text.replace(from, to) }).problems[0]).toMatch(problem);
});

test("any text can be read, and showing it changes nothing that is approved", () =>
  check(
    fc.property(markdown, (text) => {
      const approved = bare(text);
      expect(bare(withStatus(approved, "approved"))).toBe(approved);
      expect(tasksIn({ "tasks/task-01.md": approved })).toHaveLength(1);
      expect(readConfig({ "config.md": approved })).toHaveProperty("problems");
      for (const { goal } of assignmentsIn(approved)) expect(goal).toBe("G1");
    }),
  ));

test("pruning and promotion give each goal and its question to one phase, and lose none", () =>
  check(
    fc.property(fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 6 }), (phases) => {
      const roadmap = phases.map((phase, at) => ({ goal: `G${at + 1}`, phase }));
      const goals = roadmap.map(({ goal }) => `### ${goal} — x\n\n#### Problem\n\nWords.\n`).join("\n");
      let artifacts = {
        goals: { "goals.md": `# Goals\n\n${goals}\n## Notes\n` },
        questions: {
          "questions.md": `# Q\n\n${roadmap.map(({ goal }, at) => `${at + 1}. [web] Why? (${goal})\n`).join("")}`,
        },
        research: { "research/summary.md": "# Summary\n" },
        design: { "design.md": "# Design\n" },
      };
      for (const now of [1, 2, 3]) {
        artifacts = sortByPhase(artifacts, roadmap, now);
        const wanted = (keep) => roadmap.filter(({ phase }) => keep(phase)).map(({ goal }) => goal);
        const asked = questionsIn(outlineOf(artifacts.questions["questions.md"])).flatMap(
          ({ goals }) => goals,
        );
        expect([sectionIds(artifacts.goals["goals.md"]), asked]).toEqual(
          Array(2).fill(wanted((phase) => phase === now)),
        );
        expect(sectionIds(artifacts.goals["future-goals.md"])).toEqual(wanted((phase) => phase > now));
        expect(artifacts.goals["goals.md"]).toContain("## Notes");
        expect(sortByPhase(artifacts, roadmap, now)).toEqual(artifacts);
      }
    }),
  ));

test("a task waits for its dependencies, and for earlier tasks on the same files", () => {
  const task = (name, files, dependsOn = []) => ({ name, files, dependsOn });
  const tasks = [
    task("a", ["src/a.js"]),
    task("b", ["lib"]),
    task("c", ["lib/c.js"]),
    task("d", ["*.md"], ["c"]),
    task("e", ["README.md"]),
  ];
  const slots = schedule(tasks, false).map(
    ({ wave, after }) => `${wave}${after.map(({ name }) => name).join("")}`,
  );
  expect(slots).toEqual(["1", "1", "2b", "3bc", "4bcd"]);
  const waves = (...targets) =>
    schedule(
      targets.map((one) => task(one, [one])),
      false,
    ).at(-1).wave;
  expect([waves("src/**/*.js", "src/cart"), waves("src/a*", "src/*.js")]).toEqual([2, 2]);
  expect([waves("src/*.js", "src/a.css"), waves("src/*.js", "lib/*.js")]).toEqual([1, 1]);
  expect(schedule(tasks, true).map(({ wave }) => wave)).toEqual([1, 2, 3, 4, 5]);
});

test("no prompt is over 4 KB, and all are under 60 KB together", () => {
  const prompts = readdirSync("src/develop", { recursive: true }).filter((path) => path.endsWith(".md"));
  const sizes = prompts.map((path) => statSync(`src/develop/${path}`).size);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(4096);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(60_000);
});
