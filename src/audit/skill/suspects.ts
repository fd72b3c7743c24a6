import { z } from "zod";
import type { Quotation } from "../../records/bug.ts";
import { fingerprint } from "../../records/hash.ts";
import { locate, rangeOf } from "../../records/quotes.ts";
import type { Suspect } from "../../records/skill.ts";
import { oneLine } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import type { Skill } from "./skills.ts";

export const Text = z.string().trim().min(1).max(4000);
export const Quoted = z.object({ path: z.string().max(1000), line: z.int().min(1), quote: Text });

export const Conflict = z.object({
  title: Text.max(200).describe("What disagrees, in one line"),
  wrong: Quoted.describe("The words that should change"),
  right: Quoted.describe("The words or code that they conflict with"),
  explanation: Text.describe("The situation in which both can't hold, and what an agent would get wrong"),
});
export type Conflict = z.infer<typeof Conflict>;

export type Problem = { problem: string };

export const normalPath = (path: string): string => path.replaceAll("\\", "/").replace(/^\.\//, "");

/** Finds a quotation in a file of the skill, as the file has it: a `spec_change` must match byte for byte. */
export function locateIn(audit: Audit, skill: Skill, given: Quotation): Quotation | Problem {
  const path = normalPath(given.path);
  const text = skill.files.has(path) ? audit.read(path) : undefined;
  // The words identify the place; a miscounted line is no reason to lose a finding.
  const found = locate({ ...given, path }, text, true);
  if ("problem" in found) return found;
  const range = text && rangeOf(text, found);
  return range ? { ...found, quote: text.slice(range.start, range.end) } : found;
}

export const isProse = (skill: Skill, path: string): boolean =>
  skill.sections.some((section) => section.path === path);

export function suspectOf(audit: Audit, skill: Skill, conflict: Conflict): Suspect | Problem {
  const [wrong, right] = [locateIn(audit, skill, conflict.wrong), locateIn(audit, skill, conflict.right)];
  if ("problem" in wrong) return wrong;
  if ("problem" in right) return right;
  if (!isProse(skill, wrong.path)) return { problem: `${wrong.path} is not the skill's prose` };
  if (wrong.path === right.path && wrong.line === right.line && wrong.quote === right.quote)
    return { problem: "both quotes are the same words" };
  const isInternal = isProse(skill, right.path);
  const prevails = isInternal && wrong.path === skill.path && right.path !== skill.path;
  const [text, against] = prevails ? [right, wrong] : [wrong, right];
  // Whole lines, in either order: another reader will quote more or less, and may blame the other side.
  const lines = [text, against].map(({ path, line }) =>
    [path, oneLine(audit.read(path)?.split("\n")[line - 1] ?? "")].join("\n"),
  );
  return {
    fingerprint: identity(lines.sort()),
    type: isInternal ? "internal-prose" : "prose-to-code",
    title: oneLine(conflict.title),
    text,
    against,
    explanation: conflict.explanation,
  };
}

export const identity = (parts: unknown): string => fingerprint(parts).slice(0, 16);

/** Keeps the items that the files bear out, and says why each other one was dropped. */
export function sift<T extends { title: string }, R extends object>(
  items: T[],
  verify: (item: T) => R | Problem,
): { kept: R[]; dropped: string[] } {
  const kept: R[] = [];
  const dropped: string[] = [];
  for (const item of items) {
    const result = verify(item);
    if ("problem" in result) dropped.push(`"${oneLine(item.title)}": ${result.problem}.`);
    else kept.push(result);
  }
  return { kept, dropped };
}
