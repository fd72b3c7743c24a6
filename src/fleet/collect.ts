import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readDispositions } from "../audit/results/dispositions.ts";
import { writeOutput } from "../audit/results/folder.ts";
import { splitPrivate } from "../audit/results/privacy.ts";
import { allBugs, readDecidedResults } from "../audit/results/read.ts";
import { AuditRecord, OUTPUT } from "../records/audit.ts";
import { isDismissed, isOpen } from "../records/disposition.ts";
import { badInput } from "../records/failure.ts";
import { toJson } from "../workspace/files.ts";
import { SHARED_REPORT } from "./attempt.ts";
import { savedFiles } from "./checkpoint.ts";
import { type Collected, type Collection, type Findings, renderOverview } from "./overview.ts";
import type { Fleet } from "./server.ts";
import { fleetStatus } from "./status.ts";

export const OVERVIEW = { page: "REPORT.md", data: "report.json" };
/** What git would take besides the files that the record lists. */
const ALSO_COMMITTED = [OUTPUT.record, OUTPUT.dispositions, OUTPUT.runIndex, ".gitignore", ".gitattributes"];

/** Writes each ended audit's folder, and one report across them, which never shows a private bug. */
export async function collect(
  fleet: Fleet,
  given: string,
  { withPrivate = false } = {},
): Promise<Collection> {
  const target = resolve(given);
  // An earlier collection may hold someone's edits, or private files that this one promises to leave out.
  if (existsSync(target) && (!statSync(target).isDirectory() || readdirSync(target).length > 0))
    throw badInput(`${given} is in use. Name a new or empty folder.`);
  const { repositories: entries, ...status } = await fleetStatus(fleet);
  mkdirSync(target, { recursive: true });
  const repositories: Collected[] = [];
  for (const entry of entries) {
    // Until an audit has ended, the checkpoint may hold results that merely came with the repository.
    if (entry.commit === undefined) {
      repositories.push(entry);
      continue;
    }
    const folder = `${entry.id}/quality`;
    const files = await savedFiles(fleet, entry.id);
    mkdirSync(join(target, folder), { recursive: true, mode: withPrivate ? 0o700 : 0o777 });
    for (const [path, bytes] of withPrivate ? files : shareable(files))
      if (path !== SHARED_REPORT) writeOutput(join(target, folder), path, bytes);
    repositories.push({ ...entry, findings: { folder, ...findingsIn(join(target, folder)) } });
  }
  const collection = { ...status, repositories };
  writeOutput(target, OVERVIEW.data, toJson(collection));
  writeOutput(target, OVERVIEW.page, renderOverview(collection));
  return collection;
}

/** Only what is known to be fit for git. The store, the logs and the folder's own report all tell of private bugs. */
function shareable(files: Map<string, Buffer>): [string, Buffer][] {
  const record = AuditRecord.parse(JSON.parse(String(files.get(OUTPUT.record))));
  const committed = new Set([...ALSO_COMMITTED, ...Object.keys({ ...record.files, ...record.artifacts })]);
  return [...files].flatMap(([path, bytes]): [string, Buffer][] =>
    path === SHARED_REPORT ? [[OUTPUT.report, bytes]] : committed.has(path) ? [[path, bytes]] : [],
  );
}

function findingsIn(folder: string): Omit<Findings, "folder"> {
  const [results, dispositions] = [readDecidedResults(folder), readDispositions(folder)];
  const { units, run, private: hidden } = results.record;
  return {
    open: allBugs(splitPrivate(results, dispositions).open)
      .filter(isOpen)
      .map(({ id, severity, verdict, title, file, line }) => ({ id, severity, verdict, title, file, line })),
    private: hidden.filter((id) => !isDismissed(dispositions[id] ?? {})),
    units: units.length,
    unitsRead: units.filter(({ read }) => read).length,
    withModel: run.with_model,
  };
}
