import { z } from "zod";
import type { Choice } from "../../engine/decision.ts";
import { groupBy, uniqueBy } from "../../records/collections.ts";
import type { Documents, Finding } from "../../records/develop.ts";
import { fingerprint } from "../../records/hash.ts";
import { bullets, code, prose } from "../../records/markdown.ts";
import { locate } from "../../records/quotes.ts";
import { listSome, oneLine } from "../../records/text.ts";
import type { Job } from "../job.ts";

export const Remark = z.object({
  severity: z.enum(["major", "minor"]),
  path: z.string(),
  quote: z.string().describe("Exact words from one line of that file"),
  problem: z.string().min(1).describe("What goes wrong, and what would put it right"),
});
export type Remark = z.infer<typeof Remark>;

/** A remark counts only if its words are in a file under review. */
export function locateRemark(
  remark: Remark,
  reviewer: string,
  texts: Documents,
): Finding | { problem: string } {
  const { path, quote, problem } = remark;
  const text = Object.hasOwn(texts, path) ? texts[path] : undefined;
  if (text === undefined)
    return { problem: `${path} is not under review. Quote from one of ${listSome(Object.keys(texts), 8)}.` };
  const place = locate({ path, quote, line: 1 }, text, true);
  if ("problem" in place)
    return {
      problem: `${path} does not contain "${oneLine(quote)}". Copy the words exactly, without a diff's + or -.`,
    };
  return {
    id: `F-${fingerprint([path, oneLine(text.split("\n")[place.line - 1] ?? "")]).slice(0, 5)}`,
    isMajor: remark.severity === "major",
    ...place,
    remarks: [{ reviewer, problem }],
  };
}

/** Findings about one line become one, and major ones come first. */
export const merged = (findings: Finding[]): Finding[] =>
  [...groupBy(findings, ({ id }) => id).values()]
    .map((alike) => ({
      ...(alike[0] as Finding),
      isMajor: alike.some(({ isMajor }) => isMajor),
      remarks: uniqueBy(
        alike.flatMap(({ remarks }) => remarks),
        ({ problem }) => problem,
      ),
    }))
    .sort((a, b) => Number(b.isMajor) - Number(a.isMajor));

export const major = (findings: Finding[]): Finding[] => findings.filter(({ isMajor }) => isMajor);

export const without = (findings: Finding[], others: Finding[]): Finding[] =>
  findings.filter(({ id }) => !others.some((other) => other.id === id));

export const showFindings = (findings: Finding[]): string =>
  bullets(
    findings.map(({ id, isMajor, path, line, quote, remarks }) => {
      const said = remarks.map(({ reviewer, problem }) => `${prose(problem)} (${reviewer})`).join(" ");
      return `${id}, ${isMajor ? "major" : "minor"}, ${code(`${path}:${line}`)} at ${code(quote)}: ${said}`;
    }),
  );

export const dismissal = (findings: Finding[]): Choice | false =>
  findings.length > 0 && { does: "drop findings for good", asks: "Which ones? Give their ids, or say all." };

/** Reads ids, "all", or "all but" and ids. */
export function namedIn(comment: string, findings: Finding[]): Finding[] {
  const named = findings.filter(({ id }) => comment.toLowerCase().includes(id.slice(2)));
  if (!/^\W*all\b/i.test(comment)) return named;
  if (/\b(but|except)\b/i.test(comment)) return named.length ? without(findings, named) : [];
  return named.length ? named : findings;
}

/** No later review can raise these again. */
export function dismiss(job: Job, findings: Finding[]): Finding[] {
  if (findings.length) job.journal.add(findings, { is: "dismissed", findings });
  return findings;
}
