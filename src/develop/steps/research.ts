import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { Quotation } from "../../records/bug.ts";
import type { Documents } from "../../records/develop.ts";
import { blocks, bullets, code, fence, prose } from "../../records/markdown.ts";
import { locate } from "../../records/quotes.ts";
import { count, decodeText } from "../../records/text.ts";
import { toRepositoryPath } from "../../workspace/project.ts";
import type { Step, Turn } from "../artifacts/step.ts";
import { showFeedback, writeDraft } from "../artifacts/write.ts";
import { type Question, sectionIds, twoDigits } from "../documents/ids.ts";
import { CURRENT, FUTURE } from "../documents/pruning.ts";
import { bare } from "../documents/revision.ts";
import type { Job } from "../job.ts";
import { insist, part } from "../orders.ts";
import { artifactReviewers } from "../review/reviewers.ts";
import { questionsOf } from "./questions.ts";
import instructions from "./research.md?raw";
import brief from "./research-summary.md?raw";

const Report = z.object({
  question: z.string().describe("Its id, such as Q1"),
  findings: z.string().min(1).describe("Markdown, without headings"),
  evidence: z.array(Quotation).max(12).describe("Lines of the project that show the main facts"),
  sources: z.array(z.string()).max(12).describe("Pages and documents outside the project that you opened"),
});
type Report = z.infer<typeof Report>;

const questionsFor = (job: Job): Question[] => questionsOf(job.approved("questions"));
const showQuestions = (questions: Question[]): string =>
  part("The questions", fence(questions.map(({ id, type, words }) => `${id} [${type}] ${words}`).join("\n")));

export const RESEARCH: Step = {
  name: "research",
  title: "the research",
  files: [CURRENT.research, "research/q*.md", FUTURE.research],
  inputs: ["questions"],
  brief,
  reviewers: artifactReviewers("research"),
  isBlind: true,
  background: (job) => showQuestions(questionsFor(job)),

  /** A specialist for each question, and then a summary. On the quick route, one order does it all. */
  async draft(turn) {
    const questions = questionsFor(turn.job);
    const isQuick = turn.job.config.route === "quick" || questions.length === 0;
    const shares = (isQuick ? [questions] : questions.map((one) => [one])).filter(({ length }) => length > 0);
    const answers = (await Promise.all(shares.map((share) => investigate(turn, share)))).flat();
    const { [FUTURE.research]: future } = turn.previous;
    const files: Documents = future ? { [FUTURE.research]: future } : {};
    for (const { question, text } of answers)
      files[`research/q${twoDigits(question.number ?? 0)}-${question.type}.md`] = bare(`# ${text}`);
    if (!isQuick) return (await writeDraft(turn, { title: "Sum up the research", from: files })).files;
    const summary = blocks("# Research summary", ...answers.map(({ text }) => `## ${text}`));
    return { [CURRENT.research]: bare(summary), ...files };
  },

  check(files, job) {
    if (!files[CURRENT.research]) return [`There is no ${CURRENT.research}.`];
    // A summary that is not cut by question can't be checked, and stays whole in every phase.
    return sectionIds(files[CURRENT.research]).length ? unanswered(files, job) : [];
  },
  lint: (files, job) => (sectionIds(files[CURRENT.research]).length ? [] : unanswered(files, job)),
  summary: CURRENT.research,
};

const unanswered = (files: Documents, job: Job): string[] =>
  questionsFor(job)
    .filter(
      ({ id }) => !new RegExp(`^#+ .*\\bQ0*${id.slice(1)}\\b`, "im").test(files[CURRENT.research] ?? ""),
    )
    .map(({ id }) => `${CURRENT.research} has no section \`## ${id} — title\`.`);

async function investigate(
  turn: Turn,
  questions: Question[],
): Promise<{ question: Question; text: string }[]> {
  const { job, feedback } = turn;
  const ids = questions.map(({ id }) => id);
  const { tree } = job.phase.head;
  const { value: reports } = await insist(job, {
    key: job.key("research", ids.join(" "), [
      showQuestions(questions),
      tree,
      feedback.map(({ comment }) => comment),
    ]),
    title: `Research ${ids.join(", ")}`,
    role: "develop",
    access: "probe",
    tree,
    schema: z.object({ reports: z.array(Report) }),
    prompt: () =>
      blocks(
        instructions,
        showQuestions(questions),
        part("What a reader said of earlier answers", showFeedback(turn)),
      ),
    check({ reports }): Checked<Report[]> {
      const given = ids.flatMap((id) => reports.find(({ question }) => question === id) ?? []);
      if (given.length < ids.length) return { refused: [`Give a report for each of ${ids.join(", ")}.`] };
      return { value: given, dropped: [] };
    },
  });
  return Promise.all(
    questions.map(async (question, at) => ({
      question,
      text: await render(job, question, reports[at] as Report),
    })),
  );
}

async function render(job: Job, { id, words }: Question, report: Report): Promise<string> {
  const evidence = await verified(job, report.evidence);
  const lost = report.evidence.length - evidence.length;
  return blocks(
    `${id} — ${words}`,
    // Its own headings would end the section.
    report.findings.replace(/^#{1,2} (?=[A-Z])/gm, "### "),
    evidence.length > 0 && "Evidence, found in the project:",
    bullets(evidence.map(({ path, line, quote }) => `${code(`${path}:${line}`)}: ${code(quote)}`)),
    lost > 0 && `${count(lost, "quotation")} could not be found in the project, so read this with care.`,
    report.sources.length > 0 && "Sources, not checked:",
    bullets(report.sources.map(prose)),
  );
}

function verified(job: Job, quotations: Quotation[]): Promise<Quotation[]> {
  const { git, project } = job.snapshots;
  const { tree } = job.phase.head;
  return job.engine.step({
    key: job.key("evidence", "", [tree, quotations]),
    title: "Checking the evidence",
    schema: z.array(Quotation),
    async work() {
      const found: Quotation[] = [];
      for (const quotation of quotations) {
        const file = await git.attempt([
          "cat-file",
          "blob",
          `${tree}:${toRepositoryPath(project, quotation.path)}`,
        ]);
        const place = locate(quotation, decodeText(file.stdout), true);
        if (!("problem" in place)) found.push(place);
      }
      return found;
    },
  });
}
