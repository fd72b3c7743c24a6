import { z } from "zod";
import type { Checked, OrderResult } from "../../engine/order.ts";
import { Challenge, Severity, SpecChange } from "../../records/bug.ts";
import { evenBatches } from "../../records/collections.ts";
import { blocks, fence } from "../../records/markdown.ts";
import { clip, count, oneLine } from "../../records/text.ts";
import { type Claimed, type Finding, holds, type Judgement } from "../finding.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { byPlace } from "../prove/prove.ts";
import { briefing, labelOf } from "../search/briefing.ts";
import { Name, Text } from "../search/checker.ts";
import type { Study } from "../study.ts";
import assess from "./assess.md?raw";
import rule from "./rule.md?raw";
import { triggersOf } from "./triggers.ts";

const BATCH_SIZE = 15;

const Batches = z.array(z.array(z.string()));
const Assessment = z.object({ bug: Name, isBug: z.boolean(), argument: Text });
const Ruling = z.object({
  bug: Name,
  counterargument: Text,
  verdict: Challenge.shape.verdict,
  ruling: Text.describe("Why, in a sentence or two"),
  severity: Severity.nullish().describe("If DOWNGRADED"),
  revival: Text.nullish().describe("If REJECTED"),
  disposition: z.enum(["code-fix", "spec-fix", "upstream-spec-issue"]).nullish(),
  specChange: SpecChange.nullish().describe("For a spec-fix"),
});
type Assessment = z.infer<typeof Assessment>;
type Ruling = z.infer<typeof Ruling>;

/** Has two models argue over each bug that may be real without being wrong. A bug is challenged only once. */
export async function challenge(study: Study, findings: Finding[]): Promise<Finding[]> {
  const earlier = new Map(study.run.earlier.map(({ bug }) => [bug.fingerprint, bug]));
  const isSettled = ({ candidate, judgement }: Claimed): boolean => {
    const { challenge: before, disposition } = earlier.get(candidate.fingerprint) ?? {};
    return Boolean(judgement ?? before) || disposition === "mis-read" || disposition === "deferred";
  };
  const due = findings
    .filter(holds)
    .filter((bug) => !isSettled(bug) && triggersOf(study, bug).length > 0)
    .sort((a, b) => byPlace(a.candidate, b.candidate));
  const byFingerprint = new Map(due.map((bug) => [bug.candidate.fingerprint, bug]));

  // Decided once, so that a new bug does not reshuffle the batches that have been paid for.
  const batches = study.engine.ledger("challenges", Batches, (decided) => {
    const placed = new Set(decided.flat(2));
    const fresh = [...byFingerprint.keys()].filter((fingerprint) => !placed.has(fingerprint));
    return fresh.length ? evenBatches(fresh, BATCH_SIZE) : undefined;
  });
  const heard = await Promise.all(
    batches.flat().map((batch) =>
      hear(
        study,
        batch,
        batch.flatMap((fingerprint) => byFingerprint.get(fingerprint) ?? []),
      ),
    ),
  );
  const judged = new Map<Finding, Claimed>(heard.flat());
  return findings.map((finding) => judged.get(finding) ?? finding);
}

async function hear(study: Study, batch: string[], bugs: Claimed[]): Promise<[Claimed, Claimed][]> {
  if (bugs.length === 0) return [];
  const labels = bugs.map(({ candidate }) => labelOf(candidate));
  const ask = <T extends { bug: string }>(
    seat: { kind: string; title: string; role: string; task: string; entry: z.ZodType<T> },
    assessments?: Map<string, Assessment>,
  ): Promise<OrderResult<Map<string, T>>> =>
    study.engine.order({
      key: { kind: seat.kind, version: 1, path: batch[0] ?? "", inputs: batch },
      title: `${seat.title} ${count(bugs.length, "bug")} from ${bugs[0]?.candidate.location.path}`,
      role: seat.role,
      access: "read",
      schema: z.object({ bugs: z.array(seat.entry) }),
      prompt: () =>
        briefing(
          { more: { "The reports": blocks(...bugs.map((bug) => describe(bug, assessments))) } },
          seat.task,
        ),
      check(answer): Checked<Map<string, T>> {
        const refused = oneForEach(
          "entry",
          labels,
          answer.bugs.map(({ bug }) => bug),
        );
        return refused.length
          ? { refused }
          : { value: new Map(answer.bugs.map((entry) => [entry.bug, entry])), dropped: [] };
      },
    });
  const unheard = (reason: string): [Claimed, Claimed][] =>
    bugs.map((bug) => [bug, { ...bug, unheard: reason }]);

  const first = await ask({
    kind: "challenge",
    title: "Judge",
    role: "explore",
    task: assess,
    entry: Assessment,
  });
  if ("failure" in first) return unheard(first.failure);
  const second = await ask(
    { kind: "ruling", title: "Rule on", role: "secondReviewer", task: rule, entry: Ruling },
    first.value,
  );
  if ("failure" in second) return unheard(second.failure);
  return bugs.map((bug) => {
    const label = labelOf(bug.candidate);
    const judgement = judgementOf(
      study,
      bug,
      first.value.get(label) as Assessment,
      second.value.get(label) as Ruling,
    );
    return [bug, { ...bug, judgement, unheard: undefined }];
  });
}

function describe({ candidate, explanation, trial }: Claimed, assessments?: Map<string, Assessment>): string {
  const { title, severity, security, location, intent, expected, actual } = candidate;
  const first = assessments?.get(labelOf(candidate));
  const lines = [
    `${labelOf(candidate)} ${severity}${security ? ", security" : ""}: ${title}`,
    `At: ${location.path}:${location.line}`,
    intent && `Promise: ${intent.path}:${intent.line} ${clip(oneLine(intent.quote), 400)}`,
    `Expected: ${expected}`,
    `Actual: ${actual}`,
    !first && `Fix: ${explanation}`,
    trial.revised_tests.length > 0 &&
      `Tests that expect today's behaviour: ${trial.revised_tests.join(", ")}`,
    first && `The first judge ${first.isBug ? "upheld" : "dismissed"} it: ${first.argument}`,
  ];
  return fence(lines.filter(Boolean).join("\n"));
}

function judgementOf(study: Study, bug: Claimed, { argument }: Assessment, given: Ruling): Judgement {
  const { library, checker } = study;
  const { counterargument, verdict, ruling, revival } = library.withoutPrivate(given);
  const { severity, intent } = bug.candidate;
  const rank = (level: Severity): number => Severity.options.indexOf(level);
  const lower = Math.min(
    Math.max(rank(severity), given.severity ? rank(given.severity) : rank(severity) + 1),
    rank("LOW"),
  );

  // A disposition stands only on the kind of document that it names.
  const change = given.specChange;
  const found = change && checker.quote({ path: change.path, line: 1, quote: change.before }, true);
  const isOwnText = found && !("problem" in found) && library.authorityOf(found).tier === 1;
  const isOutsideRule = !intent || library.authorityOf(intent).tier !== 1;
  const disposition =
    (given.disposition === "spec-fix" && isOwnText) ||
    (given.disposition === "upstream-spec-issue" && isOutsideRule)
      ? given.disposition
      : "code-fix";
  return {
    challenge: {
      triggers: triggersOf(study, bug),
      assessment: library.withoutPrivate(argument),
      counterargument,
      verdict,
      ruling,
    },
    severity: verdict === "DOWNGRADED" ? (Severity.options[lower] as Severity) : severity,
    disposition,
    spec_change: disposition === "spec-fix" && change && isOwnText ? { ...change, path: found.path } : null,
    revival: revival ?? undefined,
  };
}
