import type { Pattern } from "../../records/bug.ts";
import { Strategy } from "../../records/plan.ts";
import type { Claimed } from "../finding.ts";
import type { Study } from "../study.ts";

const DESIGN_NOTE =
  /(\/\/|#|\*|--).{0,300}\b(intentional|deliberate|on purpose|by design|not supported|unsupported|compatib|legacy|workaround|TODO|FIXME)/i;
const NOTE_REACH = 8;
const SIBLING_PATTERNS: (Pattern | undefined)[] = ["fallback-parity", "cross-implementation", "api-surface"];
const ABSENCE = /\b(not (supported|implemented|handled)|unsupported|no support|no way to|lacks?|missing)\b/i;

/** Signs that a real behaviour may not be a wrong one. */
const TRIGGERS: Record<string, (bug: Claimed, study: Study) => boolean> = {
  "a security claim": ({ candidate }) => candidate.security,
  "a design comment nearby": ({ candidate: { location } }, { read }) =>
    (read(location.path) ?? "")
      .split("\n")
      .slice(Math.max(0, location.line - 1 - NOTE_REACH), location.line + NOTE_REACH)
      .some((line) => DESIGN_NOTE.test(line)),
  "no citable promise": ({ candidate: { intent } }, { library }) =>
    !intent || library.authorityOf(intent).tier > 2,
  "sibling paths differ": ({ candidate }) => SIBLING_PATTERNS.includes(candidate.pattern),
  "a missing feature": ({ candidate }) => ABSENCE.test(candidate.title),
  "found in an iteration": ({ candidate }) => Strategy.safeParse(candidate.source).success,
  "an existing test expects today's behaviour": ({ trial }) => trial.revised_tests.length > 0,
  // The document may be what is wrong.
  "no fix was found": ({ claim }) => claim.fix === undefined,
};

export const triggersOf = (study: Study, bug: Claimed): string[] =>
  Object.entries(TRIGGERS).flatMap(([name, applies]) => (applies(bug, study) ? [name] : []));
