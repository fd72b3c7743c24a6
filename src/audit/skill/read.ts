import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import type { UnitReading } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { blocks, fence } from "../../records/markdown.ts";
import type { Drafted, Section, Suspect } from "../../records/skill.ts";
import { listSome, oneLine } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import { inBatches } from "../orders/batches.ts";
import { excerpt, joinSpans } from "../orders/excerpts.ts";
import checksInstructions from "./checks.md?raw";
import instructions from "./read.md?raw";
import type { Skill } from "./skills.ts";
import { Conflict, normalPath, Quoted, sift, suspectOf, Text } from "./suspects.ts";

const Some = z.array(Text).max(50).default([]);
const ReadAnswer = z.object({
  requirements: z
    .array(
      z.object({
        title: Text.max(300).describe("The rule, in one line that stands alone"),
        story: Text.describe("Briefly: As a ..., I want ..., so that ..."),
        conditions: Some.describe("What one would observe in a run that obeys it"),
        exceptions: Some.describe("Only those that the text states"),
        topics: Some.describe('One to three plain names for what it governs, such as "retry limit"'),
        source: Quoted,
        checks: Some,
      }),
    )
    .max(1000),
  conflicts: z.array(Conflict).max(200),
});

/** Characters of prose in one order. Its answer is about as long again. */
const BATCH_SIZE = 40_000;

export interface Reading {
  sections: Section[];
  unit: UnitReading;
  drafts: Drafted[];
  suspects: Suspect[];
}

export const sectionBatches = (skill: Skill): Section[][] =>
  inBatches(
    skill.sections,
    ({ path, heading, text }) => ({ size: text.length, name: `${path}#${heading}` }),
    BATCH_SIZE,
  );

/** Pass A: a model drafts the requirements of some sections, and reports the conflicts among them. */
export async function readSections(
  audit: Audit,
  skill: Skill,
  sections: Section[],
  failedChecks: string[],
): Promise<Reading> {
  const spans = joinSpans(sections);
  const [first] = sections as [Section];
  const id = first.path === skill.path && first.start === 1 ? skill.path : `${first.path}:${first.start}`;
  const unread = (notes: string): Reading => ({
    sections: [],
    unit: { id, spans, read: false, notes, candidates: 0, dropped: [] },
    drafts: [],
    suspects: [],
  });
  if (!audit.run.with_model) return unread("No model was used.");

  const checks = new Map(failedChecks.map((check, at) => [`K${at + 1}`, check]));
  const result = await audit.engine.order({
    key: {
      kind: "skill-read",
      version: 1,
      path: skill.path,
      inputs: [sections.map(({ path, text }) => [path, text]), failedChecks],
    },
    title: `Read the skill in ${listSome(unique(spans.map(({ path }) => path)))}`,
    role: "explore",
    access: "read",
    schema: ReadAnswer,
    prompt: () =>
      fill(instructions, {
        checks: checks.size
          ? fill(checksInstructions, { checks: fence([...checks].map((row) => row.join(": ")).join("\n")) })
          : "",
        text: blocks(...spans.map((span) => excerpt(audit, span))),
      }),
    check({ requirements, conflicts }): Checked<Pick<Reading, "drafts" | "suspects">> {
      const { kept, dropped } = sift(conflicts, (conflict) => suspectOf(audit, skill, conflict));
      // Conflicts that are all misquoted must not pass for a consistent skill.
      if (kept.length === 0 && dropped.length > 0) return { refused: dropped };
      const drafts = requirements.map((draft) => ({
        ...draft,
        title: oneLine(draft.title),
        source: { ...draft.source, path: normalPath(draft.source.path) },
        checks: draft.checks.flatMap((name) => checks.get(name) ?? []),
      }));
      return { value: { drafts, suspects: kept }, dropped };
    },
  });
  if ("failure" in result) return unread(result.failure);
  const { drafts, suspects } = result.value;
  const notes = `The prose of ${skill.path}.`;
  return {
    sections,
    unit: { id, spans, read: true, notes, candidates: suspects.length, dropped: result.dropped },
    drafts,
    suspects,
  };
}
