import {
  type Artifact,
  type AuditRecord,
  OUTPUT,
  type Results,
  type Specified,
} from "../../records/audit.ts";
import { CHANGE_FOLDER } from "../../records/change.ts";
import { runsPhase } from "../../records/plan.ts";
import type { Audit } from "../context.ts";
import { isDocument } from "./edits.ts";
import { hashOf, inertName, readLocalRecord, readRecord } from "./folder.ts";
import { readRequirements } from "./read.ts";

type Hashes = AuditRecord["artifacts"];

/** What the stages before proof leave in the folder: this run's files, and those of earlier runs that stay. */
export interface Artifacts {
  fresh: Record<string, Artifact>;
  kept: Record<"committed" | "local", Hashes>;
  specified?: Specified;
}

const where = <T>(files: Record<string, T>, test: (path: string, file: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(files).filter(([path, file]) => test(path, file)));

/** A run replaces only the work that it did again. Requirements, and all that names them, stay or go together. */
export function reconcileArtifacts(
  outputDir: string,
  { run, project_type }: Results["record"],
  written: Record<string, Artifact>,
): Artifacts {
  const [previous, previousLocal] = [readRecord(outputDir), readLocalRecord(outputDir)];
  const earlier = previous?.specified?.id === run.id ? undefined : previous?.specified;
  const own = Object.keys(where(written, (_, file) => Boolean(file.restsOnRequirements)));
  // A quick run derives a skill's requirements, but not those of the code beside it.
  const isAsThorough = runsPhase(run, "generate") || project_type === "Skill" || earlier?.effort === "quick";
  if (own.length > 0 && (!earlier || isAsThorough)) {
    const { id, started_at, effort } = run;
    const specified = { id, started_at, effort, paths: own.map(inertName) };
    return { fresh: written, kept: { committed: {}, local: {} }, specified };
  }

  const fresh = where(written, (path) => !own.includes(path));
  const resting = new Set(earlier?.paths.flatMap((path) => [path, `${OUTPUT.generated}/${path}`]));
  const isPublished = previous?.run.id === run.id && previous.state !== "open";
  const stays = (path: string, recorded: string): boolean => {
    if (path in fresh || (run.since ? path.startsWith(CHANGE_FOLDER) : !resting.has(path))) return false;
    const hash = hashOf(outputDir, path);
    // Edited evidence makes way for a new run. Once that has ended, an edit stays for the gate to report.
    return hash !== undefined && (hash === recorded || isDocument(path, true) || isPublished);
  };
  const committed = where(previous?.artifacts ?? {}, stays);
  const local = where(previousLocal?.artifacts ?? {}, stays);
  const paths = earlier?.paths.filter((path) => path in committed || path in local) ?? [];
  return {
    fresh,
    kept: { committed, local },
    specified: earlier && paths.length ? { ...earlier, paths } : undefined,
  };
}

/** Says whose the requirements are, unless they are this run's own. */
export function noteOnKept({ run, specified }: Pick<AuditRecord, "run" | "specified">): string | undefined {
  if (!specified || specified.id === run.id) return undefined;
  return `The requirements, and the constitution, reviews and tests that go with them, are kept from the ${specified.effort} audit of ${specified.started_at.slice(0, 10)}. This run did not hold the code against them.`;
}

/** Where an earlier run's requirements stay, a bug names the one that it named then. This run's ids are not theirs. */
export function underKeptRequirements(
  { run, outputDir }: Audit,
  results: Results,
  { kept, specified }: Artifacts,
): Results {
  const note = noteOnKept({ run, specified });
  if (!note && !run.since) return results;
  const isKept = OUTPUT.requirements in { ...kept.committed, ...kept.local };
  const ids = new Set(isKept ? readRequirements(outputDir)?.map(({ id }) => id) : []);
  const named = new Map(
    [...run.earlier, ...run.set_aside]
      .filter(({ bug }) => ids.has(bug.req_id ?? ""))
      .map(({ bug }) => [bug.id, bug.req_id]),
  );
  const { record, bugs } = results;
  return {
    ...results,
    record: { ...record, remarks: note ? [...record.remarks, note] : record.remarks },
    bugs: bugs.map((found) => ({ ...found, bug: { ...found.bug, req_id: named.get(found.bug.id) ?? null } })),
  };
}
