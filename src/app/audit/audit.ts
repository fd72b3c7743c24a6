import { findBase } from "../../audit/since/change.ts";
import { type AuditResult, OUTPUT } from "../../records/audit.ts";
import { badInput } from "../../records/failure.ts";
import { isForeign, openContext, requireOwnStore } from "../context.ts";
import { isDriven } from "../driving/roster.ts";
import { PROJECT_SETTINGS_FILE } from "../settings.ts";
import { afterDriving, type Driven } from "../status.ts";
import { inCharge, type Watcher } from "../stop.ts";
import { surveyProject } from "../survey.ts";
import { chooseRun, type RunRequest } from "./choose-run.ts";
import { hasOutsideFiles, noteOnGathered, requireCitableDocument } from "./documents.ts";
import type { AuditDrivingRequest } from "./driving.ts";
import { importPlaybook } from "./import-playbook.ts";
import { pinOutsideFiles } from "./outside-files.ts";
import { replayDriver } from "./recording.ts";

export interface AuditRequest extends AuditDrivingRequest, RunRequest, Watcher {
  /** The answers for the `recorded` agent. */
  recording?: string;
  /** Stops unless some document can be cited. */
  requireDocs?: boolean;
}

export interface Audited extends Driven<AuditResult> {
  /** The files have changed since this run was pinned. */
  behind: boolean;
}

/** Starts, resumes or reopens an audit, and takes it as far as its agent can. */
export async function audit(dir: string, request: AuditRequest): Promise<Audited> {
  const context = await openContext(dir, request.overrides);
  const { project } = context;
  if (isForeign(context.outputDir)) {
    throw badInput(
      `${context.outputDir} holds files that are not proofbook's, and is left alone. Choose another folder with --output, or set "output" in ${PROJECT_SETTINGS_FILE}.`,
    );
  }
  await requireOwnStore(project, `${context.settings.output}/${OUTPUT.store}`);
  const base = request.since === undefined ? undefined : await findBase(project, request.since);
  const replay = context.settings.agent === "recorded" ? replayDriver(request.recording) : undefined;
  if (request.requireDocs) requireCitableDocument(context, await surveyProject(context));
  const notify = (text: string): void => request.onProgress?.({ type: "notice", text });
  await importPlaybook(context, request, notify);
  const tree = await context.snapshots.take();
  const outside = await pinOutsideFiles(context);
  const note = noteOnGathered(context, outside);
  if (note) notify(note);

  const { session, paused } = await inCharge(project, request, async () => {
    const session = await chooseRun(context, tree, outside, request, base);
    session.rememberSettings();
    const driving = isDriven(session.context.settings.agent)
      ? await (await import("./driving.ts")).driveAudit(session, request)
      : undefined;
    await session.pass({ runsTests: true, drive: driving?.drive ?? replay, onProgress: request.onProgress });
    return { session, paused: driving?.driver.paused };
  });
  const behind = session.run.snapshot.tree !== tree || !hasOutsideFiles(context, session.run, outside);
  return { ...(await afterDriving(session, paused)), behind };
}
