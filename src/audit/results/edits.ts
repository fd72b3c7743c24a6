import { cpSync } from "node:fs";
import { type AuditRecord, type LocalRecord, OUTPUT } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { fingerprint, sha256 } from "../../records/hash.ts";
import { placeInside } from "../../workspace/files.ts";
import { hashesOf, hashOf, inertName, listFiles, peek, writeOutput } from "./folder.ts";

/** Tells the files that proofbook wrote from those that a person has changed or put in their place. */
export class Authorship {
  private readonly ledgers: Record<string, string>[];

  constructor(
    private readonly outputDir: string,
    record: AuditRecord | undefined,
    local: LocalRecord | undefined,
  ) {
    const written = [record, local].flatMap((ledger) => (ledger ? [ledger.files, ledger.artifacts] : []));
    this.ledgers = [...written, ...(local?.writing ?? [])];
  }

  /** Every file that proofbook has written and not removed. */
  get paths(): string[] {
    return unique(this.ledgers.flatMap(Object.keys));
  }

  /** A file that already holds `newText` has nothing to lose. */
  isEdited(path: string, newText?: string): boolean {
    const hashes = hashesOf(this.outputDir, path);
    if (hashes.length === 0 || (newText !== undefined && hashes.includes(sha256(newText)))) return false;
    return !this.ledgers.some((ledger) => hashes.includes(ledger[path] ?? ""));
  }
}

/** Keeps a copy under a name that no other version of the file has. */
export function setAside(outputDir: string, path: string): void {
  const bytes = peek(outputDir, path);
  if (bytes)
    writeOutput(outputDir, `${OUTPUT.edited}/${sha256(bytes).slice(0, 8)}/${inertName(path)}`, bytes);
}

/** Whole, so that it can be moved back. */
export function setPrivateAside(outputDir: string): void {
  const name = fingerprint(listFiles(outputDir, OUTPUT.private).map((path) => hashOf(outputDir, path)));
  const copy = placeInside(outputDir, `${OUTPUT.edited}/${name.slice(0, 8)}/${OUTPUT.private}`);
  cpSync(placeInside(outputDir, OUTPUT.private), copy, { recursive: true });
}

/** For a report that the record does not vouch for, because any command may write it anew. */
export function rewriteReport(outputDir: string, path: string, text: string): void {
  const note = `${OUTPUT.store}/written/${path}.sha256`;
  const [ours, current] = [peek(outputDir, note)?.toString(), hashOf(outputDir, path)];
  if (current === sha256(text)) return;
  if (ours && current && !ours.includes(current)) setAside(outputDir, path);
  // Both versions, since a kill may come between the two writes.
  writeOutput(outputDir, note, `${current} ${sha256(text)}`);
  writeOutput(outputDir, path, text);
}

/** Prose that is a person's to edit, unlike the reports of what was proved. */
export const isDocument = (path: string, isArtifact: boolean): boolean =>
  path.endsWith(".md") &&
  !path.startsWith(`${OUTPUT.generated}/`) &&
  (isArtifact || /(^|\/)pull-requests\//.test(path));
