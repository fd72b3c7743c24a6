import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, replace } from "../support/project.ts";
import { choreOf, designOf, goalsOf, phasingOf, planOf, taskOf } from "./support/documents.ts";
import { coverAll, done, files, finding } from "./support/model.ts";
import { names, Run } from "./support/run.ts";
import { codeOf, makeWords, testOf } from "./support/words.ts";

test("a feature goes through two phases, with parallel tasks, a rejection and a backward loop", async () => {
  const dir = makeWords();
  const questions =
    "# Questions\n\n1. [codebase] How are modules laid out? (G1)\n2. [web] How do others name them? (G2)\n";
  const run = await Run.start(
    dir,
    { route: "full", reviewMode: "single" },
    {
      "goals-draft": [
        { ...files({ "goals.md": goalsOf("words") }), questions: ["Is gamma wanted too?"] },
        files({ "goals.md": goalsOf("words", "gamma") }),
      ],
      "questions-draft": [files({ "questions.md": questions }), files()],
      "design-draft": [
        files({ "design.md": designOf("G1", "G2") }),
        files({ "design.md": `${designOf("G1", "G2").replace("# Design", "# Design\n\nPlain.")}` }),
        files(),
      ],
      "phasing-draft": [files(phasingOf({ G1: 1 })), files(phasingOf({ G1: 1, G2: 2 }))],
      "plan-draft": [
        files(planOf(taskOf(1, "alpha"), choreOf(2, "beta"))),
        files({ "tasks/task-02.md": choreOf(2, "delta") }),
        files(planOf(choreOf(1, "gamma", { goal: "G2" }))),
      ],
      "replan-draft": files({
        "replan.md": "# Replan\n\n## Proposed changes\n\n- [interfaces] Take strings too.\n",
      }),
      "test-acceptance": [
        (order) =>
          coverAll(
            order,
            (id) =>
              id === "A1" ? ["test/whole.test.js > takes nothing"] : ["test/alpha.test.js > alpha works"],
            {
              "test/whole.test.js": testOf("alpha", 'assert.equal(alpha(), "alpha 0");', "takes nothing"),
            },
          ),
      ],
      "test-code": done({ "src/alpha.js": codeOf("alpha").replace("(n)", "(n = 0)") }),
    },
  );

  expect((await run.advance()).shown).toContain("Is gamma wanted too?");
  await run.decide("answer", "Yes, later.");
  expect(run.lastPrompt("goals-draft")).toContain("Yes, later.");
  expect(names(await run.until(/Which approach/))).toEqual(["a", "b", "other", "back"]);
  expect(run.count("research")).toBe(2);
  await run.decide("b", "Keep it small.");
  expect(run.lastPrompt("design-draft")).toMatch(/The user chose b.*Keep it small/s);

  const redrafted = await run.decide("reject", "Say that it is plain.");
  expect(redrafted.shown).toMatch(/Changes since you last looked.*\+Plain\./s);
  expect(run.read("feedback/design-round-01.md")).toMatch(/Say that it is plain.*### G2/s);
  expect(run.read("design.md")).toContain("status: draft");

  // The roadmap that forgot a goal was sent back, and the later phase's parts have moved out.
  await run.until(/Approve the plan/);
  expect(run.refusals).toEqual([expect.stringContaining("| G2 | PHASE")]);
  for (const [now, later, id] of [
    ["goals.md", "future-goals.md", "### G2"],
    ["questions.md", "future-questions.md", "2. [web]"],
    ["research/summary.md", "future-research-summary.md", "## Q2"],
    ["design.md", "future-design.md", "### G2"],
  ])
    expect([run.read(now).includes(id), run.read(later).includes(id)]).toEqual([false, true]);
  expect(run.count("plan-review")).toBe(7);

  run.model["parallelize-review"] = [finding("parallelization.md", "task-02: Add beta", "It needs alpha.")];
  expect((await run.until(/these waves/)).shown).toMatch(/Mode: parallel.*It needs alpha\. \(parallelize\)/s);
  expect(run.lastPrompt("parallelize-review")).toContain("It says alpha and the number.");
  expect(run.read("reviews/parallelize-review.md")).toContain('"problem": "It needs alpha."');
  const building = await run.decide("approve", "", { before: "implement-" });
  expect(building.openOrders).toBe(2);
  const batch = await run.advance();
  expect(batch.shown).toMatch(/task-01: Add alpha \| 1 test, red 3 times, then green 3 times; red again/);
  expect(run.count("implement-review")).toBe(8);

  expect(names(await run.decide("back", "Call it delta."))).toEqual([
    "goals",
    "design",
    "phasing",
    "structure",
    "plan",
    "cancel",
  ]);
  await run.decide("plan");
  run.model["integrate-review"] = [finding("delta.md", "Words.", "Odd name.")];
  const integration = await run.until(/merged and reviewed/);
  // The task that did not change was kept.
  expect(
    run.orders
      .filter(({ kind }) => kind === "implement-code")
      .map(({ title }) => title)
      .sort(),
  ).toEqual(["Build task-01: Add alpha", "Build task-02: Add beta", "Build task-02: Add delta"]);
  expect(integration.shown).toContain("Odd name.");
  await run.decide("idea", "Words in other languages.");
  expect(run.read("future-goals.md")).toMatch(/## Ideas\s+- Words in other languages/);

  // The failing criterion spans tasks, so its fix is integrated again. The dismissed finding does not return.
  const failing = await run.until(/cover the criteria/);
  expect(failing.shown).toContain("A1: All words work. | failed");
  run.model["integrate-review"] = [];
  run.model["test-review"] = ({ title }) =>
    title.includes("merged") ? finding("delta.md", "Words") : { findings: [] };
  const again = await run.decide("fix");
  expect([again.question, again.shown]).toEqual([
    expect.stringMatching(/merged/),
    expect.stringContaining("No finding is open"),
  ]);
  expect(run.read("fixes/test-round-01/task-01.md")).toContain("pipeline: full");

  expect((await run.until(/lessons/)).shown).toContain("| major | structure |");
  const promoted = await run.decide("approve");
  expect([promoted.question, run.count("goals-draft")]).toEqual(["Approve the goals?", 2]);
  expect(run.read("goals.md")).toContain("### G2");
  expect(run.read("goals.md")).not.toContain("### G1");
  expect(run.read("phases/phase-01/plan.md")).toContain("- [x] All words work.");
  expect(existsSync(join(run.folder, "plan.md"))).toBe(false);

  // Merging the first phase brings back its files, which are not taken for edits.
  git(dir, "merge", "-q", `qrspi/${run.slug}/phase-1`);
  expect((await run.advance()).id).toBe(promoted.id);
  run.edit({ "goals.md": replace("No gamma.", "No gamma yet.") });
  const ended = await run.until();
  expect(run.lastPrompt("structure-draft")).toContain("Take strings too.");
  expect(ended.ending.data.phases.map(({ ticked }) => ticked)).toEqual([["A1", "T1.1"], ["A1"]]);
  const tree = git(
    dir,
    "ls-tree",
    "-r",
    "--name-only",
    `qrspi/${run.slug}/phase-2`,
    "src",
    "beta.md",
    "delta.md",
    "gamma.md",
  );
  expect(tree.trim().split("\n")).toEqual(["delta.md", "gamma.md", "src/alpha.js", "src/old.js"]);
  expect(git(dir, "show", `qrspi/${run.slug}/phase-2:docs/qrspi/${run.id}/goals.md`)).toContain(
    "No gamma yet.",
  );
  // The work that was dropped can still be found.
  expect(git(dir, "log", "--format=%s", `qrspi/${run.slug}/task-02`)).toContain("Add beta");
});
