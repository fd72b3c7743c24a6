import { z } from "zod";
import type { Audit } from "../audit/context.ts";
import { preflight } from "../audit/pipeline.ts";
import { examination } from "../audit/prove/prove.ts";
import { trialStep } from "../audit/prove/trial.ts";
import { peek, writeOutput } from "../audit/results/folder.ts";
import type { Toolchain } from "../audit/survey.ts";
import type { OrderResult } from "../engine/order.ts";
import { fill } from "../engine/template.ts";
import { checkSuite } from "../proof/prove.ts";
import { blocks } from "../records/markdown.ts";
import { type StoredClaim, SuiteCheck } from "../records/receipt.ts";
import { toJson } from "../workspace/files.ts";
import instructions from "./control.md?raw";
import { CONTROL_FILE, type Submission } from "./submission.ts";

const Report = z.object({
  claim: z.string().max(100).describe("The name that you claimed it under"),
  title: z.string().max(1000),
  file: z.string().max(1000).describe("The file at fault"),
});
type Reported = Omit<z.infer<typeof Report>, "claim"> & { id: string; claim: StoredClaim };
const ControlAnswer = z.object({ bugs: z.array(Report).max(2000) });

export type ControlResult = Submission | { failure: string };

/** The rival: one model in one context, with the same workspace, sandbox and `claim` as an audit's orders. */
export async function controlPipeline(audit: Audit): Promise<ControlResult> {
  const { engine, run, outputDir } = audit;
  const { toolchain } = await preflight(audit);
  // A control that can run no test would find nothing, and flatter every audit.
  if (toolchain.runners.every(({ problem }) => problem))
    return { failure: toolchain.runners[0]?.problem ?? "No test runner fits this project." };
  const result = await findAll(audit, toolchain);
  if ("failure" in result) return result;

  const tried = await Promise.all(
    result.value.map(async (bug) => ({
      ...bug,
      trial: await engine.step(trialStep(audit, toolchain, bug.claim, bug.title)),
    })),
  );
  const unrun = tried.find(({ trial }) => trial.outcome === "not-run");
  if (unrun) return { failure: unrun.trial.reason };
  const { suites, finished_at } = await engine.step({
    key: { kind: "control-suite", version: 1, path: "", inputs: [run.id, result.value] },
    title: "Running the project's suite against the fixes",
    schema: z.object({ suites: z.array(SuiteCheck.nullable()), finished_at: z.string() }),
    runsTests: true,
    work: async () => ({
      suites: await checkSuite(await audit.lab(), tried),
      finished_at: new Date().toISOString(),
    }),
  });
  const submission: Submission = {
    method: "plain",
    strategies: [],
    started_at: run.started_at,
    finished_at,
    // It gets no order to repair a fix, so a bug whose fix breaks the suite is still scored.
    entries: tried.map(({ trial, ...bug }, at) => ({
      ...bug,
      source: "plain",
      proven: suites[at]?.outcome === "kept",
      tests: trial.tests,
      merged: [],
    })),
    unproven: result.dropped.length,
  };
  await engine.effect({
    key: { kind: "control-results", version: 1, path: "", inputs: [run.id] },
    happened: async () => peek(outputDir, CONTROL_FILE)?.toString() === toJson(submission),
    act: async () => writeOutput(outputDir, CONTROL_FILE, toJson(submission)),
  });
  return submission;
}

function findAll(audit: Audit, toolchain: Toolchain): Promise<OrderResult<Reported[]>> {
  const used = audit.runners.filter((runner) => toolchain.runners.some(({ name }) => name === runner.name));
  return audit.engine.order({
    key: { kind: "plain", version: 1, path: "", inputs: [audit.run.snapshot.tree] },
    title: "Find all the bugs",
    role: "explore",
    access: "write",
    schema: ControlAnswer,
    prompt: () => fill(instructions, { advice: blocks(...used.map(({ advice }) => advice)).trimEnd() }),
    examine: async (name, claim, step) => examination(await step(trialStep(audit, toolchain, claim, name))),
    check({ bugs }, { claims }) {
      const reports = new Map(bugs.map((bug) => [bug.claim, bug]));
      const held = new Map(Object.entries(claims));
      // A claim that a long context forgot to list still counts, after those that it ranked.
      for (const name of held.keys())
        if (!reports.has(name)) reports.set(name, { claim: name, title: name, file: "" });
      return {
        value: [...reports].flatMap(([id, { title, file }]) => {
          const claim = held.get(id);
          return claim ? [{ id, title, file, claim }] : [];
        }),
        dropped: [...reports.keys()].filter((id) => !held.has(id)).map((id) => `No claim of ${id} has held.`),
      };
    },
  });
}
