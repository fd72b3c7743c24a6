import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { filesGatheredBy, howToAdopt } from "../audit/intent/gather.ts";
import { holdsPlaybook } from "../audit/playbook/folder.ts";
import { announceMissingDocs } from "../audit/results/publish.ts";
import type { AuditRun } from "../records/audit.ts";
import { badInput, EXIT, KnownFailure } from "../records/failure.ts";
import { IMPORTED, IMPORTED_DOCUMENTS } from "../records/seed.ts";
import { GATHERED_FOLDER, type OutsideFile, type Survey } from "../records/survey.ts";
import { summariseSkipped } from "../report/skipped.ts";
import { filesUnder, pinFile } from "../survey/documents/outside.ts";
import { isGathered, SUPPLIED, tierByPlace } from "../survey/documents/places.ts";
import { roleOf } from "../survey/roles.ts";
import { toRepositoryPath } from "../workspace/project.ts";
import { approvedDocuments } from "./approved-documents.ts";
import { storeOf } from "./audit-session.ts";
import type { Context } from "./context.ts";

/**
 * Pins the documents that the snapshot lacks. Any other file that is to be cited from outside it needs only to be
 * listed here: its path and its markers give it its tier.
 */
export async function pinOutsideFiles({ project, snapshots, settings }: Context): Promise<OutsideFile[]> {
  const inSnapshot = new Set((await snapshots.listing()).files);
  const supplied = readdirSync(project.dir).filter((name) => SUPPLIED.test(name));
  const gathered = posix.join(settings.output, GATHERED_FOLDER);
  const imported = IMPORTED_DOCUMENTS.map((name) => posix.join(settings.output, IMPORTED.folder, name));
  return [...supplied.sort(), gathered, ...imported, ...(await approvedDocuments(project))]
    .flatMap((folder) => filesUnder(project, folder))
    .filter((path) => !inSnapshot.has(toRepositoryPath(project, path)) && path !== `${gathered}/README.md`)
    .map((path) => pinFile(project, path));
}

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
