import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { parse } from "shell-quote";
import { expect, onTestFinished, test, vi } from "vitest";
import { approvedDocuments } from "../../src/app/audit/approved-documents.ts";
import { openContext } from "../../src/app/context.ts";
import { surveyProject } from "../../src/app/survey.ts";
import { Store } from "../../src/engine/store.ts";
import { buildServer } from "../../src/mcp/server.ts";
import { proofbook } from "../support/cli.ts";
import { sandbox } from "../support/needs.ts";
import { git, tempFolder, write } from "../support/project.ts";
import { choreOf, goalsOf, plannedFolder } from "./support/documents.ts";
import { answerOf, files } from "./support/model.ts";
import { agree, Run } from "./support/run.ts";
import { makeWords } from "./support/words.ts";

test("a quick fix takes twelve orders and seven decisions, though it dies once before every write", async () => {
  const dir = makeWords();
  const { create } = Store.prototype;
  const survived = new Set();
  const dying = vi.spyOn(Store.prototype, "create").mockImplementation(function (name, data) {
    // Marks for rendered files are many and alike.
    const place = name.replace(/^written\/(.).*/, "$1");
    if (survived.has(place)) return create.call(this, name, data);
    survived.add(place);
    throw new Error("Killed");
  });
  onTestFinished(() => dying.mockRestore());
  const resuming = (work) =>
    work().catch((error) => (error.message === "Killed" ? resuming(work) : Promise.reject(error)));

  const run = await resuming(() => Run.start(dir, { route: "quick" }));
  const { ending } = await resuming(() => run.until());
  expect(survived.size).toBeGreaterThan(80);
  expect([ending.data.spent, run.orders.length]).toEqual([{ orders: 12, decisions: 7 }, 12]);
  const main = `qrspi/${run.slug}/main`;
  expect(
    git(dir, "log", "--reverse", "--format=%s", main).replaceAll(` of ${run.slug}`, "").trim().split("\n"),
  ).toEqual([
    "Start",
    ...["goals", "questions", "research", "plan"].map((artifact) => `Approve the ${artifact}`),
    "Add alpha",
    "Record the results",
  ]);

  // An audit cites what was approved, once it is merged and so describes the code.
  const context = () => openContext(dir, {});
  expect(await approvedDocuments((await context()).project)).toEqual([]);
  git(dir, "merge", "-q", main);
  await run.advance();
  expect(git(dir, "status", "--porcelain")).toBe("");
  const { documents } = await surveyProject(await context());
  expect(documents.map(({ path, tier }) => [path.replace(`docs/qrspi/${run.id}/`, ""), tier])).toEqual([
    ["goals.md", 1],
    ["plan.md", 1],
    ["tasks/task-01.md", 1],
  ]);
});

test("the skill's commands start a run, which a driven agent goes on with after a real kill", async () => {
  const dir = makeWords();
  const skill = readFileSync("skills/proofbook/SKILL.md", "utf8");
  const say = (name, values) => {
    const [, command] = skill.match(new RegExp(`\`proofbook (${name} .*?)\``));
    return proofbook(
      dir,
      parse(command).map((word) => values[word] ?? word),
    );
  };
  const started = await say("develop", { GOAL: "Add `alpha`, or ../$(else)" });
  expect(started).toMatchObject({ code: 3, json: { state: "decision", step: "config" } });
  expect(started.json.run).toMatch(/^\d{4}-\d\d-\d\d-add-alpha-or-else$/);
  const routed = await say("decide", {
    ID: started.json.decisions[0].id,
    CHOICE: "quick",
    "THEIR WORDS": "A fix.",
  });
  expect(routed.json.orders).toMatchObject([{ kind: "goals-draft" }]);

  const scripts = tempFolder("agent");
  writeFileSync(join(scripts, "goals.json"), JSON.stringify(files({ "goals.md": goalsOf("alpha") })));
  const agent = `if grep -q '^# Review'; then [ -e ${scripts}/killed ] || { touch ${scripts}/killed; kill -9 $PPID; }; echo '{"findings":[]}'; else echo >> ${scripts}/drafts; cat ${scripts}/goals.json; fi`;
  expect((await proofbook(dir, ["develop", "--agent-command", agent])).signal).toBe("SIGKILL");
  const resumed = await proofbook(dir, ["develop"], { env: { PROOFBOOK_AGENT: "" } });
  expect([resumed.code, resumed.stdout]).toEqual([
    3,
    expect.stringMatching(/Approve the goals\?\n {2}1\) approve/),
  ]);
  expect(readFileSync(join(scripts, "drafts"), "utf8")).toBe("\n");
  expect(readFileSync(join(dir, "docs/qrspi", started.json.run, "decisions.md"), "utf8")).toContain(
    "| quick | A fix. | relayed |",
  );
});

