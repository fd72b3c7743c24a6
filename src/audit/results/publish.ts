import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import {
  AuditRecord,
  type AuditResult,
  type AuditRun,
  type Dormant,
  OUTPUT,
  type Results,
} from "../../records/audit.ts";
import { type Dispositions, isDismissed, isOpen } from "../../records/disposition.ts";
import { hasPassed } from "../../records/gate.ts";
import type { Phase } from "../../records/run-files.ts";
import { listSome } from "../../records/text.ts";
import { toJson } from "../../workspace/files.ts";
import { bugNumber } from "../conclude/bug-ids.ts";
import type { Audit } from "../context.ts";
import { surveySnapshot } from "../survey.ts";
import { archiveRun, isArchived } from "./archive.ts";
import { decided, readDispositions } from "./dispositions.ts";
import { type Draft, draftResults } from "./draft.ts";
import { eventsOf } from "./events.ts";
import { exclusively, readRecord, sealed, writeOutput } from "./folder.ts";
import { inspectResults } from "./gate.ts";
import { latestGateReport, reportOn, saveGateReport } from "./gate-report.ts";
import { writeGitSettings } from "./ignore.ts";
import { logEvents } from "./journal.ts";
import { reconcileArtifacts, underKeptRequirements } from "./keep.ts";
import { meterOf, phasesOf } from "./phases.ts";
import { guarded } from "./privacy.ts";
import { allBugs } from "./read.ts";
import { withHistory } from "./spec-replay.ts";
import { isWritten, writeDraft } from "./write.ts";

/** Writes the results, has the gate check them, and archives a run that passes. Returns what is left to act on. */
export async function publish(audit: Audit, result: AuditResult): Promise<AuditResult> {
  const { engine, outputDir, run } = audit;
  const found = resultsOf(audit, result, (await surveySnapshot(audit)).classification);
  const artifacts = reconcileArtifacts(outputDir, found.record, result.artifacts);
  const results = underKeptRequirements(audit, found, artifacts);
  const phases = (): Phase[] => phasesOf(outputDir, run.id, engine.state.orders);
  const draft = (): Draft => draftResults(audit, results, artifacts);
  const key = { version: 1, path: "", inputs: [run.id, result.finishedAt] };

  await engine.effect({
    key: { kind: "publish", ...key },
    happened: async () => isWritten(outputDir, draft()),
    act: () => exclusively(audit, () => writeDraft(outputDir, draft())),
  });

  // The gate's report is the last thing written, unless it passes, and then the archive's row is.
  const isClosedOut = (): boolean => {
    if (isArchived(outputDir, run.id, "pass")) return true;
    const report = latestGateReport(outputDir);
    return report !== undefined && report.seal === readRecord(outputDir)?.seal && !hasPassed(report);
  };
  await engine.effect({
    key: { kind: "close", ...key },
    happened: async () => isClosedOut(),
    act: () =>
      exclusively(audit, () => {
        if (isClosedOut()) return;
        const executed = phases();
        logEvents(outputDir, run.id, eventsOf(results, Object.keys(draft().texts), executed, result.events));
        const report = reportOn(inspectResults(outputDir));
        saveGateReport(outputDir, report);
        if (hasPassed(report)) archiveRun(audit, "pass", executed);
      }),
  });

  return leftToDo(outputDir, result, decided(results, readDispositions(outputDir)));
}

function leftToDo(outputDir: string, result: AuditResult, results: Results): AuditResult {
  const all = allBugs(results);
  const settled = all.filter((bug) => !isOpen(bug)).map(({ id }) => id);
  const hidden =
    readRecord(outputDir)?.private.filter((id) => all.some((bug) => bug.id === id && isOpen(bug))) ?? [];
  const remarks = [
    settled.length > 0 && `Listed apart, because dismissed or closed: ${listSome(settled, 8)}.`,
    hidden.length > 0 &&
      `Kept out of git until fixed or released: ${listSome(hidden, 8)}. See ${basename(outputDir)}/${OUTPUT.private}/${OUTPUT.bugs}.`,
  ];
  return {
    ...result,
    bugs: results.bugs.filter(({ bug }) => isOpen(bug)),
    contradictions: results.contradictions.filter(isOpen),
    remarks: [...remarks.filter((remark) => remark !== false), ...results.record.remarks],
  };
}

