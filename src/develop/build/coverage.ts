import { z } from "zod";
import { sidedChanges } from "../../proof/sides.ts";
import type { Finding } from "../../records/develop.ts";
import { blocks, bullets, fence } from "../../records/markdown.ts";
import { clip, listSome } from "../../records/text.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import { type Criterion, criteriaIn } from "../documents/plan.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { part } from "../orders.ts";
import { subjectOf } from "../review/code.ts";
import { showFindings } from "../review/findings.ts";
import { innerLoop } from "../review/inner-loop.ts";
import { ACCEPTANCE_PANEL } from "../review/reviewers.ts";
import instructions from "./acceptance.md?raw";
import { isNewTest, pathsOf } from "./bounds.ts";
import { background, briefing, showNotes } from "./briefing.ts";
import { changeOrder, Held, type Judge, Report, type Stuck } from "./change-order.ts";
import { brokenCheck, checkTests, complaintsOf } from "./checks.ts";
import { plannedFiles } from "./schedule.ts";
import { failuresIn, runSuites, SuiteRun, suitesAtHead } from "./suite.ts";

const Mapping = z.object({
  criterion: z.string().describe("Its id, such as A1 or T2.1"),
  tests: z.array(z.string()).describe("Ids of the tests that show it, each as `FILE > NAME`"),
  note: z.string().default("").describe("Why no test can show it, where there is none"),
});
type Mapping = z.infer<typeof Mapping>;

const Answer = Report.extend({ coverage: z.array(Mapping) });
const Written = Held.extend({ run: SuiteRun, files: z.array(z.string()) });
type Written = z.infer<typeof Written>;

/** Which tests show which criterion. */
export interface Coverage {
  tree: Tree;
  mappings: Mapping[];
  /** The files that the writer has added, and so may change. */
  files: string[];
  findings: Finding[];
}

export const criteriaOf = (job: Job): Criterion[] => criteriaIn(plannedFiles(job), job.phase.number);

/** Has each criterion mapped to tests, the missing ones written, and those reviewed. */
export async function coverCriteria(job: Job, earlier?: Coverage, wish = ""): Promise<Coverage> {
  const from = job.phase.head.tree;
  const start: Coverage = { mappings: [], files: [], ...earlier, findings: [], tree: from };
  const notes = wish ? [`The user says: ${wish}`] : [];
  let written = await writeTests(job, start, notes);
  while ("stuck" in written) {
    const { comment } = await gate(job, {
      place: "acceptance tests are stuck",
      about: notes,
      question: "The acceptance tests are not written. Try again?",
      shown: fence(clip(written.stuck, 4000)),
      choices: { retry: { does: "have it tried again, with your comment if you give one" } },
      also: ["back", "stop"],
    });
    notes.push(blocks(written.stuck, comment && `The user says: ${comment}`));
    written = await writeTests(job, start, notes);
  }
  if (written.tree === from) return written;

  const { work, findings } = await innerLoop(job, written, {
    panel: ACCEPTANCE_PANEL,
    record: "reviews/test/test-code-review.md",
    subjectOf: ({ tree, mappings }) =>
      subjectOf(job, {
        name: "the acceptance tests",
        from,
        to: tree,
        inputs: mappings,
        background: () => blocks(background(job), showCriteria(job), showMappings(mappings)),
      }),
    async repair(coverage, open) {
      const repaired = await writeTests(job, coverage, [...notes, `Reviewers found:\n${showFindings(open)}`]);
      return "stuck" in repaired || repaired.tree === coverage.tree ? undefined : repaired;
    },
  });
  job.phase.commit(work.tree, "Add acceptance tests");
  return { ...work, findings };
}

const showCriteria = (job: Job): string =>
  part(
    "The criteria",
    fence(
      criteriaOf(job)
        .map(({ id, words }) => `${id}: ${words}`)
        .join("\n"),
    ),
  );

