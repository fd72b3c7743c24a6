import { z } from "zod";
import { curesAmong } from "../../proof/cures.ts";
import { groupBy, uniqueBy } from "../../records/collections.ts";
import { byImportance } from "../conclude/rank.ts";
import type { Audit } from "../context.ts";
import { asDuplicate, type Claimed, type Finding, holds } from "../finding.ts";
import type { Toolchain } from "../survey.ts";
import { lookalikePairs } from "./lookalikes.ts";

/**
 * Two reports are one bug when one's fix turns the other's test green, which is run and not guessed.
 * The fix that cures the other stays. Those that are `settled` have been tried against each other before.
 */
export async function mergeDuplicates(
  audit: Audit,
  toolchain: Toolchain,
  findings: Finding[],
  settled: Set<Finding>,
): Promise<Finding[]> {
  const known = new Set(audit.run.earlier.map(({ bug }) => bug.fingerprint));
  const isKnown = ({ candidate }: Claimed): number => Number(known.has(candidate.fingerprint));
  // Between equals, the one that already has an id stays.
  const bugs = findings.filter(holds).sort((a, b) => isKnown(b) - isKnown(a) || byImportance(a, b));
  // Two that both have an id stay apart, or one id would vanish though nothing was fixed.
  const pairs = (await lookalikePairs(audit, bugs)).filter(
    (pair) => !pair.every((bug) => settled.has(bug)) && !pair.every(isKnown),
  );
  const cured = await Promise.all(
    [...groupBy(pairs, ([, other]) => other)].map(async ([other, its]) => {
      const fixers = its.map(([fixer]) => fixer);
      const cures = await curesStep(audit, toolchain, fixers, other);
      return fixers.filter((_, at) => cures[at]).map((fixer) => ({ fixer, other }));
    }),
  );
  const curedBy = groupBy(cured.flat(), ({ fixer }) => fixer);

  const absorbed = new Set<Finding>();
  const keepers = new Map<Finding, Claimed>();
  const reach = (bug: Claimed): number => curedBy.get(bug)?.length ?? 0;
  for (const bug of bugs.toSorted((a, b) => reach(b) - reach(a))) {
    if (absorbed.has(bug)) continue;
    const copies = (curedBy.get(bug) ?? [])
      .map(({ other }) => other)
      .filter((other) => !absorbed.has(other) && !keepers.has(other));
    for (const copy of copies) absorbed.add(copy);
    const duplicates = [
      ...bug.duplicates,
      ...copies.flatMap((copy) => [withItsTest(copy), ...copy.duplicates]),
    ];
    keepers.set(bug, {
      ...bug,
      duplicates: uniqueBy(duplicates, ({ fingerprint }) => fingerprint),
    });
  }

  // Two readers may also have made the very same report.
  const all = [...keepers.values(), ...findings.filter((finding) => !holds(finding))];
  return uniqueBy(all, ({ candidate }) => candidate.fingerprint);
}

/** Another report often shows another symptom, which the bug's own test would let come back. */
const withItsTest = ({ candidate, claim, trial }: Claimed): Claimed["duplicates"][number] => ({
  ...asDuplicate(candidate),
  test: { patch: claim.test, symptom: claim.symptom, tests: trial.tests },
});

function curesStep(
  audit: Audit,
  toolchain: Toolchain,
  fixers: Claimed[],
  other: Claimed,
): Promise<boolean[]> {
  const fixes = fixers.map(({ claim }) => claim.fix ?? "");
  const green = other.trial.executions.find(({ phase }) => phase === "green");
  return audit.engine.step({
    key: {
      kind: "cures",
      version: 3,
      path: "",
      inputs: [audit.run.snapshot.tree, fixes, other.claim.test, toolchain.fingerprint],
    },
    title: "Looking for duplicates",
    schema: z.array(z.boolean()),
    runsTests: true,
    work: async () =>
      curesAmong(await audit.lab(), fixes, other.claim, other.trial.tests, green?.duration_ms),
  });
}
