import type { Bug } from "../../records/bug.ts";
import { isDismissed } from "../../records/disposition.ts";
import type { Survey } from "../../records/survey.ts";
import { earlierIds } from "../conclude/bug-ids.ts";
import { unprovenOf } from "../conclude/unproven.ts";
import type { Audit } from "../context.ts";
import { type Claimed, type Finding, holds, stands } from "../finding.ts";
import { seedPlacer } from "../playbook/place.ts";
import { isStillThere } from "../results/spec-replay.ts";
import { type Dismissal, dismissalOf, repeatsAmong } from "./compare.ts";

const printsIn = ({ candidate, duplicates }: Finding): string[] =>
  [candidate, ...duplicates].map(({ fingerprint }) => fingerprint);

/**
 * Withdraws new bugs that repeat a dismissed one. The merge has joined those that a fix shows to be the same;
 * where there was no such pair of a fix and a test to run, a model compares.
 */
export async function withoutDismissed(
  audit: Audit,
  survey: Survey,
  findings: Finding[],
): Promise<Finding[]> {
  const { run } = audit;
  const known = new Set([...earlierIds(run).keys(), ...run.seeds.map(({ fingerprint }) => fingerprint)]);
  const fresh = new Map(
    findings
      .filter(stands)
      .filter((finding) => !printsIn(finding).some((print) => known.has(print)))
      .map((finding) => [finding.candidate.fingerprint, finding]),
  );
  const today = new Map(findings.flatMap((finding) => printsIn(finding).map((print) => [print, finding])));
  const ours = [...run.earlier, ...run.set_aside]
    .filter(({ bug }) => isDismissed(bug))
    .flatMap(({ bug }) => stillDismissed(audit, bug, today.get(bug.fingerprint), fresh));
  const repeated = await repeatsAmong(
    audit,
    [...fresh.values()].map(({ candidate }) => candidate),
    [...ours, ...dismissedInPlaybook(audit, survey)],
  );
  return findings.map((finding) => {
    const { candidate, batch, duplicates } = finding;
    const dismissal = repeated.get(candidate.fingerprint);
    if (!dismissal) return finding;
    return {
      candidate: { ...candidate, security: candidate.security || Boolean(dismissal.security) },
      batch,
      duplicates,
      status: "withdrawn",
      reason: dismissal.notice,
      revival: "Taking that dismissal back.",
    };
  });
}

/** `retried` is what came of the bug's own test in this run. */
function stillDismissed(
  { read }: Audit,
  bug: Bug,
  retried: Finding | undefined,
  fresh: Map<string, Claimed>,
): Dismissal[] {
  // It has been fixed, so whatever fails now is another bug.
  if (retried && unprovenOf(retried)?.status === "gone") return [];
  const paths = [bug.file, ...bug.duplicates.map(({ location }) => location.path)];
  const hasMoved = !isStillThere({ path: bug.file, line: bug.line, quote: bug.quote }, read);
  const wasTried = (other?: Claimed): boolean =>
    Boolean(retried && holds(retried) && other && (couldCure(retried, other) || couldCure(other, retried)));
  return [
    dismissalOf(
      bug,
      ({ fingerprint, location }) =>
        (hasMoved || paths.includes(location.path)) && !wasTried(fresh.get(fingerprint)),
    ),
  ];
}

const couldCure = (fixer: Claimed, other: Claimed): boolean =>
  fixer.claim.fix !== undefined && other.claim.symptom !== "intermittent";

function dismissedInPlaybook(audit: Audit, survey: Survey): Dismissal[] {
  const dismissed = audit.run.seeds.filter(({ status }) => status === "dismissed");
  if (dismissed.length === 0) return [];
  const placesOf = seedPlacer(audit, survey);
  return dismissed.map((seed) => {
    const paths = placesOf(seed).map(({ path }) => path);
    return {
      ...seed,
      notice: `The Quality Playbook's ${seed.old_id ?? `"${seed.title}"`} is the same bug, and was dismissed. ${seed.reason}`,
      mayBe: ({ location }) => paths.length === 0 || paths.includes(location.path),
    };
  });
}
