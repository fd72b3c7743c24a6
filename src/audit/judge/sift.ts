import { z } from "zod";
import type { Candidate } from "../../records/bug.ts";
import { groupBy, unique } from "../../records/collections.ts";
import { fence } from "../../records/markdown.ts";
import { clip, count, oneLine } from "../../records/text.ts";
import { asDuplicate, type Finding } from "../finding.ts";
import { BATCH_SIZE, byPlace } from "../prove/prove.ts";
import { briefing, labelOf } from "../search/briefing.ts";
import { Name } from "../search/checker.ts";
import type { Study } from "../study.ts";
import task from "./sift.md?raw";

const SiftAnswer = z.object({ groups: z.array(z.array(Name)) });

/** Reports that need no proof of their own, each with the report that it repeats. */
export type Repeats = Map<Candidate, Candidate>;

/** Readers who work apart find many faults two or three times, and a proof is the dearest order there is. */
export async function sift(
  study: Study,
  batch: string,
  fresh: Candidate[],
  known: Candidate[],
): Promise<Repeats> {
  const repeats: Repeats = new Map();
  // One author sees them all anyway.
  if (fresh.length <= BATCH_SIZE) return repeats;
  const files = new Set(fresh.map(({ location }) => location.path));
  const named = new Map(fresh.toSorted(byPlace).map((candidate, at) => [`R${at + 1}`, candidate]));
  const result = await study.engine.order({
    key: { kind: "sift", version: 1, path: batch, inputs: [...named.values()].map(labelOf) },
    title: `Find the repeats among ${count(fresh.length, "report")}`,
    role: "explore",
    access: "read",
    schema: SiftAnswer,
    prompt: () =>
      briefing(
        {
          known: known.filter(({ location }) => files.has(location.path)),
          more: { "The new reports": fence([...named].map(describe).join("\n")) },
        },
        task,
      ),
    check: ({ groups }) => ({ value: groups, dropped: [] }),
  });

  const earlier = new Map(known.map((candidate) => [labelOf(candidate), candidate]));
  const grouped = new Set<Candidate>();
  // Without an answer nothing is lost: every report is proved.
  for (const group of "value" in result ? result.value : []) {
    const members = unique(group)
      .flatMap((name) => named.get(name) ?? [])
      .filter((report) => !grouped.has(report));
    const [original] = [...group.flatMap((name) => earlier.get(name) ?? []), ...members];
    for (const report of members) {
      grouped.add(report);
      if (original && report !== original) repeats.set(report, original);
    }
  }
  return repeats;
}

const describe = ([name, { location, title, actual }]: [string, Candidate]): string =>
  `${name} ${location.path}:${location.line} ${title}\n  ${clip(oneLine(actual), 160)}`;

/** Lists each repeat with the finding that its original became. */
export function withRepeats(findings: Finding[], repeats: [Candidate, Candidate][]): Finding[] {
  const byOriginal = groupBy(repeats, ([, { fingerprint }]) => fingerprint);
  return findings.map((finding) => {
    const reports = new Map(
      [asDuplicate(finding.candidate), ...finding.duplicates].map((report) => [report.fingerprint, report]),
    );
    // The loop also visits what it adds, since a repeat may have been repeated in turn.
    for (const fingerprint of reports.keys())
      for (const [repeat] of byOriginal.get(fingerprint) ?? [])
        reports.set(repeat.fingerprint, asDuplicate(repeat));
    return { ...finding, duplicates: [...reports.values()].slice(1) };
  });
}
