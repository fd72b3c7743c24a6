import { z } from "zod";
import { blockage } from "../../proof/blockage.ts";
import { addedLines, type Edit, editsOf } from "../../proof/edits.ts";
import type { Lab } from "../../proof/lab.ts";
import { Proceedings, Ruling } from "../../proof/proceedings.ts";
import { readsSource } from "../../proof/reading.ts";
import { selectFiles } from "../../proof/selection.ts";
import { sidedChanges, sideOf } from "../../proof/sides.ts";
import { describeFailure, freshFailures, newIn } from "../../proof/witnesses.ts";
import { bullets } from "../../records/markdown.ts";
import type { Symptom } from "../../records/receipt.ts";
import { listSome } from "../../records/text.ts";
import { withParser } from "../../survey/syntax.ts";
import { toRepositoryPath } from "../../workspace/project.ts";
import { exists, type Tree } from "../../workspace/snapshots.ts";
import type { Task } from "../documents/plan.ts";
import type { Job } from "../job.ts";
import { pathsOf, straysOf, strayWarning } from "./bounds.ts";
import { Held, type Judge, type Refusal } from "./change-order.ts";
import { checkTests } from "./checks.ts";

const RedTests = Held.extend({ strays: z.array(z.string()) });
type RedTests = z.infer<typeof RedTests>;

const ASSERTS =
  /assert|expect|should|verify|raises|throws|\b(t|require|is)\.\w+\(|\b(check|require|fail)\w*!?\(|equal|snapshot|\bok\(/i;

/** Passes a change that is only tests, of which at least one fails on the task's base for want of the task. */
export const testsJudge = (job: Job, task: Task, base: Tree, symptom: Symptom): Judge<RedTests> => ({
  schema: RedTests,
  async rule(handedIn) {
    const { snapshots, runners } = job.workshop;
    const changes = await sidedChanges(snapshots, runners, base, handedIn);
    const edits = await editsOf(snapshots, changes);
    const flaw = flawInText(job, task, edits);
    if (flaw) return { refused: flaw };

    const { tree, results } = await checkTests(job, base, handedIn);
    const red = await runRed(await job.workshop.labAt(base), tree, edits, symptom);
    if ("refused" in red) return red;
    const strays = straysOf(job, task, changes);
    const failing = results.filter(({ outcome, added }) => outcome === "failed" || added?.length);
    const report = [
      `The tests are red, and will be frozen.${strayWarning(strays)} See that each fails only for want of the task:`,
      bullets(red.failures),
      ...failing.map(
        ({ name, output, added }) =>
          `\`${name}\` fails. Correct now whatever is not merely the missing code, since nobody can later:\n${added?.join("\n") ?? output}`,
      ),
    ].join("\n");
    return { tree, report, strays };
  },
});

function flawInText(job: Job, task: Task, edits: Edit[]): string | undefined {
  const { project } = job.snapshots;
  const others = edits.filter(({ product, tests, shared }) => product || !(tests || shared));
  if (others.length)
    return `Only tests and their fixtures may change now. Undo your changes to ${listSome(pathsOf(job, others), 10)}.`;
  if (edits.length === 0) return "Nothing has changed in the workspace. Write the tests there.";
  // New cases in an old file's table need no assertion of their own.
  const addsOnlyCode =
    edits.every(({ before }) => !exists(before)) && !edits.some(({ path }) => /fixture|testdata/i.test(path));
  const statements = edits
    .flatMap(addedLines)
    .filter((line) => !/^\s*(import|from|use|#include|\/\/|#)\b|require\(["']/.test(line));
  if (addsOnlyCode && !statements.some((line) => ASSERTS.test(line)))
    return "The tests assert nothing, so any code would pass them. Assert on what the code does.";
  const productFiles = task.files.map((path) => toRepositoryPath(project, path));
  const reading = readsSource(
    edits,
    productFiles.filter((path) => sideOf(project, path) === "product"),
  );
  return reading && `A test reads the source (\`${reading}\`). Call the code and assert on what it does.`;
}

function runRed(
  lab: Lab,
  red: Tree,
  edits: Edit[],
  symptom: Symptom,
): Promise<{ failures: string[] } | Refusal> {
  return lab.withBench(async (bench) => {
    const paths = edits.filter(({ after }) => exists(after)).map(({ path }) => path);
    const selections = selectFiles(await bench.suitesAt(red), paths);
    if (selections.length === 0)
      return {
        refused: `No known runner runs ${listSome(paths)}. The user can set testCommand in proofbook.json.`,
        mayPass: true,
      };
    const court = new Proceedings(lab, bench, { red, symptom });
    try {
      await court.open(selections);
    } catch (error) {
      if (error instanceof Ruling) return { refused: error.message, mayPass: true };
      throw error;
    }
    const before = await court.runBefore(edits);
    const run = await court.firstRed(before);
    if (run.timedOut && symptom === "hang") return { failures: ["The run hangs."] };
    if (run.timedOut)
      return { refused: "The tests ran past their deadline. Make them fail quickly.", mayPass: true };

    const failures = freshFailures(before, run);
    const surroundings = {
      withheld: lab.confined.supplies.withheld,
      testText: edits.flatMap(addedLines).join("\n"),
    };
    const blocked = failures.map((result) => blockage(result, surroundings)).find(Boolean);
    if (blocked) return { refused: blocked, mayPass: true };
    if (failures.length === 0) {
      const isCollected = newIn(run, before).some(({ status }) => status === "passed");
      return {
        refused: isCollected
          ? "The tests pass on today's code, so they can't show that the task is done. Assert what the task will make true."
          : "No new test ran and failed. Name and place it as the project's others are, and don't skip it.",
      };
    }
    const unloaded = failures.filter(({ failure }) => failure?.kind === "load").map(({ file }) => file);
    for (const { path, newText } of edits.filter((edit) => unloaded.includes(edit.path))) {
      if (await withParser(path, (parse) => parse(newText)?.hasError))
        return {
          refused: `${path} has a syntax error, which is not red.\n${bullets(failures.map(describeFailure))}`,
        };
    }
    return { failures: failures.map(describeFailure) };
  });
}
