import { join } from "node:path";
import { z } from "zod";
import {
  type AuditRecord,
  type AuditRun,
  Dormant,
  type Evidence,
  type Findings,
  OUTPUT,
  type Results,
} from "../../records/audit.ts";
import { type Bug, BugsManifest, filesOf } from "../../records/bug.ts";
import { isClosed } from "../../records/disposition.ts";
import { badInput } from "../../records/failure.ts";
import { Receipt } from "../../records/receipt.ts";
import { Requirement } from "../../records/requirement.ts";
import { listSome } from "../../records/text.ts";
import { placeInside, readJson } from "../../workspace/files.ts";
import { bugNumber, printsOf } from "../conclude/bug-ids.ts";
import { decided, readDispositions } from "./dispositions.ts";
import { REMEDY, readLocalRecord, readOptional, readOutput, readRecord } from "./folder.ts";

export function requireRecord(outputDir: string): AuditRecord {
  const stored = readRecord(outputDir);
  if (!stored || !(OUTPUT.manifest in stored.files))
    throw badInput(`${outputDir} holds no audit results yet. Run \`proofbook audit\` first.`);
  return stored;
}

/** The results as they were written, and the private ones if this clone has them. No store is needed. */
export function readResults(outputDir: string): Results {
  const stored = requireRecord(outputDir);
  const { unproven, files, dispositions: _hash, artifacts: _artifacts, seal: _seal, ...record } = stored;
  const local = readLocalRecord(outputDir);
  const own = local?.run === record.run.id ? local : undefined;
  return {
    ...readFindings(outputDir),
    record,
    unproven: [...unproven, ...(own?.unproven ?? [])],
    dropped: own?.dropped ?? [],
    uncommitted: OUTPUT.uncommitted in files ? readOutput(outputDir, OUTPUT.uncommitted) : "",
  };
}

/** With any decision that the files don't show yet. */
export const readDecidedResults = (outputDir: string): Results =>
  decided(readResults(outputDir), readDispositions(outputDir));

/** What a new run starts from. Dismissed bugs are among them, so that a new report of one is merged into it. */
export function inheritance(
  outputDir: string,
): Pick<AuditRun, "earlier" | "earlier_contradictions" | "overruled" | "highest_bug_number"> {
  const dispositions = readDispositions(outputDir);
  const { bugs, dormant, contradictions } = decided(readFindings(outputDir), dispositions);
  const [record, local] = [readRecord(outputDir), readLocalRecord(outputDir)];
  const unproven = [record, local?.run === record?.run.id ? local : undefined].flatMap(
    (part) => part?.unproven ?? [],
  );
  // No new bug may take an id that a decision is about.
  const numbers = [record?.highest_bug_number ?? 0, ...Object.keys(dispositions).map(bugNumber)];
  return {
    earlier: [...bugs, ...dormant]
      .filter(({ bug }) => !isClosed(bug))
      .map(({ bug, claim }) => ({ bug, claim })),
    earlier_contradictions: contradictions,
    overruled: unproven.filter(({ status }) => status === "challenged"),
    highest_bug_number: Math.max(...numbers),
  };
}

export const allBugs = ({ bugs, contradictions }: Pick<Findings, "bugs" | "contradictions">): Bug[] => [
  ...bugs.map(({ bug }) => bug),
  ...contradictions,
];

export const knownBugs = (findings: Omit<Findings, "unproven">): Bug[] => [
  ...allBugs(findings),
  ...findings.dormant.map(({ bug }) => bug),
];

const listedBugs = (folder: string): Bug[] => [
  ...(readOptional(folder, OUTPUT.manifest, BugsManifest)?.records ?? []),
  ...(readOptional(folder, OUTPUT.dormant, Dormant) ?? []).map(({ bug }) => bug),
];

/** The ids of the public bugs, without the cost of reading their evidence. */
export const listedIds = (outputDir: string): string[] => listedBugs(outputDir).map(({ id }) => id);

/** Private bugs that the results leave out, because the branch that is checked out gave their ids to others. */
export function shadowedIds(outputDir: string): string[] {
  const hidden = listedBugs(join(outputDir, OUTPUT.private));
  if (hidden.length === 0) return [];
  const prints = new Map(listedBugs(outputDir).map((bug) => [bug.id, printsOf(bug)]));
  return hidden
    .filter((bug) => prints.get(bug.id)?.every((print) => !printsOf(bug).includes(print)))
    .map(({ id }) => id);
}

const RequirementsManifest = z.object({ records: z.array(Requirement) });

/** Undefined where this audit wrote none, or this clone lacks them. */
export function readRequirements(outputDir: string): Requirement[] | undefined {
  const record = readRecord(outputDir);
  const local = readLocalRecord(outputDir);
  const written = { ...record?.artifacts, ...(local?.run === record?.run.id ? local?.artifacts : {}) };
  if (!(OUTPUT.requirements in written)) return undefined;
  return readOptional(outputDir, OUTPUT.requirements, RequirementsManifest)?.records;
}

/** Takes an id as people type it: `BUG-003`, `bug-3` or `3`. */
export function resolveId(typed: string, ids: string[]): string {
  const numberIn = (id: string): number => Number(id.replace(/^bug-?/i, ""));
  const found = ids.find((id) => numberIn(id) === numberIn(typed));
  if (found) return found;
  throw badInput(`There is no bug "${typed}". The audit has: ${listSome(ids.toSorted(), 8) || "none"}.`);
}

function readFindings(outputDir: string): Findings {
  const findings: Findings = { bugs: [], contradictions: [], unproven: [], dormant: [] };
  // A bug that was released in another clone is still in this one's private folder.
  const seen = new Set<string>();
  const isNew = ({ id }: Bug): boolean => !seen.has(id) && Boolean(seen.add(id));
  for (const folder of [outputDir, join(outputDir, OUTPUT.private)]) {
    for (const bug of readOptional(folder, OUTPUT.manifest, BugsManifest)?.records.filter(isNew) ?? []) {
      if (bug.verdict === "inspected") findings.contradictions.push(bug);
      else findings.bugs.push(readEvidence(folder, bug));
    }
    findings.dormant.push(
      ...(readOptional(folder, OUTPUT.dormant, Dormant) ?? []).filter(({ bug }) => isNew(bug)),
    );
  }
  findings.bugs.sort((a, b) => a.bug.rank - b.bug.rank);
  findings.contradictions.sort((a, b) => a.rank - b.rank);
  return findings;
}

function readEvidence(folder: string, bug: Bug): Evidence {
  const files = filesOf(bug.id);
  const receipt = readJson(placeInside(folder, files.receipt), Receipt, REMEDY);
  const fix = receipt.fix_patch_sha256 === null ? undefined : readOutput(folder, files.fix);
  return { bug, receipt, claim: { test: readOutput(folder, files.test), fix, symptom: receipt.symptom } };
}
