import { posix } from "node:path";
import { z } from "zod";
import type { Artifact, AuditRun } from "../../records/audit.ts";
import { CHANGE_FOLDER, describeBase } from "../../records/change.ts";
import type { Survey, Unit } from "../../records/survey.ts";
import { count } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import type { Skill } from "../skill/skills.ts";
import { selectUnits } from "./select.ts";

export const OUT_OF_SCOPE = "The change does not reach it.";

/** The units that a run sets out to read. */
export async function unitsInScope(
  { engine, run, read }: Audit,
  survey: Survey,
  readDocument: Audit["read"],
): Promise<Unit[]> {
  const { since } = run;
  if (!since) return survey.units;
  const ids = await engine.step({
    key: { kind: "since", version: 1, path: "", inputs: [run.snapshot.tree, run.scope, since] },
    title: "Finding what the change reaches",
    schema: z.array(z.string()),
    work: async () => selectUnits(survey, since, { read, readDocument }).map(({ id }) => id),
    summarise: (chosen) =>
      `The change since ${describeBase(since)} reaches ${chosen.length} of ${count(survey.units.length, "unit")}.`,
  });
  const chosen = new Set(ids);
  return survey.units.filter(({ id }) => chosen.has(id));
}

/** Whether a run has reason to read a skill. A deleted file is no longer among its files, but may still be named. */
export const isInScope = ({ since }: AuditRun, { files, sections }: Skill): boolean =>
  !since ||
  since.files.some(
    ({ path, isDeleted }) =>
      files.has(path) || (isDeleted && sections.some(({ text }) => text.includes(posix.basename(path)))),
  );

/** What is written about a part of the project must not replace what was written about the whole. */
export const placeArtifacts = (
  { since }: AuditRun,
  artifacts: Record<string, Artifact>,
): Record<string, Artifact> =>
  since
    ? Object.fromEntries(
        Object.entries(artifacts).map(([path, { text }]) => [CHANGE_FOLDER + path, { text }]),
      )
    : artifacts;
