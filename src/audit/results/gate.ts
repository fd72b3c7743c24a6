import { type AuditRecord, OUTPUT, type Results } from "../../records/audit.ts";
import { filesOf } from "../../records/bug.ts";
import { describeBase } from "../../records/change.ts";
import { hasFittingFixType } from "../../records/disposition.ts";
import { KnownFailure } from "../../records/failure.ts";
import { checksFor, type GateCheck } from "../../records/gate.ts";
import { count, listSome } from "../../records/text.ts";
import { peek, readLocalRecord, readRecord } from "./folder.ts";
import { checkFiles, checkTidiness } from "./integrity.ts";
import { noteOnKept } from "./keep.ts";
import { outOfReach } from "./privacy.ts";
import { allBugs, readRequirements, readResults, shadowedIds } from "./read.ts";
import { flawsOf } from "./receipts.ts";

export interface Inspection {
  checks: GateCheck[];
  record?: AuditRecord;
  /** Set when the run has ended and its files could be read. Only what this clone can check is in it. */
  results?: Results;
}

const unfinished = (message: string, limit?: GateCheck["limit"]): GateCheck => ({
  status: "unfinished",
  message,
  limit,
});

/** Checks a run's files against each other. It runs no test: only a rerun shows that the proofs happened. */
export function inspectResults(outputDir: string): Inspection {
  const checks: GateCheck[] = [];
  let record: AuditRecord | undefined;
  try {
    record = readRecord(outputDir);
    if (!record) return { checks: [unfinished("There is no audit here. Start one with `proofbook audit`.")] };
    if (record.state === "open")
      return { record, checks: [unfinished("The audit has not finished. See `proofbook status`.")] };
    if (readLocalRecord(outputDir)?.writing.length)
      return {
        record,
        checks: [unfinished("A command was stopped while it wrote the results. Run it again.")],
      };
    checks.push(...checkCompletion(record), ...checkFiles(outputDir, record));

    const all = readResults(outputDir);
    const absent = outOfReach(all);
    const { tree } = record.run.snapshot;
    const isCurrent = ({ bug, receipt }: Results["bugs"][number]): boolean =>
      receipt.tree === tree || Boolean(record && filesOf(bug.id).receipt in record.files);
    const results = { ...all, bugs: all.bugs.filter(isCurrent) };
    checks.push(...checkBugs(outputDir, results), ...checkRequirementIds(outputDir, results));
    if (absent.length) {
      const message = `${count(absent.length, "private bug")} (${listSome(absent)}) can't be checked here: the details are only in the clone that ran the audit.`;
      checks.push({ status: "note", message });
    }
    const shadowed = shadowedIds(outputDir);
    if (shadowed.length) {
      const message = `${OUTPUT.private}/ holds another branch's ${listSome(shadowed)}. It stays as it is, so this branch's writeups and logs are not rendered.`;
      checks.push({ status: "note", message });
    }
    return { record, results, checks: [...checks, ...checkTidiness(outputDir, record)] };
  } catch (error) {
    if (!(error instanceof KnownFailure)) throw error;
    return { record, checks: [...checks, { status: "fail", message: error.message }] };
  }
}

function checkCompletion(record: AuditRecord): GateCheck[] {
  const { gaps, run, units } = record;
  const checks = gaps.map((gap) => unfinished(gap));
  if (!run.with_model)
    checks.push(unfinished("No model read the code. Run `proofbook audit` with an agent.", "no-model"));
  if (run.since) {
    const message = `Only the change since ${describeBase(run.since)} was audited. \`proofbook audit\` reads the rest.`;
    checks.push(unfinished(message, "since"));
  }
  if (checks.length === 0)
    checks.push({ status: "pass", message: `The audit is complete: ${count(units.length, "unit")} read.` });
  const note = noteOnKept(record);
  return note ? [...checks, { status: "note", message: note }] : checks;
}

function checkBugs(outputDir: string, results: Results): GateCheck[] {
  const { record, bugs, contradictions } = results;
  const local = readLocalRecord(outputDir);
  // After a pull, this clone's logs are an earlier audit's.
  const hasOldLogs = local !== undefined && local.run !== record.run.id;
  const readLog = (path: string): string | undefined =>
    hasOldLogs ? undefined : peek(outputDir, path)?.toString();
  const flaws = [
    ...bugs.flatMap((evidence) =>
      flawsOf(evidence, record.run.snapshot.tree, readLog).map((flaw) => `${evidence.bug.id}: ${flaw}.`),
    ),
    ...allBugs(results)
      .filter((bug) => !hasFittingFixType(bug))
      .map(
        ({ id, disposition, fix_type }) => `${id}: ${disposition} can't go with a fix of type ${fix_type}.`,
      ),
  ];
  return [
    ...checksFor(flaws, `Each verdict follows from its receipt (${count(bugs.length, "bug")}).`),
    ...(contradictions.length
      ? [
          {
            status: "note" as const,
            message: `${count(contradictions.length, "contradiction")} can have no proof, only quotes.`,
          },
        ]
      : []),
  ];
}

function checkRequirementIds(outputDir: string, results: Results): GateCheck[] {
  const naming = allBugs(results).filter(({ req_id }) => req_id !== null);
  if (naming.length === 0) return [];
  const requirements = readRequirements(outputDir);
  if (!requirements && results.record.ignored.includes(OUTPUT.requirements))
    return [
      { status: "note", message: `${OUTPUT.requirements} is not in this clone, so it was not checked.` },
    ];
  const ids = new Set(requirements?.map(({ id }) => id));
  return checksFor(
    naming
      .filter(({ req_id }) => !ids.has(req_id ?? ""))
      .map(({ id, req_id }) => `${id} breaks ${req_id}, which is not in ${OUTPUT.requirements}.`),
    `Each requirement that a bug names exists (${count(naming.length, "bug")}).`,
  );
}
