import { z } from "zod";
import type { Examination } from "../../engine/order.ts";
import type { StepSpec } from "../../engine/step.ts";
import { fill } from "../../engine/template.ts";
import { runNewTests } from "../../proof/new-tests.ts";
import type { Candidate } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import type { Review, Specification, TestKind, WrittenTests } from "../../records/dossier.ts";
import { blocks, fence } from "../../records/markdown.ts";
import { clip, count, oneLine } from "../../records/text.ts";
import { runnerFor } from "../prove/prove.ts";
import { codeInputs, nameCode, requirementInputs } from "../search/briefing.ts";
import { Name } from "../search/checker.ts";
import { search } from "../search/search.ts";
import { nameOf, type Study } from "../study.ts";
import type { Toolchain } from "../survey.ts";
import claiming from "./claiming-tests.md?raw";
import { Causes, candidateFor, linksOf, ReviewAnswer, type Subject } from "./review.ts";
import task from "./tests.md?raw";

const KINDS: Record<string, TestKind> = { FUNCTIONAL: "functional", INTEGRATION: "integration" };

const TestsAnswer = ReviewAnswer.extend({
  explained: z
    .array(z.object({ requirement: Name, causes: Causes }))
    .describe("For requirements whose tests fail"),
});

const Outcome = z.object({
  command: z.string(),
  results: z.array(
    z.object({
      name: z.string(),
      requirement: z.string(),
      status: z.enum(["passed", "failed", "skipped"]),
      message: z.string(),
    }),
  ),
  problem: z.string().optional(),
});
type Outcome = z.infer<typeof Outcome>;

/** Has functional and integration tests written, and runs them. A failing one becomes a candidate. */
export async function writeTests(
  study: Study,
  subject: Subject,
  { useCases, scenarios }: Specification,
): Promise<Partial<Review>> {
  const { area, requirements, known } = subject;
  const toolchain = await study.toolchain();
  const runners = area.files
    .flatMap((path) => runnerFor(study, toolchain, path) ?? [])
    .filter(({ problem }) => !problem);
  if (requirements.length === 0 || runners.length === 0) return {};

  const { search: found, rest } = await search(study, {
    key: {
      kind: "tests",
      version: 1,
      path: area.id,
      inputs: [codeInputs(study, area), requirementInputs(requirements)],
    },
    title: `Write tests from the requirements of ${nameOf(area)}`,
    role: "prove",
    access: "write",
    claiming,
    source: "functional-test",
    place: area.id,
    schema: TestsAnswer,
    material: () => ({
      code: nameCode(area),
      requirements,
      known,
      more: {
        "The use cases": listed(useCases.map(({ title, steps }) => `${title}: ${steps.join(" ")}`)),
        "The scenarios": listed(
          scenarios.map(({ requirement, verification }) => `${requirement} ${verification}`),
        ),
      },
    }),
    task: fill(task, { advice: blocks(...unique(runners.map(({ advice }) => advice))) }),
    async examine(name, claim, step) {
      if (!Object.hasOwn(KINDS, name))
        return { holds: false, report: "Name the set FUNCTIONAL or INTEGRATION." };
      if (claim.fix !== undefined)
        return {
          holds: false,
          report: "The workspace has changes that are not tests. Undo them, and delete scratch files.",
        };
      return examination(await step(runStep(study, toolchain, claim.test)));
    },
    checkRest({ explained }, { claims }) {
      const missing = Object.keys(KINDS).filter(
        (name) => !claims[name] && (name === "FUNCTIONAL" || useCases.length > 0),
      );
      if (missing.length)
        return { refused: missing.map((name) => `The ${name} tests have not been handed in.`) };
      const links = explained.flatMap(({ requirement, causes }) => linksOf(known, requirement, causes));
      return { value: { claims, links }, dropped: [] };
    },
  });

  const runs = await Promise.all(
    Object.entries(KINDS).flatMap(([name, kind]) => {
      const patch = rest?.claims[name]?.test;
      return patch
        ? [study.engine.step(runStep(study, toolchain, patch)).then((run) => ({ ...run, kind, patch }))]
        : [];
    }),
  );
  const accounted = new Set(
    [...found.candidates, ...(rest?.links ?? [])].map(({ requirement }) => requirement),
  );
  const unaccounted = candidatesFrom(runs, subject).filter(({ requirement }) => !accounted.has(requirement));
  const failure = found.failure ?? runs.find(({ problem }) => problem)?.problem;
  return {
    searches: [{ ...found, failure, candidates: [...found.candidates, ...unaccounted] }],
    links: rest?.links,
    tests: runs,
  };
}

const listed = (lines: string[]): string => (lines.length ? fence(lines.map(oneLine).join("\n")) : "");

function runStep(study: Study, toolchain: Toolchain, patch: string): StepSpec<Outcome> {
  return {
    key: {
      kind: "written-tests",
      version: 1,
      path: "",
      inputs: [study.run.snapshot.tree, patch, toolchain.fingerprint],
    },
    title: "Running the tests written from the requirements",
    schema: Outcome,
    runsTests: true,
    async work() {
      const run = await runNewTests(await study.lab(), patch);
      if ("problem" in run) return { command: "", results: [], problem: run.problem };
      const unloaded = run.results.find(({ name, failure }) => name === "" || failure?.kind === "load");
      const results = run.results.flatMap(({ name, status, failure }) => {
        const number = name.match(/req[\W_]?(\d{3,})/i)?.[1];
        const message = clip(failure?.message ?? "", 1000);
        return number ? [{ name, requirement: `REQ-${number}`, status, message }] : [];
      });
      const problem =
        unloaded?.failure && `${unloaded.file} does not load: ${clip(unloaded.failure.message, 2000)}`;
      return { command: run.command, results, problem };
    },
    isFailure: ({ problem }) => problem !== undefined,
  };
}

function examination({ results, problem }: Outcome): Examination {
  const ran = results.filter(({ status }) => status !== "skipped");
  if (problem || ran.length === 0)
    return { holds: false, report: problem ?? "No test ran that has a requirement's id in its name." };
  const failed = ran.filter(({ status }) => status === "failed");
  const lines = failed.map(({ name, message }) => `Failed: ${name}: ${clip(oneLine(message), 200)}`);
  return {
    holds: true,
    report: [`${count(ran.length, "test")} ran, and ${failed.length} failed.`, ...lines].join("\n"),
  };
}

/** One for each requirement that has a failing test. */
function candidatesFrom(runs: WrittenTests[], { requirements }: Subject): Candidate[] {
  const failed = runs.flatMap(({ kind, results }) =>
    results.filter(({ status }) => status === "failed").map((result) => ({ ...result, kind })),
  );
  return requirements.flatMap((requirement) => {
    const test = failed.find((result) => result.requirement === requirement.id);
    const [location] = requirement.references;
    return test && location
      ? [
          candidateFor(
            requirement,
            `${test.kind}-test`,
            location,
            `The test "${test.name}" fails: ${test.message}`,
          ),
        ]
      : [];
  });
}
