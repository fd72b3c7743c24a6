import { sum } from "../records/collections.ts";
import { table } from "../records/markdown.ts";
import { count } from "../records/text.ts";
import { signedPercent } from "./charts.ts";
import type { Outcome } from "./cycle.ts";
import type { Score, Tally } from "./score.ts";

const HEAD = ["Reported", "Proven", "Confirmed", "Known", "Prompt KB", "Tokens", "Minutes"];

const cellsOf = (tally: Tally): (string | number)[] => [
  tally.reported,
  tally.proven,
  tally.confirmed,
  tally.known_found,
  Math.round(tally.prompt_bytes / 1000),
  tally.tokens ?? "-",
  tally.minutes?.toFixed(1) ?? "-",
];

/** A Markdown table whose columns also line up in a terminal. */
export function alignedTable(head: string[], rows: (string | number)[][]): string {
  const widthAt = (at: number): number => Math.max(...[head, ...rows].map((row) => String(row[at]).length));
  const padded = (row: (string | number)[]): string[] => row.map((cell, at) => `${cell}`.padEnd(widthAt(at)));
  const [top, , ...body] = table(padded(head), rows.map(padded)).split("\n");
  return [top, top?.replace(/[^|]/g, "-"), ...body].join("\n");
}

export function scoreLines(score: Score): string[] {
  const { total, known, ranking, candidates, shortfall } = score;
  const { top, rest } = ranking;
  const missed = known.filter(({ found_by }) => !found_by).map(({ id }) => id);
  return [
    `${score.case} ${score.buggy} against ${score.fixed}, ${score.method}${score.setAside ? " (a set-aside case)" : ""}`,
    ...(shortfall
      ? [
          `The audit is incomplete: it read ${shortfall.units_read} of ${count(shortfall.units, "unit")}, and has ${count(shortfall.gaps, "gap")}.`,
        ]
      : []),
    "",
    alignedTable(
      ["Stage", ...HEAD],
      [...score.stages.map((tally) => [tally.stage, ...cellsOf(tally)]), ["all", ...cellsOf(total)]],
    ),
    "",
    `Distinct bugs confirmed upstream: ${total.confirmed}. Candidates proven: ${total.proven} of ${candidates}.`,
    ...(known.length
      ? [`Known bugs found: ${total.known_found} of ${known.length} (${score.labelledBy}-labelled).`]
      : []),
    ...missed.map((id) => `  Missed: ${id}`),
    ...(rest.of
      ? [
          `Confirmed among the top ${top.of}: ${top.confirmed}; among the other ${rest.of}: ${rest.confirmed}. A random order has ${ranking.random.toFixed(1)} there, and does as well ${Math.round(100 * ranking.chance)}% of the time.`,
        ]
      : []),
  ];
}

/** Several cases in one table. Those that are set aside stay out of the sum. */
export function summaryLines(scores: Score[]): string[] {
  if (scores.length < 2) return [];
  const rowOf = (name: string, some: Score[]): (string | number)[] => {
    const total = (field: keyof Tally): number => sum(some.map((score) => score.total[field] ?? 0));
    const known = `${total("known_found")} of ${sum(some.map((score) => score.known.length))}`;
    return [name, total("reported"), total("proven"), total("confirmed"), known];
  };
  const nameOf = (score: Score): string => `${score.case}${score.shortfall ? ", incomplete" : ""}`;
  const tunedOn = scores.filter(({ setAside }) => !setAside);
  const rows = [
    ...tunedOn.map((score) => rowOf(nameOf(score), [score])),
    ...(tunedOn.length ? [rowOf("sum", tunedOn)] : []),
    ...scores
      .filter(({ setAside }) => setAside)
      .map((score) => rowOf(`${nameOf(score)} (set aside)`, [score])),
  ];
  return [alignedTable(["Case", ...HEAD.slice(0, 4)], rows)];
}

export function outcomeLines({ comparisons, regressed, noiseFloor, verdict }: Outcome): string[] {
  const rows = comparisons.map(({ name, before, after, gain }) => [
    name,
    ...(["known_found", "confirmed"] as const).map(
      (field) => `${before.score.total[field]} to ${after.score.total[field]}`,
    ),
    signedPercent(gain),
  ]);
  const floor = `the noise floor of ${Math.round(100 * noiseFloor)}%`;
  const conclusion = {
    keep: `Keep the change: its target gained more than ${floor}, and no case lost as much.`,
    revert: `Revert the change: ${regressed.join(", ")} lost more than ${floor}.`,
    inconclusive: `Inconclusive: the target stayed within ${floor}.`,
  }[verdict];
  return [alignedTable(["Case", "Known", "Confirmed", "Change"], rows), "", conclusion];
}
