import { receiptFor } from "../../proof/prove.ts";
import type { Evidence } from "../../records/audit.ts";
import type { Bug, Candidate } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import type { Requirement } from "../../records/requirement.ts";
import { type Claimed, type Judgement, stands } from "../finding.ts";
import { hasJudges } from "../reconcile.ts";
import type { Study } from "../study.ts";
import { assignIds } from "./bug-ids.ts";
import type { Gathered } from "./gathered.ts";
import { byImportance } from "./rank.ts";

const FIX_TYPES = { "code-fix": "code", "spec-fix": "spec", "upstream-spec-issue": "spec" } as const;

/** The findings that stand, ranked and numbered, each with its receipt. */
export function recordBugs(study: Study, gathered: Gathered): Evidence[] {
  const { run } = study;
  const { findings, triaged, toolchain } = gathered;
  const earlier = new Map(run.earlier.map(({ bug }) => [bug.fingerprint, bug]));
  // Only a triage of the whole project can say that bugs no longer share a cause.
  const keepsGroups = run.since !== undefined || !hasJudges(study);
  const ranked = findings
    .filter(stands)
    .map((finding): Claimed => {
      const { fingerprint } = finding.candidate;
      return {
        ...finding,
        ...(keepsGroups && { group: earlier.get(fingerprint)?.group ?? undefined }),
        ...triaged.verdicts.get(fingerprint),
        judgement: finding.judgement ?? judgementIn(earlier.get(fingerprint)),
      };
    })
    .sort(byImportance);
  const ids = assignIds(study, ranked);
  const groups = groupBy(ranked, ({ group }) => group?.title);
  const requirementOf = requirementFinder(gathered);
  const cells = groupBy(gathered.review.cells, ({ finding }) => finding);

  return ranked.map((finding, at) => {
    const { candidate, claim, trial, suite, judgement, group } = finding;
    const { title, location, intent } = candidate;
    const receipt = receiptFor(claim, trial, suite, run.snapshot.tree, toolchain.sandbox);
    const disposition = judgement?.disposition ?? "code-fix";
    const departure = intent
      ? `The code departs from ${intent.path}:${intent.line}.`
      : "The code departs from a standard or convention that the project does not quote.";
    const covers = [candidate, ...finding.duplicates]
      .flatMap(({ fingerprint }) => cells.get(fingerprint) ?? [])
      .map(({ id }) => id);
    const bug: Bug = {
      id: ids[at] as string,
      title,
      severity: (judgement ?? candidate).severity,
      req_id: requirementOf(finding),
      ...(covers.length > 0 && { covers }),
      divergence_description: title,
      documented_intent: candidate.expected,
      code_behavior: candidate.actual,
      disposition,
      disposition_rationale: judgement && disposition !== "code-fix" ? judgement.challenge.ruling : departure,
      proposed_fix: finding.explanation,
      fix_type: FIX_TYPES[disposition],
      divergence_type:
        candidate.source === "skill" || study.checker.roleOf(location.path) === "skill-tool"
          ? "prose-to-code"
          : "code-spec",
      verdict: receipt.verdict,
      rank: at + 1,
      file: location.path,
      line: location.line,
      quote: location.quote,
      citation: intent,
      reproduction: candidate.reproduction,
      fingerprint: candidate.fingerprint,
      duplicates: finding.duplicates,
      source: candidate.source,
      security: candidate.security,
      challenge: judgement?.challenge ?? null,
      group: group && (groups.get(group.title)?.length ?? 0) > 1 ? group : null,
      spec_change: judgement?.spec_change ?? null,
    };
    return { bug, claim, receipt };
  });
}

function judgementIn(bug: Bug | undefined): Judgement | undefined {
  if (!bug?.challenge) return undefined;
  const { challenge, severity, spec_change } = bug;
  const disposition = spec_change
    ? "spec-fix"
    : bug.disposition === "upstream-spec-issue"
      ? bug.disposition
      : "code-fix";
  return { challenge, severity, disposition, spec_change };
}

/** A reviewer's word comes first. Failing that, a bug breaks the one requirement that cites the same passage. */
function requirementFinder({
  specification: { requirements },
  review,
  searches,
}: Gathered): (bug: Claimed) => string | null {
  const ids = new Set(requirements.map(({ id }) => id));
  const named = new Map(
    [...review.links, ...searches.flatMap(({ candidates }) => candidates)]
      .filter(({ requirement }) => ids.has(requirement ?? ""))
      .map(({ fingerprint, requirement }) => [fingerprint, requirement]),
  );
  const byPassage = groupBy(requirements, ({ citation }) => `${citation?.document}:${citation?.line}`);
  const citing = ({ intent }: Candidate): Requirement[] =>
    (intent && byPassage.get(`${intent.path}:${intent.line}`)) ?? [];
  return ({ candidate, duplicates }) => {
    const [only, ...others] = citing(candidate);
    const said = [candidate, ...duplicates].map(({ fingerprint }) => named.get(fingerprint)).find(Boolean);
    return said ?? (only && others.length === 0 ? only.id : null);
  };
}
