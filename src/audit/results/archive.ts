import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { version } from "../../../package.json";
import { type AuditRecord, OUTPUT } from "../../records/audit.ts";
import { type Bug, BugsManifest } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import { badInput, KnownFailure } from "../../records/failure.ts";
import { hasPassed } from "../../records/gate.ts";
import { fingerprint } from "../../records/hash.ts";
import type { ArchiveIndex, Phase } from "../../records/run-files.ts";
import { compactTime } from "../../records/text.ts";
import { RUN_INDEX_HEADER, renderArchiveIndex, renderRunRow } from "../../report/archive.ts";
import { placeInside } from "../../workspace/files.ts";
import {
  appendOutput,
  hashOf,
  inertName,
  listFiles,
  peek,
  readOptional,
  readRecord,
  type Site,
  writeOutput,
} from "./folder.ts";
import { inspectResults } from "./gate.ts";
import { reportOn } from "./gate-report.ts";
import { readRequirements } from "./read.ts";

export type ArchiveVerdict = ArchiveIndex["summary"]["gate_verdict"];

const SUFFIXES = { pass: "", fail: "-FAILED", partial: "-PARTIAL" };
/** These change with every look at a run, which makes it no other run. */
const INCIDENTAL = /^(results\/(gate-report-|quality-gate)|run_state\.jsonl$|PROGRESS\.md$)/;

/** The index is committed and the folders are not, so the index is asked. */
export function isArchived(outputDir: string, runId: string, verdict?: ArchiveVerdict): boolean {
  const rows = peek(outputDir, OUTPUT.runIndex)?.toString().split("\n") ?? [];
  return rows.some((row) => {
    const cells = row.split("|").map((cell) => cell.trim());
    return cells.includes(runId) && (verdict === undefined || cells.includes(verdict));
  });
}

/** How the gate would file the run that the folder holds. */
export function verdictOf(outputDir: string): ArchiveVerdict {
  const report = reportOn(inspectResults(outputDir));
  return hasPassed(report) ? "pass" : report.verdict === "fail" ? "fail" : "partial";
}

/**
 * Copies the run to `runs/` and lists it in the index. The folder appears whole or not at all, and a second call
 * for the same files finds it, so a kill at any point costs nothing.
 */
export function archiveRun(
  site: Site,
  verdict: ArchiveVerdict,
  phases: Phase[],
): { folder: string; isNew: boolean } {
  const { outputDir } = site;
  const record = readRecord(outputDir);
  if (!record) throw badInput(`${outputDir} holds no audit to archive. Run \`proofbook audit\` first.`);
  const paths = filesOfRun(outputDir, record);
  const hashes = paths
    .filter((path) => !INCIDENTAL.test(path))
    .map((path) => [path, hashOf(outputDir, path)]);
  const index = indexOf(site, record, { verdict, phases, paths, digest: fingerprint(hashes) });

  const nameOf = (nth: number): string =>
    `${OUTPUT.runs}/${compactTime(new Date(record.run.started_at))}${nth > 1 ? `-${nth}` : ""}${SUFFIXES[verdict]}`;
  const holdsThis = (folder: string): boolean =>
    Boolean(peek(outputDir, `${folder}/INDEX.md`)?.includes(index.digest));
  let nth = 1;
  while (existsSync(join(outputDir, nameOf(nth))) && !holdsThis(nameOf(nth))) nth++;
  const folder = nameOf(nth);

  const isNew = !holdsThis(folder);
  if (isNew) {
    const draft = `${OUTPUT.store}/archiving`;
    rmSync(placeInside(outputDir, draft), { recursive: true, force: true });
    writeOutput(outputDir, `${draft}/INDEX.md`, renderArchiveIndex(index));
    for (const path of paths) {
      const copy = join(outputDir, draft, inertName(path));
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(join(outputDir, path), copy);
    }
    mkdirSync(placeInside(outputDir, OUTPUT.runs), { recursive: true });
    renameSync(join(outputDir, draft), join(outputDir, folder));
  }
  const row = renderRunRow(index, folder);
  if (!peek(outputDir, OUTPUT.runIndex)?.includes(row))
    appendOutput(outputDir, OUTPUT.runIndex, `${row}\n`, RUN_INDEX_HEADER);
  return { folder, isNew };
}

function filesOfRun(outputDir: string, { run, state }: AuditRecord): string[] {
  const logs = `${OUTPUT.logs}/${run.id}`;
  // The reports beside an open run are those of the run before it.
  if (state === "open") {
    const own = [".gitignore", OUTPUT.record, OUTPUT.progress, OUTPUT.journal];
    return [...own.filter((path) => peek(outputDir, path)), ...listFiles(outputDir, logs)];
  }
  // PROGRESS.md is written after the pass that archives, so it would still say "unfinished".
  const apart: string[] = [
    OUTPUT.progress,
    OUTPUT.report,
    OUTPUT.store,
    OUTPUT.runs,
    OUTPUT.edited,
    OUTPUT.runIndex,
    OUTPUT.logs,
    "INDEX.md",
  ];
  const isWanted = (path: string): boolean => !apart.includes(path);
  return [...listFiles(outputDir, "", isWanted).filter(isWanted), ...listFiles(outputDir, logs)].sort();
}

function indexOf(
  { project, outputDir }: Site,
  record: AuditRecord,
  {
    verdict,
    phases,
    paths,
    digest,
  }: { verdict: ArchiveVerdict; phases: Phase[]; paths: string[]; digest: string },
): ArchiveIndex {
  const { run, finished_at, project_type } = record;
  return {
    schema_version: "1.0",
    run: run.id,
    run_timestamp_start: run.started_at,
    run_timestamp_end: finished_at ?? undefined,
    duration_seconds: finished_at
      ? Math.round((Date.parse(finished_at) - Date.parse(run.started_at)) / 1000)
      : undefined,
    qpb_version: version,
    target_repo_path: project.dir,
    target_repo_git_sha: run.snapshot.commit ?? undefined,
    target_project_type: project_type ?? undefined,
    phases_executed: phases,
    summary: { ...(record.state === "open" ? {} : countsOf(outputDir, record)), gate_verdict: verdict },
    artifacts: paths.filter((path) => !path.startsWith("logs/")).map(inertName),
    digest,
  };
}

function countsOf(outputDir: string, record: AuditRecord): Omit<ArchiveIndex["summary"], "gate_verdict"> {
  const tally = <T>(items: T[], keyOf: (item: T) => string): Record<string, number> =>
    Object.fromEntries([...groupBy(items, keyOf)].map(([key, alike]) => [key, alike.length]));
  try {
    const requirements = readRequirements(outputDir);
    const records = readOptional(outputDir, OUTPUT.manifest, BugsManifest)?.records;
    const bugs = records?.filter(({ verdict }: Bug) => verdict !== "inspected");
    return {
      requirements: requirements && tally(requirements, ({ tier }) => String(tier)),
      bugs: bugs && {
        total: bugs.length + record.private.length,
        private: record.private.length,
        ...tally(bugs, ({ severity }) => severity),
        ...tally(bugs, ({ disposition }) => disposition),
      },
    };
  } catch (error) {
    // A damaged manifest is a reason to archive a run as failed, not a reason why it can't be.
    if (error instanceof KnownFailure) return {};
    throw error;
  }
}
