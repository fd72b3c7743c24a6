import { type AuditRecord, OUTPUT } from "../../records/audit.ts";
import { checksFor, type GateCheck } from "../../records/gate.ts";
import { listSome } from "../../records/text.ts";
import { hashDispositions } from "./dispositions.ts";
import { isDocument } from "./edits.ts";
import { hashesOf, listFiles, readLocalRecord, sealed } from "./folder.ts";

const warn = (message: string): GateCheck => ({ status: "warn", message });

/** Whether the files are as they were written. One that an interrupted command wrote is as good as the record's. */
export function checkFiles(outputDir: string, { seal, ...record }: AuditRecord): GateCheck[] {
  const local = readLocalRecord(outputDir);
  const artifacts = { ...local?.artifacts, ...record.artifacts };
  const written = { ...local?.files, ...artifacts, ...record.files };
  const isSealed =
    sealed(record).seal === seal &&
    OUTPUT.manifest in record.files &&
    (record.state === "complete") === (record.gaps.length === 0);

  const problems = isSealed ? [] : [`${OUTPUT.record} was edited after the audit wrote it.`];
  const warnings: GateCheck[] = [];
  for (const [path, expected] of Object.entries(written)) {
    const hashes = hashesOf(outputDir, path);
    const [hash] = hashes;
    if (hashes.includes(expected) || local?.writing.some((ledger) => ledger[path] === hash)) continue;
    const what = `${path} ${hash ? "was edited after the audit wrote it" : "is missing"}.`;
    const isCommitted = path in record.files || path in record.artifacts;
    const isEvidence = isCommitted || /^(private\/|results\/BUG-)/.test(path);
    if (hash && isDocument(path, path in artifacts))
      warnings.push(warn(`${what} Later audits leave it as it is.`));
    else if (hash || isEvidence) problems.push(what);
  }
  return [...checksFor(problems, "The proofs and their reports are as the audit wrote them."), ...warnings];
}

/** What takes nothing from the findings, but needs a person's hand. */
export function checkTidiness(outputDir: string, record: AuditRecord): GateCheck[] {
  const local = readLocalRecord(outputDir);
  const written = { ...local?.files, ...record.files, ...record.artifacts };
  const stray = listFiles(outputDir, "patches").filter(
    (path) => /\/BUG-\d+-/.test(path) && !(path in written),
  );
  const setAside = listFiles(outputDir, OUTPUT.edited);
  const messages = [
    stray.length > 0 && `${listSome(stray)}: not from this audit. Move or delete what you don't need.`,
    setAside.length > 0 &&
      `Edits were moved out of a later audit's way: ${listSome(setAside)}. Take what you need, then delete ${OUTPUT.edited}/.`,
    record.dispositions !== hashDispositions(outputDir) &&
      `${OUTPUT.dispositions} has changed, and the reports don't show it yet. Any \`proofbook decide\` renders them again.`,
  ];
  return messages.filter((message) => message !== false).map(warn);
}
