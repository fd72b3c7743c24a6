import type { Bug } from "../../records/bug.ts";
import { isDismissed } from "../../records/disposition.ts";
import type { Ruling } from "../../records/skill.ts";
import { earlierIds } from "../conclude/bug-ids.ts";
import type { Audit } from "../context.ts";
import { quotesOf } from "../results/quote-checks.ts";
import { isStillThere } from "../results/spec-replay.ts";
import { dismissalOf, repeatsAmong } from "./compare.ts";

/**
 * Drops the rulings that repeat a dismissed contradiction in other words. A dismissed one that nobody upheld again
 * is `kept` while any of its words stand, or the decision would be lost with it.
 */
export async function withoutDismissedContradictions(
  audit: Audit,
  rulings: Ruling[],
): Promise<{ rulings: Ruling[]; kept: Bug[] }> {
  const dismissed = audit.run.earlier_contradictions.filter(isDismissed);
  const known = earlierIds(audit.run);
  const upheld = rulings.flatMap(({ verdict, suspect }) => (verdict === "upheld" ? [suspect] : []));
  const repeated = await repeatsAmong(
    audit,
    upheld
      .filter(({ fingerprint }) => !known.has(fingerprint))
      .map((suspect) => ({ ...suspect, location: suspect.text, actual: suspect.explanation })),
    dismissed.map((bug) =>
      dismissalOf(bug, ({ location }) => quotesOf(bug).some(({ path }) => path === location.path)),
    ),
  );
  const again = new Set(upheld.map(({ fingerprint }) => fingerprint));
  const reworded = new Set([...repeated.values()].map(({ fingerprint }) => fingerprint));
  return {
    rulings: rulings.filter(({ suspect }) => !repeated.has(suspect.fingerprint)),
    kept: dismissed.filter(
      (bug) =>
        !again.has(bug.fingerprint) &&
        (reworded.has(bug.fingerprint) || quotesOf(bug).some((words) => isStillThere(words, audit.read))),
    ),
  };
}
