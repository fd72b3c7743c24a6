import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import type { Candidate, Quotation } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import { type Cell, CellState } from "../../records/dossier.ts";
import { fence } from "../../records/markdown.ts";
import type { Requirement } from "../../records/requirement.ts";
import { listSome, oneLine } from "../../records/text.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { labelOf } from "../search/briefing.ts";
import { Name, Quoted, Text } from "../search/checker.ts";
import type { Study } from "../study.ts";
import { candidateFor, type Subject } from "./review.ts";

/** Some items of one requirement, at one site. */
export const Filled = z.object({
  requirement: Name,
  site: Text,
  items: z.array(Text).min(1).max(100),
  state: CellState,
  location: Quoted,
  reason: Text,
  cause: Text.nullish(),
});
export type Filled = z.infer<typeof Filled>;

const cellName = (requirement: string, item: string, site: string): string =>
  `${requirement}/cell-${item}-${site}`;

const namesIn = ({ requirement, items, site }: Filled): string[] =>
  items.map((item) => cellName(requirement, item, site));

const cellsWanted = ({ id, grid }: Requirement): string[] =>
  grid?.sites.flatMap((site) => grid.items.map((item) => cellName(id, item, site))) ?? [];

export function showGrids(requirements: Requirement[]): string {
  const grids = requirements.flatMap(({ id, pattern, grid }) =>
    grid ? `${id}, ${pattern}: ${JSON.stringify(grid)}` : [],
  );
  return grids.length ? fence(grids.join("\n")) : "";
}

/** The program lays out the cells, so that none can be passed over, and each verdict must rest on a real quote. */
export function checkGrids(
  { checker, library }: Study,
  requirements: Requirement[],
  given: Filled[],
  reused: boolean,
): Checked<Filled[]> {
  const wanted = new Set(requirements.flatMap(cellsWanted));
  const names = given.flatMap(namesIn);
  const strangers = names.filter((name) => !wanted.has(name));
  const refused = [
    ...oneForEach("entry", [...wanted], names),
    ...(strangers.length ? [`No grid has ${listSome(strangers, 50)}. Spell each as it is listed.`] : []),
  ];
  const locate = ({ state, location }: Filled): Quotation | { problem: string } => {
    if (state !== "excused") return checker.code(location, reused);
    const found = checker.quote(location, reused);
    return "problem" in found || !library.authorityOf(found).private
      ? found
      : { problem: "a private note can't be quoted" };
  };
  const value = given.flatMap((entry): Filled[] => {
    const location = locate(entry);
    if (!("problem" in location))
      return [{ ...entry, location, reason: library.withoutPrivate(entry.reason) }];
    refused.push(`The quote for ${listSome(namesIn(entry))}: ${location.problem}.`);
    return [];
  });
  return refused.length ? { refused } : { value, dropped: [] };
}

/** Ties each absent cell to a report. Where the reviewer named none, one is made, so that a test decides. */
export function accountFor(
  { requirements, known }: Subject,
  filled: Filled[],
  reported: Candidate[],
): { cells: Cell[]; candidates: Candidate[] } {
  const causes = new Map([
    ...known.map((bug): [string, string] => [labelOf(bug), bug.fingerprint]),
    ...reported.map(({ title, fingerprint }): [string, string] => [title, fingerprint]),
  ]);
  const candidates: Candidate[] = [];
  const causeOf = (requirement: Requirement, { site, items, location, reason, cause }: Filled): string => {
    const named = causes.get(oneLine(cause ?? ""));
    if (named) return named;
    const title = `${site} does not handle ${listSome(items)}`;
    const made = candidateFor(requirement, "requirement-review", location, reason, title);
    candidates.push(made);
    return made.fingerprint;
  };
  const entries = groupBy(filled, ({ requirement }) => requirement);
  const cells = requirements.flatMap((requirement) =>
    (entries.get(requirement.id) ?? []).flatMap((entry) => {
      const { site, state, location, reason } = entry;
      const finding = state === "absent" ? causeOf(requirement, entry) : null;
      return entry.items.map((item): Cell => {
        const id = cellName(requirement.id, item, site);
        return { id, req_id: requirement.id, item, site, state, location, reason, finding };
      });
    }),
  );
  return { cells, candidates };
}
