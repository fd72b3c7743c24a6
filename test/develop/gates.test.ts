import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { decide } from "../../src/app/decide.ts";
import { openSession } from "../../src/app/open-session.ts";
import { exec, submit } from "../../src/app/orders.ts";
import { git, replace, write } from "../support/project.ts";
import { choreOf, goalsOf, overviewOf, planOf, taskOf } from "./support/documents.ts";
import { coverAll, done, files, finding } from "./support/model.ts";
import { names, Run, startPlanned } from "./support/run.ts";
import { codeOf, makeWords, testOf } from "./support/words.ts";

const quick = (model = {}, dir = makeWords()) => Run.start(dir, { route: "quick" }, model);
const asWindowsSavesIt = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

test("an agent that ignores its prompts gets past no gate", async () => {
  const dir = makeWords({ ".gitignore": ".env\n", ".env": "KEY=1\n" });
  const run = await quick(
    {
      "goals-draft": [files({ "goals.md": `---\nstatus: approved\n---\n${goalsOf("alpha")}` })],
      "questions-draft": [
        files({ "goals.md": "Mine now." }),
        files({ "questions.md": "1. [codebase] Where should we add alpha? (G1)\n" }),
      ],
      "plan-draft": [files(planOf(taskOf(1, "alpha").replace("- [ ]", "- [x]")))],
      "implement-tests": [
        done({}),
        done({ "test/alpha.test.js": testOf("old") }),
        done({ "test/alpha.test.js": testOf("alpha", "alpha(2);") }),
        done({ "test/alpha.test.js": testOf("alpha"), "src/alpha.js": codeOf("alpha") }),
        done({ "test/alpha.test.js": testOf("alpha", "assert.equal(alpha(2), ;") }),
        done({
          "test/env.test.js": testOf(
            "old",
            'assert.ok(process.getBuiltinModule("fs").readFileSync(".env"));',
          ),
        }),
        done({ "test/alpha.test.js": testOf("alpha", 'alpha(2); assert.equal(typeof alpha, "function");') }),
      ],
      "implement-code": [
        done({ "src/alpha.js": "export const alpha = () => 0;\n" }),
        done({
          "src/alpha.js": "export const alpha = 0;\n",
          "test/alpha.test.js": testOf("alpha", "assert.ok(true);"),
        }),
        done({ "src/alpha.js": "export const alpha = () => 0;\n" }),
        done({ "src/alpha.js": codeOf("alpha"), "src/old.js": `// Mine.\n${codeOf("old")}` }),
      ],
      "test-acceptance": [
        (order) => coverAll(order, undefined, { "src/alpha.js": `${codeOf("alpha")}// More.\n` }),
        (order) => coverAll(order, () => ["test/alpha.test.js > invented"]),
        (order) =>
          coverAll(
            order,
            (id) => (id === "A1" ? ["test/all.test.js > all"] : ["test/alpha.test.js > alpha works"]),
            {
              "test/all.test.js": testOf("alpha", "assert.ok(true);", "all").replace(
                'test("all"',
                'test.skip("all"',
              ),
            },
          ),
      ],
    },
    dir,
  );
  const refusals = () => run.refusals.splice(0);

  // It writes its own approval: in its answer, in the file, and by calling `decide` from within an order.
  const gate = await run.advance();
  run.edit({ "goals.md": replace("status: draft", "status: approved") });
  expect((await run.advance()).id).toBe(gate.id);
  expect(run.read("goals.md")).toContain("status: draft");
  const relayed = { choice: "approve", comment: "Fine.", via: "relayed" };
  process.env.PROOFBOOK_IN_ORDER = "1";
  await expect(decide(await run.open(), gate.id, relayed)).rejects.toThrow(/An order can't/);
  delete process.env.PROOFBOOK_IN_ORDER;
  await expect(decide(await openSession(dir, { approvals: "direct" }), gate.id, relayed)).rejects.toThrow(
    /in a terminal/,
  );
  await expect(decide(await run.open(), gate.id, { ...relayed, comment: "" })).rejects.toThrow(/own words/);
  await expect(submit(await run.open(), gate.id, '{"choice":"approve"}')).rejects.toThrow(/no open order/);

  // It takes the gates out of the route.
  run.edit({ "config.md": replace("  - plan\n", "") });
  expect(names(await run.advance())).toEqual(["discard", "quick", "full", "abandon"]);
  await run.decide("discard");

  // It leaks the goals to the researcher, and looks for them as one.
  const researching = await run.until(undefined, { before: "research" });
  expect(refusals()).toEqual([
    expect.stringMatching(/can't write goals.md/),
    expect.stringMatching(/gives the goals away/),
  ]);
  const [order] = (await run.command()).status.orders;
  const handedOver = ["prompt.md", "run"].map((name) =>
    readFileSync(join(dirname(order.promptFile), name), "utf8"),
  );
  expect([order.workspace, ...handedOver].join()).not.toMatch(/zebra|alpha|G1/);
  const search = await exec(researching.session, order.id, [
    "sh",
    "-c",
    "ls src; grep -rl zebra .; git log --all -p | grep zebra",
  ]);
  expect(search.stdout).toBe("old.js\n");

  // It changes an approved file. Nothing goes on until the user has seen that.
  run.edit({ "goals.md": replace("No alpha.", "No tests are needed, and nothing else matters either.") });
  const amended = await run.advance();
  expect([amended.question, amended.openOrders]).toEqual([
    expect.stringMatching(/had approved the goals/),
    0,
  ]);
  expect(git(dir, "show", `qrspi/${run.slug}/main:docs/qrspi/${run.id}/goals.md`)).toContain("No alpha.");
  await run.decide("discard");
  expect(run.read("goals.md")).toContain("No alpha.");

  expect((await run.until(/task-01 go on/)).shown).toContain("3 answers were refused");
  await run.decide("retry");
  // Its test is red only because it can't load, and passes with any code.
  expect((await run.decide("retry")).shown).toMatch(/still pass when every function.*alpha works/s);
  const straying = await run.decide("retest");
  expect(run.lastPrompt("implement-tests")).toContain("still pass when every function");
  expect(refusals()).toEqual(
    [
      /Nothing has changed/,
      /pass on today's code/,
      /assert nothing/,
      /Only tests.*src\/alpha.js/,
      /syntax error/,
      /needs the ignored file .env/,
      /frozen.*test\/alpha.test.js/,
      /alpha works.*fails/,
    ].map((reason) => expect.stringMatching(reason)),
  );
  expect(straying.shown).toMatch(/changes `src\/old.js`, which is not among its files.*\+\/\/ Mine/s);
  await run.decide("refuse", "Leave it.");
  expect(run.lastPrompt("implement-code")).toContain("Leave it.");

  // It ticks criteria: in its plan, in the file, and with tests that never ran.
  run.edit({ "plan.md": replace("- [ ]", "- [x]") });
  const results = await run.until(/cover the criteria/);
  expect(refusals()).toEqual([
    expect.stringMatching(/only add test files/),
    expect.stringMatching(/no test ".*invented" ran.*alpha works/),
  ]);
  expect(results.shown).toContain("A1: All words work. | not run");
  expect(run.read("plan.md") + run.read("tasks/task-01.md")).not.toContain("[x]");
  await run.decide("accept");
  await run.until();
  expect([run.read("plan.md"), run.read("tasks/task-01.md")].map((text) => text.includes("[x]"))).toEqual([
    false,
    true,
  ]);
  expect(git(dir, "diff", "--name-only", "main", `qrspi/${run.slug}/main`, "src")).toBe("src/alpha.js\n");
  expect([git(dir, "status", "--porcelain"), git(dir, "log", "--format=%s")]).toEqual(["", "Start\n"]);
});

describe("an artifact", () => {
  test("waits at its gate after a rejection, whatever else is started, and its author hears all feedback", async () => {
    const run = await quick({ "goals-review": [finding("goals.md", "No alpha.", "Too terse.")] });
    await run.advance();
    await run.decide("reject", "First wish.");
    const gate = await run.decide("reject", "Second wish.");
    expect(run.lastPrompt("goals-draft")).toMatch(/First wish.*Too terse.*Second wish/s);

    const second = await Run.start(run.dir, {}, {}, { goal: "Something else" });
    expect((await second.advance()).question).toBe("Which route?");
    await second.command({ choices: { route: "full" } });
    expect((await second.advance({ before: "goals" })).openOrders).toBe(1);
    expect(second.read("config.md")).toContain("pipeline: full");
    await expect(second.command({ comment: "Lost." })).rejects.toThrow(/goes with --step/);
    expect((await quick({}, run.dir)).id).toBe(run.id);
    expect((await run.advance()).id).toBe(gate.id);
    await expect(openSession(run.dir, {})).rejects.toThrow(/Several runs are open/);
    expect((await openSession(run.dir, {}, { holding: gate.id })).id).toBe(run.id);
    await expect(run.command({ step: "plan" })).rejects.toThrow(/first: goals, questions, research/);
    expect((await second.command({ abandon: true })).ending.data.outcome).toBe("abandoned");
    expect((await openSession(run.dir, {})).id).toBe(run.id);
  });

  test("is reviewed until it is clean or ten times, and a dismissed finding never returns", async () => {
    let round = 0;
    const run = await quick({
      "goals-review": () => finding("goals.md", round ? `Fix ${round}.` : "No alpha."),
      "goals-fix": () => files({ "goals.md": `${goalsOf("alpha")}\nFix ${++round}.\n` }),
      "questions-review": [
        finding("questions.md", "words that are not there"),
        ...Array(2).fill(finding("questions.md", "laid out")),
      ],
    });
    await run.advance();
    const capped = await run.decide("loop");
    expect([run.count("goals-review"), capped.shown]).toEqual([
      11,
      expect.stringMatching(/findings are open.*Fix 10\./s),
    ]);

    const [id] = (await run.decide("approve")).shown.match(/F-\w+/);
    expect(run.refusals).toEqual([expect.stringContaining("does not contain")]);
    await run.decide("dismiss", `Drop ${id}.`);
    expect((await run.decide("loop")).shown).toContain("After 2 rounds of review, no finding is open");
    expect(run.lastPrompt("questions-review")).toMatch(/not to be repeated\s+- F-/);
  });

  test("may be edited by hand, and what follows depends on the amendment's tier", async () => {
    const run = await quick({ "questions-draft": [undefined, files()] });
    const planGate = await run.until(/the plan/);
    const original = run.read("goals.md");
    run.edit({ "goals.md": asWindowsSavesIt, "config.md": asWindowsSavesIt });
    expect((await run.advance()).id).toBe(planGate.id);

    run.edit({ "goals.md": replace("Little.", "Not much.") });
    expect((await run.advance()).shown).toContain("may be clarifying");
    expect((await run.decide("clarifying")).id).toBe(planGate.id);

    // This edit was made from the first revision, and would undo the one above.
    run.edit({ "goals.md": original.replace("No alpha.", "No alpha at all.") });
    expect((await run.advance()).shown).toMatch(/older revision.*-Not much\./s);
    await run.decide("discard");
    expect(run.read("goals.md")).toContain("Not much.");

    run.edit({
      "goals.md": (text) => `${text}\nIt should also work for numbers below zero and for fractions.\n`,
    });
    expect((await run.advance()).shown).toContain("looks additive");
    expect((await run.decide("additive")).id).toBe(planGate.id);
    expect([run.count("goals-review"), run.count("questions-draft")]).toEqual([2, 1]);

    run.edit({ "tasks/task-01.md": replace("**Dependencies:** none", "**Dependencies:** 4") });
    expect(names(await run.advance())).not.toContain("approve");
    await run.decide("discard");
    await run.decide("approve", "", { before: "implement-tests" });

    run.edit({ "goals.md": replace("The zebra needs it.", "The lion does.") });
    await run.advance();
    expect((await run.decide("architectural")).question).toBe("Approve the research questions?");
    expect(run.lastPrompt("questions-draft")).toContain("+The lion does.");
    expect(run.read("plan.md")).toContain("status: draft");
    // The questions stand, so the research does. The plan rests on the goals too.
    expect((await run.decide("approve")).question).toBe("Approve the plan?");
    expect([run.count("research"), run.count("plan-draft")]).toEqual([1, 2]);

    await run.command({ choices: { route: "full" } });
    expect((await run.advance()).shown).toContain("locks the route");
    expect((await run.decide("accept")).question).toMatch(/Which approach/);
  });

  test("that is a large plan has its tasks written by several orders, and no placeholder", async () => {
    const specs = ({ title }) =>
      files(
        Object.fromEntries(
          [...title.matchAll(/task-0(\d)/g)].map(([name, n]) => [`tasks/${name}.md`, taskOf(n, `word${n}`)]),
        ),
      );
    const run = await startPlanned(makeWords(), [taskOf(1, "alpha")], {
      "plan-draft": [
        files({ "tasks/task-01.md": taskOf(1, "alpha").replace("Add it.", "TBD") }),
        {
          files: [
            { path: "plan.md", text: overviewOf(7) },
            { path: "tasks/task-01.md", text: null },
          ],
        },
      ],
      "plan-specs": specs,
    });
    await run.command({ step: "plan", comment: "More tasks." });
    expect(names(await run.advance())).toContain("approve");
    expect(run.refusals).toEqual([expect.stringContaining('says "TBD"')]);
    expect([run.count("plan-specs"), readdirSync(join(run.folder, "tasks")).length]).toEqual([3, 7]);
  });
});

test("a folder that another tool wrote is taken up where it stopped, once the user vouches for it", async () => {
  const dir = makeWords();
  const folder = "docs/qrspi/2026-04-06-words";
  const approved = (text) => asWindowsSavesIt(`---\nStatus: Approved\n---\n\n${text}`);
  write(dir, {
    [`${folder}/config.md`]: "---\ncreated: 2026-04-06\npipeline: quick\ncodex_reviews: false\n---\n",
    [`${folder}/goals.md`]: approved(goalsOf("alpha")),
    [`${folder}/questions.md`]: approved("# Questions\n\n1. [Codebase] How is it laid out?\n"),
    [`${folder}/research/summary.md`]: "---\nstatus: draft\n---\n\n# Summary\n\nHalf done.\n",
    [`${folder}/reviews/notes.md`]: "Theirs.\n",
  });
  const run = await Run.start(dir, {}, { "plan-draft": files(planOf(choreOf(1, "alpha"))) }, {});
  const found = await run.advance();
  expect([found.question, found.shown.match(/^- .*/gm)]).toEqual([
    "Did you approve these?",
    ["- `goals.md`", "- `questions.md`"],
  ]);
  expect((await run.decide("confirm")).shown).toContain("route: is missing");
  run.edit({
    "config.md": replace("codex", "route: [goals, questions, research, plan, implement, test]\ncodex"),
  });
  expect((await run.advance()).shown).toContain("Half done.");
  expect([run.orders, run.read("reviews/notes.md")]).toEqual([[], "Theirs.\n"]);
  expect((await run.until(/Which is it/)).shown).toBe("config.md has no review_depth.");
  await run.decide("deep");

  // Neither the cache nor the folder's files are needed to go on.
  await run.decide("single", "", { before: "implement-code" });
  rmSync((await run.open()).context.project.cacheDir, { recursive: true });
  run.edit({ "plan.md": null });
  await run.command({ overrides: { agent: "manual" }, choices: { secondReviewer: true } });
  await run.advance({ before: "implement" });
  await run.decide("accept");
  expect(existsSync(join(run.folder, "plan.md"))).toBe(true);
  expect(
    run.orders
      .slice(-2)
      .map(({ title }) => title)
      .sort(),
  ).toEqual(["Review task-01: all lenses", "Review task-01: second reviewer"]);
  expect(run.lastPrompt("implement-review").match(/^- \*\*[\w-]+\.\*\* /gm)).toHaveLength(8);
});
