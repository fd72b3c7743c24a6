import { existsSync } from "node:fs";
import type { Survey } from "../records/survey.ts";
import { Files } from "../runners/package.ts";
import { survey } from "../survey/survey.ts";
import type { KnownBug } from "./audit/import-playbook.ts";
import { pinOutsideFiles } from "./audit/outside-files.ts";
import type { Context } from "./context.ts";

/** What `survey` shows: the project, and the earlier bugs that an audit would start from. */
export const surveyWithSeeds = async (context: Context): Promise<Survey & { seeds: KnownBug[] }> => ({
  ...(await surveyProject(context)),
  // Reading earlier results loads most of the audit, which takes longer than to survey a small project.
  seeds: existsSync(context.outputDir) ? (await import("./audit/import-playbook.ts")).listSeeds(context) : [],
});

/** Reads the project where it lies: nothing runs, so it needs no snapshot. */
export async function surveyProject(context: Context): Promise<Survey> {
  const { project, snapshots, runners, settings } = context;
  const { files } = await snapshots.listing();
  return survey(
    project,
    new Files(project.root, files, project.root),
    runners,
    settings,
    await pinOutsideFiles(context),
  );
}
