import { z } from "zod";
import type { Artifact } from "../../records/audit.ts";
import { type Candidate, Quotation } from "../../records/bug.ts";
import { code } from "../../records/markdown.ts";
import type { Survey } from "../../records/survey.ts";
import { count, oneLine } from "../../records/text.ts";
import { exampleFiles } from "../../report/mechanical.ts";
import { sessionsOf } from "../../survey/examples/sessions.ts";
import { outlineOf } from "../../survey/outline.ts";
import { toRepositoryPath } from "../../workspace/project.ts";
import { ServiceDown } from "../../workspace/sandbox/endpoints.ts";
import type { Audit } from "../context.ts";
import type { Claimed, Finding } from "../finding.ts";
import { trialStep } from "../prove/trial.ts";
import type { Toolchain } from "../survey.ts";
import { Checked, checkExamples, skipAll } from "./check.ts";

const Example = Checked.extend({ location: Quotation.optional() });
type Example = z.infer<typeof Example>;

/** The examples of the documents and doc comments that give a wrong result, each with a test that is red. */
export const runExamples = async (audit: Audit, survey: Survey, toolchain: Toolchain): Promise<Finding[]> =>
  (await tryExamples(audit, survey, toolchain)).flatMap(({ finding }) => finding ?? []);

/** What `runExamples` ran and skipped. It replays the same steps, so it runs nothing again. */
export const exampleArtifacts = async (
  audit: Audit,
  survey: Survey,
  toolchain: Toolchain,
): Promise<Record<string, Artifact>> => exampleFiles(await tryExamples(audit, survey, toolchain));

async function tryExamples(
  audit: Audit,
  survey: Survey,
  toolchain: Toolchain,
): Promise<(Example & { finding?: Claimed })[]> {
  const tried = (await examplesStep(audit, survey, toolchain)).map(async (example) => {
    if (!example.failure) return example;
    const candidate = candidateFor(audit, example, example.failure);
    const claim = { test: example.failure.test, symptom: "failure" } as const;
    const trial = await audit.engine.step(trialStep(audit, toolchain, claim, candidate.title));
    if (trial.outcome !== "reproduced")
      return { ...example, outcome: "skipped" as const, reason: `its test did not hold: ${trial.reason}` };
    const explanation =
      "Change the code to give the documented result or, if the code is right, correct the example.";
    return {
      ...example,
      finding: { candidate, claim, trial, explanation, batch: example.path, duplicates: [], suite: null },
    };
  });
  return Promise.all(tried);
}

const SERVICE_DOWN = "a granted service does not answer";

function examplesStep(audit: Audit, survey: Survey, toolchain: Toolchain): Promise<Example[]> {
  const { run, project } = audit;
  const suites = toolchain.runners.flatMap(({ name, dir, problem }) =>
    audit.runners
      .filter((runner) => runner.name === name)
      .map((runner) => ({ runner, problem, dir: toRepositoryPath(project, dir).replace(/^\.$/, "") })),
  );
  return audit.engine.step({
    key: {
      kind: "examples",
      version: 1,
      path: "",
      inputs: [run.snapshot.tree, run.scope, toolchain.fingerprint],
    },
    title: "Running the documents' examples",
    schema: z.array(Example),
    runsTests: true,
    async work() {
      const sessions = await sessionsOf(survey, audit.read);
      if (sessions.length === 0) return [];
      // Unlike a test, an example was not written to be safe to run: it may well delete a folder.
      if (toolchain.sandbox === "off")
        return skipAll(sessions, "examples run only in the sandbox, which is off");
      const checked = await checkExamples(await audit.lab(), await audit.files(), sessions, suites).catch(
        (error) => {
          if (error instanceof ServiceDown) return skipAll(sessions, SERVICE_DOWN);
          throw error;
        },
      );
      return Promise.all(
        checked.map(async (example) =>
          example.failure ? { ...example, location: await functionCalled(audit, survey, example) } : example,
        ),
      );
    },
    isFailure: (examples) => examples.some(({ reason }) => reason === SERVICE_DOWN),
    summarise(examples) {
      const having = (wanted: Example["outcome"]): number =>
        examples.filter(({ outcome }) => outcome === wanted).length;
      return examples.length
        ? `${count(examples.length, "documented example")}: ${having("passed")} right, ${having("wrong")} wrong, ${having("skipped")} skipped.`
        : undefined;
    },
  });
}

/** The definition that a doc comment describes, or else the one function of the project's that the example calls. */
async function functionCalled(
  audit: Audit,
  { units }: Survey,
  example: Example,
): Promise<Quotation | undefined> {
  const called = new Set(
    example.describes ? [example.describes] : example.code.match(/(?<![\w$])[\w$]+(?=\()/g),
  );
  const paths = example.describes
    ? [example.path]
    : units.filter(({ symbols }) => symbols.some((name) => called.has(name))).flatMap(({ files }) => files);
  const found: Quotation[] = [];
  for (const path of new Set(paths)) {
    const text = audit.read(path) ?? "";
    const lines = text.split("\n");
    for (const { name, start, end } of (await outlineOf(path, text)).symbols) {
      if (!called.has(name) || (example.describes && (example.line < start || example.line > end))) continue;
      const row = lines.findIndex(
        (line, at) => at >= start - 1 && line.includes(name) && !/^\s*[/*#@]/.test(line),
      );
      if (row >= 0) found.push({ path, line: row + 1, quote: lines[row]?.trim() ?? "" });
    }
  }
  return found.length === 1 ? found[0] : undefined;
}

function candidateFor(audit: Audit, example: Example, failure: NonNullable<Example["failure"]>): Candidate {
  const { path, line, endLine } = example;
  const intent = {
    path,
    line,
    quote: (audit.read(path) ?? "")
      .split("\n")
      .slice(line - 1, endLine)
      .join("\n")
      .trim(),
  };
  const short = (text: string): string => code(oneLine(text).replace(/^(.{60}).+/u, "$1…"));
  const raises = example.documented.startsWith("Traceback");
  const actual = failure.actual || "None";
  return {
    fingerprint: failure.fingerprint,
    title: `${short(example.code)} gives ${short(actual)}, not the documented ${raises ? "error" : short(example.documented)}`,
    // The program can't tell whether the code or the example is at fault, nor what rests on it.
    severity: "LOW",
    location: example.location ?? intent,
    intent,
    expected: `${code(example.code)} ${raises ? "raises an error" : `gives ${code(example.documented)}`}.`,
    actual: `It gives ${code(actual)}.`,
    reproduction: failure.reproduction,
    source: "doc-example",
    security: false,
    requirement: null,
  };
}
