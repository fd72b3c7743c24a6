import { type ArchiveVerdict, archiveRun, isArchived, verdictOf } from "../../audit/results/archive.ts";
import { exclusively, readRecord } from "../../audit/results/folder.ts";
import { logEvents } from "../../audit/results/journal.ts";
import { phasesOf } from "../../audit/results/phases.ts";
import { EXIT, KnownFailure } from "../../records/failure.ts";
import { PHASE } from "../../records/plan.ts";
import type { Phase } from "../../records/run-files.ts";
import { AuditSession, latestAudit, runsOf } from "../audit/session.ts";
import type { Context } from "../context.ts";

export interface Archived {
  /** From the output folder. */
  folder: string;
  verdict: ArchiveVerdict;
  /** False if the same files had been archived before. */
  isNew: boolean;
}

/** Copies the run to `runs/`. Only one that passes the gate is archived without a status. */
export async function archive(context: Context, status?: "failed" | "partial"): Promise<Archived> {
  const { outputDir } = context;
  const phases = await knownPhases(context);
  return exclusively(context, () => {
    const verdict = status === undefined ? verdictOf(outputDir) : status === "failed" ? "fail" : status;
    if (status === undefined && verdict !== "pass" && readRecord(outputDir)) {
      throw new KnownFailure(
        `This run does not pass the gate (\`proofbook gate\` says why). To keep it anyway, add --status ${verdict === "fail" ? "failed" : verdict}.`,
        EXIT.refused,
      );
    }
    return { ...archiveRun(context, verdict, phases), verdict };
  });
}

/** Archives the run that a new one is about to replace, finished or not, unless that has been done. */
export async function retireRun(context: Context): Promise<void> {
  const { outputDir } = context;
  const record = readRecord(outputDir);
  if (!record || isArchived(outputDir, record.run.id)) return;
  // The next run takes up all that a paused one had.
  if (record.state !== "open" && record.run.last_phase < PHASE.verify) return;
  // One that was killed as it started, or that is under way in another clone, has left nothing here.
  const runs = runsOf(context);
  if (record.state === "open" && runs.at(runs.end)?.id !== record.run.id) return;
  const phases = await knownPhases(context);
  await exclusively(context, () => {
    if (record.state === "open")
      logEvents(outputDir, record.run.id, [{ event: "run_end", status: "aborted" }]);
    archiveRun(context, verdictOf(outputDir), phases);
  });
}

/** None where the run was made in another clone, or its files are gone. */
async function knownPhases(context: Context): Promise<Phase[]> {
  const session = latestAudit(context, {});
  if (!(session instanceof AuditSession && (await session.restore()))) return [];
  return phasesOf(context.outputDir, session.id, (await session.pass({ runsTests: false })).orders);
}
