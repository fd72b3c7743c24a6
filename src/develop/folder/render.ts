import { groupBy } from "../../records/collections.ts";
import type { ArtifactName, Documents } from "../../records/develop.ts";
import { blocks, fence, prose, table } from "../../records/markdown.ts";
import { reviewFile } from "../artifacts/draft.ts";
import { twoDigits } from "../documents/ids.ts";
import { withTicks } from "../documents/plan.ts";
import { withStatus } from "../documents/revision.ts";
import type { Job } from "../job.ts";
import { part, quoted } from "../orders.ts";
import { ARTIFACTS } from "../steps/artifacts.ts";

export const PULL_REQUEST = "pull-request.md";

interface PhaseRecords {
  phase: number;
  records: Documents;
  ticked: string[];
}

const mapFiles = (files: Documents, change: (path: string, text: string) => [string, string]): Documents =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => change(path, text)));

/** An artifact as it now stands, approved or not. */
export const latestFiles = ({ phase, journal }: Job, artifact: ArtifactName): Documents =>
  phase.redraft?.artifact === artifact
    ? phase.redraft.files
    : (journal.history(artifact).at(-1)?.files ?? {});

const thisPhase = ({ journal, phase }: Job): PhaseRecords =>
  journal.end?.is === "finished"
    ? { ...journal.end, phase: phase.number }
    : { phase: phase.number, records: phase.records, ticked: phase.ticked };

/** The run's folder as the user sees it, drafts included. */
export function renderFolder(job: Job): Documents {
  const { redraft } = job.phase;
  const redrafted = ARTIFACTS.findIndex(({ name }) => name === redraft?.artifact);
  const rendered = renderApproved(job);
  for (const [at, { name }] of ARTIFACTS.entries()) {
    // Whatever comes after a reopened artifact will have to be approved again.
    const isDraft =
      (redrafted >= 0 && at >= redrafted) || job.journal.history(name).at(-1)?.is !== "approved";
    if (!isDraft) continue;
    for (const path of Object.keys(job.approved(name))) delete rendered[path];
    for (const [path, text] of Object.entries(latestFiles(job, name)))
      rendered[path] = withStatus(text, "draft");
  }
  return rendered;
}

/** The folder as the run's branch holds it: with the last approved revision of each artifact, and no draft. */
export function renderApproved(job: Job): Documents {
  const snapshots = job.journal
    .all("finished")
    .filter(({ isLast }) => !isLast)
    .map((finished) =>
      mapFiles(renderPhase(job, finished), (path, text) => [
        `phases/phase-${twoDigits(finished.phase)}/${path}`,
        text,
      ]),
    );
  return Object.assign(renderPhase(job, thisPhase(job)), ...snapshots, {
    "decisions.md": renderDecisions(job),
  });
}

function renderPhase({ journal }: Job, { phase, records, ticked }: PhaseRecords): Documents {
  const rendered: Documents = {};
  for (const { name } of ARTIFACTS) {
    const approvals = journal.approvals(name, phase);
    const files = approvals.at(-1)?.files ?? {};
    for (const [path, text] of Object.entries(name === "plan" ? withTicks(files, phase, ticked) : files))
      rendered[path] = withStatus(text, "approved");
    const reviews = approvals.flatMap(({ how, reviews }) => (how === "reviewed" && reviews) || []);
    if (reviews.length) rendered[reviewFile(name)] = blocks(`# Reviews of ${name}`, ...reviews);
  }
  const feedback = journal.all("feedback").filter((event) => event.phase === phase);
  for (const [artifact, rounds] of groupBy(feedback, (event) => event.artifact)) {
    for (const [at, { heading, comment, files }] of rounds.entries()) {
      const path = `feedback/${artifact}-round-${twoDigits(at + 1)}.md`;
      rendered[path] = blocks(`# ${heading}`, fence(comment), part("What it was about", quoted(files)));
    }
  }
  return { ...rendered, ...records };
}

function renderDecisions({ journal }: Job): string {
  const rows = journal
    .all("decided")
    .map(({ phase, question, choice, comment, via }) => [
      phase,
      prose(question),
      choice,
      prose(comment),
      via,
    ]);
  return blocks(
    "# Decisions",
    table(["Phase", "Question", "Choice", "The user's words", "Given by way of"], rows),
  );
}
