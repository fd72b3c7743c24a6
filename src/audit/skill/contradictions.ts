import { type Bug, Severity } from "../../records/bug.ts";
import type { Ruling, Suspect } from "../../records/skill.ts";
import { scopeRule } from "../../survey/scope.ts";
import { assignIds } from "../conclude/bug-ids.ts";
import type { Audit } from "../context.ts";
import { earlierContradictions } from "./earlier.ts";

const RATIONALE: Record<Suspect["type"], string> = {
  "internal-prose": "The skill's text contradicts itself.",
  "prose-to-code": "The skill's text misdescribes its files.",
  execution: "Runs that followed the skill's text did not do as it says.",
};

/** The upheld faults as bugs, the gravest first. */
export function contradictionsOf(audit: Audit, rulings: Ruling[]): Bug[] {
  const gravity = ({ severity }: Ruling): number => Severity.options.indexOf(severity);
  const upheld = rulings
    .filter(({ verdict }) => verdict === "upheld")
    .sort((a, b) => gravity(a) - gravity(b));
  const ids = assignIds(
    audit,
    upheld.map(({ suspect }) => ({ candidate: suspect, duplicates: [] })),
  );
  const found = upheld.map(({ suspect, severity, reason, replacement }, at): Bug => {
    const { type, title, text, against, explanation, fingerprint } = suspect;
    return {
      id: ids[at] as string,
      title,
      severity,
      req_id: null,
      divergence_description: explanation,
      documented_intent: type === "internal-prose" && against ? against.quote : text.quote,
      code_behavior: explanation,
      disposition: "spec-fix",
      disposition_rationale: `${RATIONALE[type]} ${reason}`,
      proposed_fix: proposal(text.path, replacement),
      fix_type: "spec",
      divergence_type: type,
      verdict: "inspected",
      rank: at + 1,
      file: text.path,
      line: text.line,
      quote: text.quote,
      citation: against,
      reproduction: "",
      fingerprint,
      duplicates: [],
      source: "skill",
      security: false,
      challenge: null,
      group: null,
      spec_change: replacement === null ? null : { path: text.path, before: text.quote, after: replacement },
    };
  });
  // A run that is told not to read a file can't say that its faults are gone.
  const leftOut = scopeRule(audit.run.scope);
  return [...found, ...earlierContradictions(audit).filter(({ file }) => leftOut(file))];
}

function proposal(path: string, replacement: string | null): string {
  if (replacement === null) return "No rewording is offered.";
  return replacement ? `Have ${path} say: ${replacement}` : `Delete these words from ${path}.`;
}
