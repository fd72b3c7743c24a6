import { z } from "zod";
import type { Checked, OrderResult } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import { type Quotation, Severity } from "../../records/bug.ts";
import { blocks, fence } from "../../records/markdown.ts";
import type { Ruling, Suspect } from "../../records/skill.ts";
import type { Span } from "../../records/survey.ts";
import { count } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import { inBatches } from "../orders/batches.ts";
import { excerpt, linesOf } from "../orders/excerpts.ts";
import { earlierContradictions } from "./earlier.ts";
import instructions from "./judge.md?raw";
import type { Skill } from "./skills.ts";
import { Text } from "./suspects.ts";

const JudgeAnswer = z.object({
  rulings: z
    .array(
      z.object({
        suspect: z.string().max(20).describe("Its name, such as S1"),
        reason: Text.describe("The best innocent reading, and why it does or doesn't hold"),
        verdict: z.enum(["upheld", "dismissed"]),
        severity: Severity,
        replacement: z.string().max(8000).nullable(),
      }),
    )
    .max(200),
});

const BATCH_SIZE = 16;
const LINES_AROUND = 6;

const around = ({ path, line, quote }: Quotation): Span => ({
  path,
  start: Math.max(line - LINES_AROUND, 1),
  end: line + quote.split("\n").length - 1 + LINES_AROUND,
});
const placesOf = ({ text, against }: Suspect): Span[] => (against ? [text, against] : [text]).map(around);

const KINDS: Suspect["type"][] = ["internal-prose", "prose-to-code", "execution"];

/** Whoever reported them, so that the same suspects make the same order. */
const inOrder = (a: Suspect, b: Suspect): number =>
  KINDS.indexOf(a.type) - KINDS.indexOf(b.type) ||
  a.text.path.localeCompare(b.text.path, "en") ||
  a.text.line - b.text.line;

/** Has a second model try to explain each suspect away. */
export async function judge(
  audit: Audit,
  skill: Skill,
  suspects: Suspect[],
): Promise<{ rulings: Ruling[]; gaps: string[] }> {
  const earlier = new Map(earlierContradictions(audit).map((bug) => [bug.fingerprint, bug]));
  const unjudged = (suspect: Suspect, reason: string): Ruling => {
    const bug = earlier.get(suspect.fingerprint);
    const ruling = {
      suspect,
      severity: bug?.severity ?? "MEDIUM",
      replacement: bug?.spec_change?.after ?? null,
    };
    if (bug) return { ...ruling, verdict: "upheld", reason: "An earlier audit found it." };
    if (suspect.isCertain) return { ...ruling, verdict: "upheld", reason: "The link leads nowhere." };
    return { ...ruling, verdict: "not-judged", reason };
  };
  if (!audit.run.with_model) {
    const rulings = suspects.map((suspect) => unjudged(suspect, "No model was used."));
    return { rulings, gaps: [] };
  }

  const gaps: string[] = [];
  const batches = inBatches(
    suspects.toSorted(inOrder),
    ({ fingerprint }) => ({ size: 1, name: fingerprint }),
    BATCH_SIZE,
  );
  const results = await Promise.all(batches.map((batch) => judgeBatch(audit, skill, batch)));
  const rulings = results.flatMap((result, at) => {
    if ("value" in result) return result.value;
    const batch = batches[at] as Suspect[];
    gaps.push(`${count(batch.length, "suspected fault")} of ${skill.path} went unjudged: ${result.failure}`);
    return batch.map((suspect) => unjudged(suspect, result.failure));
  });
  return { rulings, gaps };
}

function judgeBatch(audit: Audit, skill: Skill, batch: Suspect[]): Promise<OrderResult<Ruling[]>> {
  const named = batch.map((suspect, at) => ({ name: `S${at + 1}`, suspect }));
  return audit.engine.order({
    key: {
      kind: "skill-judge",
      version: 1,
      path: skill.path,
      inputs: batch.map((suspect) => [
        suspect.fingerprint,
        suspect.text.quote,
        placesOf(suspect).map((span) => linesOf(audit, span)),
      ]),
    },
    title: `Judge ${count(batch.length, "suspected fault")} of ${skill.path}`,
    role: audit.run.effort === "quick" ? "prove" : "secondReviewer",
    access: "read",
    schema: JudgeAnswer,
    prompt() {
      const reports = named.map(({ name, suspect }) => {
        const { fingerprint: _, isCertain: __, ...report } = suspect;
        const context = placesOf(suspect).map((span) => excerpt(audit, span));
        return blocks(`## ${name}`, fence(JSON.stringify(report, null, 1), "json"), ...context);
      });
      return fill(instructions, { suspects: blocks(...reports) });
    },
    check({ rulings }): Checked<Ruling[]> {
      const value: Ruling[] = [];
      const refused: string[] = [];
      for (const { name, suspect } of named) {
        const [ruling, second] = rulings.filter((given) => given.suspect === name);
        if (!ruling || second) refused.push(`Give exactly one ruling for ${name}.`);
        else if (ruling.verdict === "upheld" && ruling.replacement === suspect.text.quote)
          refused.push(`The replacement for ${name} changes nothing. Correct the words, or give null.`);
        else value.push({ ...ruling, suspect });
      }
      return refused.length ? { refused } : { value, dropped: [] };
    },
  });
}