const showMappings = (mappings: Mapping[]): string =>
  part("The coverage so far", mappings.length > 0 && fence(JSON.stringify(mappings, null, 1), "json"));

async function writeTests(job: Job, sofar: Coverage, notes: string[]): Promise<Coverage | Stuck> {
  const criteria = criteriaOf(job);
  const { built } = job.phase;
  const atHead = await suitesAtHead(job);
  const taskTests = built.flatMap(({ task, proof }) =>
    (proof.trial?.tests ?? []).map(({ file, name }) => `${task.name}: ${file} > ${name}`),
  );
  const result = await changeOrder(job, {
    kind: "acceptance",
    place: "acceptance",
    inputs: [criteria.map(({ id, words }) => [id, words]), sofar.mappings, notes],
    title: "Cover the criteria with tests",
    from: sofar.tree,
    judge: acceptanceJudge(job, sofar, atHead),
    answer: Answer,
    prompt: () =>
      briefing(
        job,
        instructions,
        built.flatMap(({ task }) => task.files),
        showCriteria(job),
        part(
          "Tests that the tasks turned from red to green",
          taskTests.length > 0 && fence(taskTests.join("\n")),
        ),
        showMappings(sofar.mappings),
        showNotes([...notes]),
      ),
    objections: ({ coverage }, { run }) => criteria.flatMap(({ id }) => flawsInMapping(id, coverage, run)),
  });
  if ("stuck" in result) return result;
  const { tree, files } = result.verdict;
  return { tree, mappings: result.answer.coverage, files: [...sofar.files, ...files], findings: [] };
}

function flawsInMapping(id: string, mappings: Mapping[], { outcomes }: SuiteRun): string[] {
  const mapping = mappings.find(({ criterion }) => criterion === id);
  if (!mapping?.tests.length)
    return mapping?.note ? [] : [`${id} needs tests, or a note on why it can have none.`];
  return mapping.tests
    .filter((test) => !outcomes.some((outcome) => outcome.id === test && outcome.name))
    .map((test) => {
      const neighbours = outcomes
        .filter(({ file }) => test.startsWith(file))
        .map((outcome) => `"${outcome.id}"`);
      return `${id}: no test "${test}" ran. ${neighbours.length ? `That file has ${listSome(neighbours, 40)}.` : "No test of that file ran."}`;
    });
}

/** Passes new test files that load. They may fail: that is what they are there to find out. */
const acceptanceJudge = (job: Job, sofar: Coverage, atHead: SuiteRun): Judge<Written> => ({
  schema: Written,
  async rule(handedIn) {
    const { snapshots, runners, labAt } = job.workshop;
    const changes = await sidedChanges(snapshots, runners, sofar.tree, handedIn);
    const others = changes.filter((change) => !isNewTest(change) && !sofar.files.includes(change.path));
    if (others.length)
      return {
        refused: `You may only add test files. Undo your changes to ${listSome(pathsOf(job, others), 10)}.`,
      };
    if (handedIn === job.phase.head.tree)
      return {
        tree: handedIn,
        report: "No test is added. The existing ones will serve.",
        run: atHead,
        files: [],
      };

    const { tree, results } = await checkTests(job, sofar.tree, handedIn);
    const broken = brokenCheck(results);
    if (broken) return broken;
    const complaints = complaintsOf(results);
    if (complaints.length)
      return {
        refused: `Your tests add to what the project's checks complain of:\n${complaints.join("\n")}`,
      };
    const run = await runSuites(await labAt(tree));
    const files = changes.map(({ path }) => path);
    const unloaded = failuresIn(run).find(({ file, name }) => files.includes(file) && name === "");
    if (unloaded) return { refused: `${unloaded.file} does not run: ${unloaded.message}` };
    const added = run.outcomes.filter(({ file }) => files.includes(file));
    const lines = added.map(({ id, status, message }) => `${id}: ${status}${message ? ` (${message})` : ""}`);
    return { tree, report: `The work holds. Your tests, by their ids:\n${bullets(lines)}`, run, files };
  },
});
