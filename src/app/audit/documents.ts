import { filesGatheredBy, howToAdopt } from "../../audit/intent/gather.ts";
import { holdsPlaybook } from "../../audit/playbook/folder.ts";
import { announceMissingDocs } from "../../audit/results/publish.ts";
import type { AuditRun } from "../../records/audit.ts";
import { badInput, EXIT, KnownFailure } from "../../records/failure.ts";
import { GATHERED_FOLDER, type OutsideFile, type Survey } from "../../records/survey.ts";
import { summariseSkipped } from "../../report/skipped.ts";
import { isGathered, tierByPlace } from "../../survey/documents/places.ts";
import { roleOf } from "../../survey/roles.ts";
import type { Context } from "../context.ts";
import { storeOf } from "./session.ts";

/** Whether a run has read just these files. */
export function hasOutsideFiles(context: Context, run: AuditRun, files: OutsideFile[]): boolean {
  const versions = (all: OutsideFile[]): string =>
    all
      .flatMap((file) => ("sha256" in file ? `${file.path} ${file.sha256}` : []))
      .sort()
      .join("\n");
  return versions([...run.outside, ...filesGatheredBy(storeOf(context), run)]) === versions(files);
}

/** The step that stores them may run inside a `submit`, which shows no progress, so each `audit` says it again. */
export const noteOnGathered = ({ settings }: Context, files: OutsideFile[]): string | false =>
  files.some(({ path }) => isGathered(path)) &&
  `Using the documents in ${settings.output}/${GATHERED_FOLDER}/. ${howToAdopt}`;

export function requireCitableDocument({ outputDir }: Context, { documents, skipped }: Survey): void {
  if (documents.some(({ tier }) => tier <= 2)) return;
  // The playbook's own folder is left as it is until a run imports it.
  if (!holdsPlaybook(outputDir)) announceMissingDocs(outputDir);
  const unread = summariseSkipped(skipped.filter(({ path }) => tierByPlace(path, roleOf(path))));
  throw new KnownFailure(
    [
      "--require-docs: the project has no document that a requirement could cite, so nothing was started.",
      ...unread.map(({ place, reason }) => `  Skipped ${place}: ${reason}`),
      `Add a README or docs/, or put a specification in reference_docs/cite/.${documents.length ? " Notes, changelogs and superseded documents don't count." : ""}`,
    ].join("\n"),
    EXIT.refused,
  );
}

/** An agent that proofbook drives has only proofbook's tools, and would have to invent what it was asked to fetch. */
export function requireWebAccess(agent: string): void {
  if (agent === "manual") return;
  throw badInput(
    `Gathering documents takes web access, which --agent ${agent} doesn't have. Run \`proofbook audit --gather-docs --agent manual\`, let your own agent answer that one order, and then go on with --agent ${agent}. Or save the documents in reference_docs/cite/ yourself.`,
  );
}
