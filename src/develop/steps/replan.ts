import type { ArtifactName, Documents } from "../../records/develop.ts";
import { blocks, prose, table } from "../../records/markdown.ts";
import { currentFiles, type Step } from "../artifacts/step.ts";
import { showReceipts } from "../build/receipts.ts";
import { itemsIn, outlineOf, textOf } from "../documents/outline.ts";
import type { Job } from "../job.ts";
import { part, quoted } from "../orders.ts";
import { artifactReviewers } from "../review/reviewers.ts";
import { futureFiles, PRUNED, sortedFor } from "./phasing.ts";
import brief from "./replan.md?raw";

const FILE = "replan.md";

/** The model says what kind of change it proposes. How grave that is, and where it leads, is not up to it. */
const SEVERITY: Record<string, { severity: string; target: ArtifactName }> = {
  tasks: { severity: "minor", target: "plan" },
  criteria: { severity: "major", target: "plan" },
  files: { severity: "major", target: "structure" },
  interfaces: { severity: "major", target: "structure" },
  phases: { severity: "major", target: "phasing" },
  approach: { severity: "major", target: "design" },
  goals: { severity: "major", target: "goals" },
};
const UNKNOWN = { severity: "unknown, so major", target: "goals" } as const;

function changesIn(files: Documents): { words: string; severity: string; target: ArtifactName }[] {
  const outline = outlineOf(files[FILE] ?? "");
  const section = outline.sections.find(({ text }) => /^proposed changes$/i.test(text));
  return (section ? itemsIn(outline, section) : [])
    .filter(({ text }) => !/^none\W*$/i.test(text))
    .map((item) => {
      const type = item.text.match(/^\W*\[(\w+)\]/)?.[1]?.toLowerCase() ?? "";
      const words = textOf(outline, item).replace(/^\S+\s+/, "");
      return { words, ...((Object.hasOwn(SEVERITY, type) && SEVERITY[type]) || UNKNOWN) };
    });
}

export const REPLAN: Step = {
  name: "replan",
  title: "the lessons for the next phase",
  files: [FILE],
  inputs: ["goals", "design", "phasing", "structure", "plan"],
  brief,
  reviewers: artifactReviewers("replan", "scope"),

  background(job) {
    const fixes = Object.entries(job.phase.records).filter(([path]) => path.startsWith("fixes/"));
    return blocks(
      part("The phase that was built", quoted(currentFiles(job, REPLAN.inputs))),
      part("How it went", showReceipts(job.phase.built), quoted(Object.fromEntries(fixes))),
      part("What is still to be built", quoted(futureFiles(job))),
    );
  },

  check: (files) =>
    /^#+ proposed changes/im.test(files[FILE] ?? "") ? [] : [`${FILE} needs "## Proposed changes".`],

  annotate(files) {
    const rows = changesIn(files).map(({ words, severity, target }) => [prose(words), severity, target]);
    return part(
      "Where each change leads",
      rows.length ? table(["Change", "Severity", "Revises"], rows) : "Nothing changes.",
    );
  },
};

/** Opens the next phase: its goals are promoted, and each approved change waits at the step that it affects. */
export function promote(job: Job): void {
  const { journal } = job;
  const next = job.phase.number + 1;
  const carried = { ...sortedFor(job, next), phasing: job.approved("phasing") };
  for (const artifact of [...PRUNED, "phasing"] as const)
    journal.add(artifact, { is: "carried", artifact, files: carried[artifact] }, next);
  for (const { words, target } of changesIn(job.approved("replan")))
    journal.reopen(words, target, `Learnt in phase ${job.phase.number}`, words, next);
}
