import type { Pass } from "../engine/engine.ts";
import type { PhaseUsage } from "../engine/meter.ts";
import type { AuditResult, AuditRun } from "../records/audit.ts";
import { groupBy } from "../records/collections.ts";
import { blocks, bullets, code, prose, table } from "../records/markdown.ts";
import { countProven, tallyBugs } from "./audit-files.ts";
import { summariseSkipped } from "./skipped.ts";
import { renderUsage } from "./usage.ts";

/** PROGRESS.md: where the run stands, and once it has ended, what was and was not read. */
export function renderProgress(
  run: AuditRun,
  pass: Pass<AuditResult>,
  nextStep: string,
  usage: PhaseUsage[],
): string {
  const { result } = pass;
  const open = new Set(pass.open);
  const rows = [...groupBy(pass.orders, ({ spec }) => spec.key.kind)].map(([kind, orders]) => [
    kind,
    orders.length,
    orders.filter((order) => open.has(order)).length,
  ]);
  const state = !result ? "unfinished" : result.gaps.length ? "incomplete" : "complete";
  return blocks(
    "# Progress",
    bullets([
      `Run: ${run.id}`,
      `Effort: ${run.effort}`,
      `State: ${state}`,
      result && `Found: ${tallyBugs(result.bugs)}`,
      `Next: ${nextStep}`,
    ]),
    rows.length > 0 && table(["Orders", "Issued", "Open"], rows),
    pass.open.length > 0 &&
      blocks("## Open orders", bullets(pass.open.map(({ id, spec }) => `${code(id)}: ${prose(spec.title)}`))),
    usage.length > 0 && renderUsage(usage, countProven(result?.bugs ?? [])),
    result && renderCoverage(result),
  );
}

function renderCoverage({ units, skipped, gaps }: AuditResult): string {
  const rows = units.map(({ spans, read, out_of_scope, candidates, notes }) => [
    spans.map(({ path, start, end }) => code(`${path}:${start}-${end}`)).join(", "),
    read ? candidates : out_of_scope ? "out of scope" : "not read",
    prose(notes),
  ]);
  return blocks(
    gaps.length > 0 && blocks("## Gaps", bullets(gaps.map(prose))),
    "## What was read",
    rows.length
      ? table(["Code", "Candidates", "Notes"], rows)
      : "The project has no product code that proofbook recognises.",
    skipped.length > 0 &&
      blocks(
        "## Skipped",
        bullets(summariseSkipped(skipped).map(({ place, reason }) => `${code(place)}: ${reason}`)),
      ),
  );
}
