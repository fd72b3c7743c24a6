import { groupBy, unique } from "../../records/collections.ts";
import type { Cell } from "../../records/dossier.ts";
import { blocks, code, prose, table } from "../../records/markdown.ts";
import type { Dossier, Fates } from "./dossier.ts";

/** A cell as `compensation_grid.json` has it. */
type Row = Omit<Cell, "finding"> & { outcome: string | null };

const rowOf = ({ finding, ...cell }: Cell, fates: Fates): Row => ({
  ...cell,
  outcome: finding && (fates.get(finding) ?? "a duplicate"),
});

export const gridRecords = ({ review }: Dossier, fates: Fates): Row[] =>
  review.cells.map((cell) => rowOf(cell, fates));

/** Why a missing cell is no bug: the reviewer's excuse, or what became of the report. */
export function downgrades({ review, unproven }: Dossier): object[] {
  const fallen = new Map(unproven.map((candidate) => [candidate.fingerprint, candidate]));
  return review.cells.flatMap(({ id, state, location, reason, finding }) => {
    if (state === "excused") return { cell_id: id, status: state, reason, authority: location };
    const report = fallen.get(finding ?? "");
    return report ? { cell_id: id, status: report.status, reason: report.reason, authority: null } : [];
  });
}

export function renderGrids(dossier: Dossier, fates: Fates): string[] {
  return [...groupBy(gridRecords(dossier, fates), ({ req_id }) => req_id)].map(([requirement, rows]) => {
    const sites = unique(rows.map(({ site }) => site));
    const lines = [...groupBy(rows, ({ item }) => item)].map(([item, cells]) => [
      code(item),
      ...sites.map((site) => {
        const { state, outcome } = cells.find((cell) => cell.site === site) as Row;
        return outcome ? `**${state}**: ${prose(outcome)}` : state;
      }),
    ]);
    return blocks(`### The grid of ${requirement}`, table(["Item", ...sites.map(code)], lines));
  });
}
