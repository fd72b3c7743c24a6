import { z } from "zod";
import { Source } from "../records/bug.ts";
import { sum } from "../records/collections.ts";
import { badInput, cannotRun } from "../records/failure.ts";
import { listSome } from "../records/text.ts";
import { CaseFile, type KnownBug } from "./case.ts";
import { Ranking, rankingOf } from "./ranking.ts";
import type { Referee, Tested } from "./referee.ts";
import { type Cost, type Entry, Submission } from "./submission.ts";

const Tally = z.object({
  reported: z.int(),
  proven: z.int(),
  /** Distinct bugs whose test is red on the old release and green on the later one. */
  confirmed: z.int(),
  known_found: z.int(),
  prompt_bytes: z.int(),
  tokens: z.number().nullable(),
  minutes: z.number().nullable(),
});
export type Tally = z.infer<typeof Tally>;

export const Score = z.object({
  case: z.string(),
  ...CaseFile.pick({ buggy: true, fixed: true, setAside: true, labelledBy: true }).shape,
  method: z.string(),
  strategies: z.array(z.string()),
  shortfall: Submission.shape.shortfall,
  /** Its minutes are those on the clock, from start to end. */
  total: Tally,
  stages: z.array(Tally.extend({ stage: z.string() })),
  /** Reported bugs, and suspicions that did not hold. */
  candidates: z.int(),
  ranking: Ranking,
  known: z.array(z.object({ id: z.string(), found_by: z.string().nullable() })),
  bugs: z.array(
    z.object({ id: z.string(), source: z.string(), confirmed: z.boolean(), same_as: z.string().nullable() }),
  ),
});
export type Score = z.infer<typeof Score>;

/** The phases and iterations, in order, each with the sources of bugs and the kinds of order that belong to it. */
const STAGES: Record<string, RegExp> = {
  plain: /^plain$/,
  survey: /^(seed|doc-example|gather)/,
  explore: /^(explore|skill)/,
  generate: /^(derive|organise|refine|tests|functional-test|integration-test)$/,
  review: /review/,
  audit: /^council/,
  reconcile: /^(sift|prove|repair|challenge|ruling|triage)$/,
};
/** An iteration is a stage under its own name. */
const stageOf = (name: string): string =>
  Object.entries(STAGES).find(([, members]) => members.test(name))?.[0] ?? name;
const STAGE_ORDER: string[] = [...Object.keys(STAGES), ...Source.options];

const earliestFirst = (a: Entry, b: Entry): number =>
  STAGE_ORDER.indexOf(stageOf(a.source)) - STAGE_ORDER.indexOf(stageOf(b.source));

export async function score(referee: Referee, submission: Submission, costs: Cost[]): Promise<Score> {
  const { bench } = referee;
  const { entries, method, strategies, shortfall } = submission;
  await requireSoundOracles(referee);
  const misfits: string[] = [];
  for (const entry of entries) if (!(await referee.fits(entry))) misfits.push(entry.id);
  if (misfits.length) {
    throw badInput(
      `The tests of ${listSome(misfits)} don't apply to ${bench.name} ${bench.buggy}. Score an audit of that release.`,
    );
  }

  const witnesses = new Map<Entry, Tested>();
  const verdicts = await Promise.all(
    entries.map(async (entry) => {
      for (const tested of [entry, ...entry.merged])
        if (!witnesses.has(entry) && (await referee.isConfirmed(tested))) witnesses.set(entry, tested);
      return witnesses.has(entry);
    }),
  );
  const confirmed = entries.filter((_, at) => verdicts[at]).sort(earliestFirst);
  const firsts = await firstReports(referee, confirmed, witnesses);
  const finders = await Promise.all(bench.bugs.map((known) => finderOf(referee, known, entries, confirmed)));

  const tally = (counts: (name: string) => boolean): Tally => {
    const own = entries.filter(({ source }) => counts(source));
    const spent = costs.filter(({ kind }) => counts(kind));
    const measured = (field: "tokens" | "minutes"): number | null =>
      spent.some((cost) => field in cost) && spent.every((cost) => cost[field] !== null)
        ? sum(spent.map((cost) => cost[field] ?? 0))
        : null;
    return {
      reported: own.length,
      proven: own.filter(({ proven }) => proven).length,
      confirmed: own.filter((entry) => firsts.get(entry) === entry).length,
      known_found: finders.filter((finder) => finder && own.includes(finder)).length,
      prompt_bytes: sum(spent.map(({ promptBytes = 0 }) => promptBytes)),
      tokens: measured("tokens"),
      minutes: measured("minutes"),
    };
  };
  const present = new Set([...entries.map((e) => e.source), ...costs.map((c) => c.kind)].map(stageOf));
  const { name, buggy, fixed, setAside, labelledBy } = bench;
  const minutes = (Date.parse(submission.finished_at) - Date.parse(submission.started_at)) / 60_000;
  return {
    ...{ case: name, buggy, fixed, setAside, labelledBy, method, strategies, shortfall },
    total: { ...tally(() => true), minutes },
    stages: [...present]
      .sort((a, b) => STAGE_ORDER.indexOf(a) - STAGE_ORDER.indexOf(b))
      .map((stage) => ({ stage, ...tally((member) => stageOf(member) === stage) })),
    candidates: entries.length + submission.unproven,
    ranking: rankingOf(verdicts),
    known: bench.bugs.map(({ id }, at) => ({ id, found_by: finders[at]?.id ?? null })),
    bugs: entries.map((entry) => {
      const first = firsts.get(entry);
      const same_as = first && first !== entry ? first.id : null;
      return { id: entry.id, source: entry.source, confirmed: first !== undefined, same_as };
    }),
  };
}

export async function requireSoundOracles(referee: Referee): Promise<void> {
  const faults = await referee.faultyOracles();
  if (faults.length)
    throw cannotRun(
      `${referee.bench.name} can't be scored: ${listSome(faults)}. Correct or remove the oracle.`,
    );
}

/** Two bugs are one when either's fix turns the other's test green. Maps each to the first of its kind. */
async function firstReports(
  referee: Referee,
  bugs: Entry[],
  witnesses: Map<Entry, Tested>,
): Promise<Map<Entry, Entry>> {
  const pairs = bugs.map(async (bug) => {
    const others = bugs.filter((other) => other !== bug && other.claim.fix !== undefined);
    const cured = await referee.curedBy(
      witnesses.get(bug) ?? bug,
      others.map(({ claim }) => claim.fix as string),
    );
    return others.filter((_, at) => cured[at]).map((other) => [bug, other]);
  });
  const firsts = new Map(bugs.map((bug) => [bug, bug]));
  for (const pair of (await Promise.all(pairs)).flat()) {
    const joined = pair.map((bug) => firsts.get(bug));
    const members = bugs.filter((bug) => joined.includes(firsts.get(bug)));
    for (const member of members) firsts.set(member, members[0] as Entry);
  }
  return firsts;
}

/** Each fix is tried alone, since in a pool one could hide another. The likeliest go first, to save runs. */
async function finderOf(
  referee: Referee,
  known: KnownBug,
  entries: Entry[],
  confirmed: Entry[],
): Promise<Entry | undefined> {
  const likelihood = (entry: Entry): number =>
    2 * Number(confirmed.includes(entry)) + Number(entry.file === known.file);
  for (const entry of entries.toSorted((a, b) => likelihood(b) - likelihood(a) || earliestFirst(a, b)))
    if (entry.claim.fix !== undefined && (await referee.cures(entry.claim.fix, known))) return entry;
  return undefined;
}