/** Marks the folder as holding an unfinished run. Earlier results stay until this run has its own. */
export function announce(outputDir: string, run: AuditRun): void {
  const {
    files = {},
    artifacts = {},
    ignored = [],
    private: hidden = [],
    specified,
  } = readRecord(outputDir) ?? {};
  claimFolder(outputDir);
  const record = {
    ...openRecord(run),
    private: hidden,
    ignored,
    unproven: [],
    dispositions: "",
    files,
    artifacts,
    specified,
  };
  writeOutput(outputDir, OUTPUT.record, toJson(sealed(record)));
  logEvents(outputDir, run.id, [{ ts: run.started_at, event: "run_start", effort: run.effort }]);
}

/** Notes in the journal that no run was started for want of documents. */
export function announceMissingDocs(outputDir: string): void {
  claimFolder(outputDir);
  logEvents(outputDir, undefined, [{ event: "aborted_missing_docs", attempt: randomUUID() }]);
}

function claimFolder(outputDir: string): void {
  // One step makes the folder ours, so that a kill can't leave it looking like the project's own.
  mkdirSync(join(outputDir, OUTPUT.store), { recursive: true });
  writeGitSettings(outputDir, readRecord(outputDir)?.ignored ?? []);
}

const openRecord = (run: AuditRun): Results["record"] => ({
  format: 1,
  run: AuditRecord.shape.run.parse(run),
  state: "open",
  finished_at: null,
  project_type: null,
  gaps: [],
  remarks: [],
  units: [],
  skipped: [],
  private: [],
  highest_bug_number: run.highest_bug_number,
  ignored: [],
});

function resultsOf(
  { engine, run, outputDir, read }: Audit,
  result: AuditResult,
  type: AuditRecord["project_type"],
): Results {
  const { gaps, remarks, units, skipped, unproven, contradictions, finishedAt } = result;
  const earlier = new Map(run.earlier.map(({ bug }) => [bug.id, bug]));
  const bugs = guarded(result).map((found) => ({
    ...found,
    bug: withHistory(found.bug, earlier.get(found.bug.id), read),
  }));

  // This run never saw the private bugs of another clone, so it can't say that they are gone.
  const unseen = (readRecord(outputDir)?.private ?? []).filter(
    (id) =>
      bugNumber(id) <= run.highest_bug_number &&
      !earlier.has(id) &&
      ![...run.earlier_contradictions, ...run.set_aside.map(({ bug }) => bug)].some((bug) => bug.id === id),
  );
  return {
    record: {
      ...openRecord(run),
      state: gaps.length ? "incomplete" : "complete",
      finished_at: finishedAt,
      project_type: type,
      summary: {
        earlier: [...earlier.keys(), ...run.earlier_contradictions.map(({ id }) => id)],
        orders: engine.state.orders.length,
        spent: meterOf(outputDir, run.id).total(),
      },
      gaps,
      remarks,
      units: AuditRecord.shape.units.parse(units),
      skipped,
      private: unseen,
    },
    bugs,
    contradictions,
    unproven: AuditRecord.shape.unproven.parse(unproven),
    dormant: dormantAmong(result, readDispositions(outputDir)),
    dropped: units.flatMap(({ dropped }) => dropped),
    uncommitted: run.uncommitted,
  };
}

/** Earlier bugs that this run did not get to try, and dismissed ones that it can't show but did not see go. */
function dormantAmong({ run, bugs, unproven }: AuditResult, dispositions: Dispositions): Dormant {
  const reported = new Set(
    bugs.flatMap(({ bug }) => [bug.id, ...bug.duplicates.map(({ fingerprint }) => fingerprint)]),
  );
  const statuses = new Map(unproven.map(({ was, status }) => [was, status]));
  return [...run.earlier, ...run.set_aside].filter(({ bug: { id, fingerprint } }) => {
    if (reported.has(id) || reported.has(fingerprint)) return false;
    const status = statuses.get(id) ?? "not-run";
    return status === "not-run" || (status !== "gone" && isDismissed(dispositions[id] ?? {}));
  });
}
