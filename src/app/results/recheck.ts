import { basename } from "node:path";
import { version } from "../../../package.json";
import { stalenessIn } from "../../audit/intent/citations.ts";
import { rewriteReport } from "../../audit/results/edits.ts";
import { writeOutput } from "../../audit/results/folder.ts";
import { knownBugs, readDecidedResults, readRequirements } from "../../audit/results/read.ts";
import { recheckContradiction, withSpecOutcome } from "../../audit/results/recheck.ts";
import { isStale } from "../../audit/results/spec-replay.ts";
import { loadTexts, pathsQuotedBy } from "../../audit/results/texts.ts";
import { type Rechecked, recheckClaim } from "../../proof/recheck.ts";
import { isWithheld, loggedTitle } from "../../records/bug.ts";
import { isOpen } from "../../records/disposition.ts";
import type { Recheck, RecheckStatus } from "../../records/recheck.ts";
import { compactTime } from "../../records/text.ts";
import { renderRecheck } from "../../report/recheck.ts";
import { toJson } from "../../workspace/files.ts";
import { type Context, openLab } from "../context.ts";

/** Only a receipt names the tests to run, and a dormant bug has none. */
const WAITING: Rechecked = {
  status: "INCONCLUSIVE",
  evidence: "It waits in dormant.json until the next audit proves it again.",
};

/** Says of each reported bug whether today's code still has it. */
export async function recheck(context: Context): Promise<{ recheck: Recheck; notRun: boolean }> {
  const { outputDir, project, snapshots } = context;
  const results = readDecidedResults(outputDir);
  const { record, bugs, contradictions, dormant } = results;
  const read = await loadTexts(project, project.dir, knownBugs(results).flatMap(pathsQuotedBy));
  const lab = await openLab(context, await snapshots.take());
  const tested = await Promise.all(
    bugs.map(async ({ bug, claim, receipt }) => ({
      bug,
      ...withSpecOutcome(bug, await recheckClaim(lab, claim, receipt), read),
    })),
  );
  const checked = [
    ...tested,
    ...contradictions.map((bug) => ({ bug, ...recheckContradiction(bug, read) })),
    ...dormant.filter(({ bug }) => isOpen(bug)).map(({ bug }) => ({ bug, ...WAITING })),
  ];
  const having = (wanted: RecheckStatus): number => checked.filter(({ status }) => status === wanted).length;
  const now = new Date();
  const result: Recheck = {
    schema_version: "1.0",
    skill_version: version,
    date: now.toISOString(),
    project: basename(project.dir),
    source_run: { bugs_md_date: record.finished_at ?? record.run.started_at, total_bugs: checked.length },
    results: checked.map(({ bug, status, evidence }) => ({
      id: bug.id,
      severity: bug.severity,
      summary: loggedTitle(bug),
      status,
      evidence: isWithheld(bug) ? "" : evidence,
      disposition: bug.disposition,
      citation_stale: isStale(bug, read),
    })),
    not_checked: record.private.filter((id) => !knownBugs(results).some((bug) => bug.id === id)),
    stale_requirements: staleRequirements(context),
    summary: {
      total: checked.length,
      fixed: having("FIXED"),
      partially_fixed: having("PARTIALLY_FIXED"),
      still_open: having("STILL_OPEN"),
      inconclusive: having("INCONCLUSIVE"),
    },
  };
  // The playbook's tools look for the newest under either of two names.
  for (const suffix of [`-${compactTime(now)}`, "-latest", ""]) {
    writeOutput(outputDir, `results/recheck-results${suffix}.json`, toJson(result));
    rewriteReport(outputDir, `results/recheck-summary${suffix}.md`, renderRecheck(result));
  }
  return { recheck: result, notRun: checked.some(({ notRun }) => notRun) };
}

function staleRequirements({ outputDir, project }: Context): Recheck["stale_requirements"] {
  const hasChanged = stalenessIn(project.dir);
  return (readRequirements(outputDir) ?? []).flatMap(({ id, citation }) =>
    citation && hasChanged(citation) ? [{ id, document: citation.document }] : [],
  );
}
