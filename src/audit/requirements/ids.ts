import { z } from "zod";
import { unique, uniqueBy } from "../../records/collections.ts";
import type { Draft, Requirement } from "../../records/requirement.ts";
import type { Audit } from "../context.ts";
import type { Area } from "../study.ts";

/** Numbers things in the order in which they first arrive, so that one keeps its number from run to run. */
function numbers({ engine }: Audit, ledger: string, names: string[]): number[] {
  const entries = engine.ledger(ledger, z.array(z.string()), (decided) => {
    const known = new Set(decided.flat());
    const fresh = unique(names).filter((name) => !known.has(name));
    return fresh.length ? fresh : undefined;
  });
  const byName = new Map(entries.flat().map((name, at) => [name, at + 1]));
  return names.map((name) => byName.get(name) as number);
}

export function numberRequirements(audit: Audit, drafts: Draft[]): Requirement[] {
  const given = numbers(
    audit,
    "requirement-ids",
    drafts.map(({ fingerprint }) => fingerprint),
  );
  return drafts.map((draft, at) => ({
    id: `REQ-${String(given[at]).padStart(3, "0")}`,
    ...draft,
    functional_section: draft.skill_section ?? draft.references[0]?.path ?? "Other",
    use_cases: [],
  }));
}

export function numberUseCases<T extends { title: string }>(
  audit: Audit,
  area: Area,
  useCases: T[],
): (T & { id: string })[] {
  const distinct = uniqueBy(useCases, ({ title }) => title);
  const given = numbers(
    audit,
    "use-case-ids",
    distinct.map(({ title }) => `${area.id} ${title}`),
  );
  return distinct.map((useCase, at) => ({ id: `UC-${String(given[at]).padStart(2, "0")}`, ...useCase }));
}
