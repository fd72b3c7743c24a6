import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { type Group, isSecurity } from "../../records/bug.ts";
import { fence } from "../../records/markdown.ts";
import { clip, count, oneLine } from "../../records/text.ts";
import type { Claimed } from "../finding.ts";
import { inBatches } from "../orders/batches.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { byPlace } from "../prove/prove.ts";
import { briefing, labelOf } from "../search/briefing.ts";
import { Name, Text } from "../search/checker.ts";
import type { Study } from "../study.ts";
import task from "./triage.md?raw";

const BUGS_PER_ORDER = 200;

const TriageAnswer = z.object({
  impacts: z.array(z.object({ bug: Name, impact: z.int().min(1).max(5) })),
  groups: z.array(
    z.object({
      title: Text.max(200).describe("As a pull request's title"),
      cause: Text.describe("The shared mistake"),
      bugs: z.array(Name),
    }),
  ),
});

export interface Triage {
  /** By fingerprint. */
  verdicts: Map<string, { impact: number; group?: Group }>;
  gaps: string[];
}

/** One reader compares all the bugs, which no reader of a unit could, and groups them by root cause. */
export async function triage(study: Study, bugs: Claimed[]): Promise<Triage> {
  const triaged: Triage = { verdicts: new Map(), gaps: [] };
  if (bugs.length < 2) return triaged;
  const sorted = bugs.toSorted((a, b) => byPlace(a.candidate, b.candidate));
  const batches = inBatches(
    sorted,
    ({ candidate }) => ({ name: candidate.fingerprint, size: 1 }),
    BUGS_PER_ORDER,
  );
  await Promise.all(
    batches.map(async (items) => {
      const candidates = items.map(({ candidate }) => candidate);
      const result = await study.engine.order({
        key: {
          kind: "triage",
          version: 1,
          path: candidates[0]?.location.path ?? "",
          inputs: candidates.map(({ fingerprint }) => fingerprint).sort(),
        },
        title: `Rank and group ${count(items.length, "bug")}`,
        role: "explore",
        access: "read",
        schema: TriageAnswer,
        prompt: () => briefing({ more: { "The bugs": fence(items.map(describe).join("\n")) } }, task),
        check(answer): Checked<z.infer<typeof TriageAnswer>> {
          const refused = oneForEach(
            "impact",
            candidates.map(labelOf),
            answer.impacts.map(({ bug }) => bug),
          );
          return refused.length ? { refused } : { value: study.library.withoutPrivate(answer), dropped: [] };
        },
      });
      if ("failure" in result) {
        triaged.gaps.push(`${count(items.length, "bug")} went unranked: ${result.failure}`);
        return;
      }
      const { impacts, groups } = result.value;
      // A group's words would give a private bug away.
      const secret = new Set(
        items
          .filter(({ candidate, duplicates }) => isSecurity({ ...candidate, duplicates }))
          .map(({ candidate }) => labelOf(candidate)),
      );
      const open = groups.filter((group) => !group.bugs.some((label) => secret.has(label)));
      for (const candidate of candidates) {
        const label = labelOf(candidate);
        const group = open.find((other) => other.bugs.includes(label));
        triaged.verdicts.set(candidate.fingerprint, {
          impact: impacts.find(({ bug }) => bug === label)?.impact ?? 0,
          group: group && { title: oneLine(group.title), cause: group.cause },
        });
      }
    }),
  );
  return triaged;
}

const describe = ({ candidate, explanation }: Claimed): string =>
  `${labelOf(candidate)} ${candidate.severity} ${candidate.location.path}:${candidate.location.line} ${candidate.title}\n  ${clip(oneLine(explanation), 240)}`;