test("an MCP client with no file access builds a task, and its user decides by form or in words", async () => {
  const dir = makeWords();
  write(dir, plannedFolder([choreOf(1, "alpha")]));
  const [near, far] = InMemoryTransport.createLinkedPair();
  serveStdio(() => buildServer({ sandbox }), { transport: far });
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler("elicitation/create", ({ params }) =>
    params.message.startsWith("Did you approve")
      ? { action: "accept", content: { choice: "confirm" } }
      : { action: "decline" },
  );
  await client.connect(near);
  onTestFinished(() => client.close());
  const use = async (name, input = {}) => {
    const { structuredContent, content, isError } = await client.callTool({
      name,
      arguments: { dir, ...input },
    });
    expect(isError, content[0].text).toBeFalsy();
    return structuredContent ?? content[0].text;
  };

  let now = await use("develop");
  while (now.state !== "done") {
    for (const { id: order, kind, title } of now.orders) {
      const { edits = {}, ...answer } = answerOf({}, { kind, title, prompt: await use("order", { order }) });
      for (const [path, content] of Object.entries(edits)) {
        expect((await use("check", { order })).holds).toBe(false);
        await use("write", { order, path, content });
      }
      expect((await use("submit", { order, answer })).accepted).toBe(true);
      if (kind === "implement-code") expect((await use("submit", { order, answer })).already).toBe(true);
    }
    for (const decision of now.decisions)
      await use("decide", { decision: decision.id, choice: agree(decision), comment: "Go on." });
    now = await use("next", { wait: true });
  }
  expect(now.phases).toEqual([
    { phase: 1, ticked: ["A1"], delivery: "It is on the branch qrspi/words/main." },
  ]);
  const decisions = git(dir, "show", "qrspi/words/main:docs/qrspi/2026-01-01-words/decisions.md");
  expect(decisions).toMatch(/confirm \| {2}\| mcp.*local \| Go on\. \| relayed/s);
});

test("a driven agent that is rate limited saves no draft, and one on a budget is not called past it", async () => {
  const scripts = tempFolder("agent");
  write(scripts, { calls: "", "goals.json": JSON.stringify(files({ "goals.md": goalsOf("alpha") })) });
  const calls = () => readFileSync(join(scripts, "calls"), "utf8").length;
  const driven = (agentCommand, budget) => ({ overrides: { agent: "command", agentCommand, budget } });
  const run = await Run.start(makeWords(), { route: "quick" });

  // It exits 0, and reads its input to the end.
  const limited = await run.command(driven("cat >/dev/null; echo 'Rate limit reached.'"));
  expect(limited.status.decisions[0].question).toMatch(/no usable answer/);
  expect(existsSync(join(run.folder, "goals.md"))).toBe(false);

  await run.advance();
  await run.decide("retry", "", { before: "goals" });
  const answering = driven(`echo >> ${scripts}/calls; cat ${scripts}/goals.json`, "5orders");
  expect((await run.command(answering)).status.decisions[0].shown).toContain("Raise it with");
  await run.advance();
  await run.decide("retry", "", { before: "goals" });
  await run.command(answering);
  expect([calls(), run.read("goals.md")]).toEqual([1, expect.stringContaining("No alpha.")]);
});
