import { z } from "zod";
import { uniqueBy } from "../../records/collections.ts";
import type { Draft, Requirement } from "../../records/requirement.ts";
import type { Audit } from "../context.ts";
import type { Area } from "../study.ts";

const Arrivals = z.array(z.string());

/** Numbers things in the order in which they first arrive, so that one keeps its number from run to run. */
function numbers({ engine }: Audit, ledger: string, names: string[]): number[] {
  const wanted = new Set(names);
  const found = new Map<string, number>();
  engine.ledger(ledger, Arrivals, (decided) => {
    let number = 0;
    for (const entry of decided) {
      for (const name of entry) {
        number++;
        if (wanted.has(name)) found.set(name, number);
      }
    }
    const fresh = [...wanted].filter((name) => !found.has(name));
    return fresh.length ? fresh : undefined;
  });
  return names.map((name) => found.get(name) as number);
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
