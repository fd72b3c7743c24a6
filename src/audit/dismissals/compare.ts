import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import type { Bug, Candidate } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import { fence } from "../../records/markdown.ts";
import { clip, count } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import instructions from "./compare.md?raw";

export type Report = Pick<Candidate, "fingerprint" | "title" | "location" | "actual">;

/** A report that somebody decided against. */
export interface Dismissal extends Omit<Report, "location">, Partial<Pick<Report, "location">> {
  /** What is said of a report that repeats it. */
  notice: string;
  reason: string;
  security?: boolean;
  /** Whether this report could be the same one, and nothing that was run says otherwise. */
  mayBe(report: Report): boolean;
}

export const dismissalOf = (bug: Bug, mayBe: Dismissal["mayBe"]): Dismissal => ({
  fingerprint: bug.fingerprint,
  // Its reason may be private.
  notice: `${bug.id} is the same bug, and was dismissed.`,
  title: bug.title,
  location: { path: bug.file, line: bug.line, quote: bug.quote },
  actual: bug.code_behavior,
  reason: bug.disposition_rationale,
  security: bug.security,
  mayBe,
});

const RepeatsAnswer = z.object({
  repeats: z
    .array(
      z.object({
        found: z.string().max(20).describe("Such as F1"),
        dismissed: z.string().max(20).describe("Such as D1"),
      }),
    )
    .max(500),
});

/** The dismissal that each report repeats, by fingerprint. It takes an order for each file that has both. */
export async function repeatsAmong(
  audit: Audit,
  reports: Report[],
  dismissals: Dismissal[],
): Promise<Map<string, Dismissal>> {
  if (!audit.run.with_model) return new Map();
  const doubtful = reports
    .filter((report) => dismissals.some(({ mayBe }) => mayBe(report)))
    .sort((a, b) => a.fingerprint.localeCompare(b.fingerprint));
  const matches = await Promise.all(
    [...groupBy(doubtful, ({ location }) => location.path)].map(([path, found]) =>
      compare(
        audit,
        path,
        found,
        dismissals.filter(({ mayBe }) => found.some(mayBe)),
      ),
    ),
  );
  return new Map(matches.flat());
}

async function compare(
  audit: Audit,
  path: string,
  found: Report[],
  dismissed: Dismissal[],
): Promise<[string, Dismissal][]> {
  const newer = new Map(found.map((report, at) => [`F${at + 1}`, report]));
  const older = new Map(dismissed.map((dismissal, at) => [`D${at + 1}`, dismissal]));
  const show = (reports: Map<string, Report | Dismissal>): string => {
    const rows = [...reports].map(([name, { title, location, actual, ...rest }]) =>
      JSON.stringify({
        name,
        title,
        location,
        actual: clip(actual, 600),
        ...("reason" in rest && { reason: rest.reason }),
      }),
    );
    return fence(rows.join("\n"), "json");
  };
  const result = await audit.engine.order({
    key: {
      kind: "dismissed",
      version: 1,
      path,
      inputs: [...found, ...dismissed].map(({ fingerprint }) => fingerprint),
    },
    title: `Compare ${count(found.length, "bug")} in ${path} with earlier dismissals`,
    role: "explore",
    access: "read",
    schema: RepeatsAnswer,
    prompt: () => fill(instructions, { dismissed: show(older), found: show(newer) }),
    check({ repeats }): Checked<[string, Dismissal][]> {
      if (repeats.some((pair) => !newer.has(pair.found) || !older.has(pair.dismissed)))
        return { refused: [`Use only the names F1 to F${newer.size} and D1 to D${older.size}.`] };
      const value = repeats.flatMap((pair): [string, Dismissal][] => {
        const [report, dismissal] = [newer.get(pair.found) as Report, older.get(pair.dismissed) as Dismissal];
        return dismissal.mayBe(report) ? [[report.fingerprint, dismissal]] : [];
      });
      return { value, dropped: [] };
    },
  });
  return "value" in result ? result.value : [];
}
