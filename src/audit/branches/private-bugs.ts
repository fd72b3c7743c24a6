import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { type AuditRecord, OUTPUT } from "../../records/audit.ts";
import { badInput } from "../../records/failure.ts";
import { fingerprint } from "../../records/hash.ts";
import { placeInside } from "../../workspace/files.ts";
import { peek, readLocalRecord, writeOutput } from "../results/folder.ts";
import { listedIds } from "../results/read.ts";
import type { Copy } from "./copies.ts";

/**
 * Gives each side the private bugs that git never saw. A rebase stops once for each commit, and the later ones
 * still use the ids from before the first stop. So the guest's private folder is kept as it was, for the stop that
 * has this guest as its base.
 */
export function lendPrivateBugs(outputDir: string, host: Copy, guest: Copy, base?: AuditRecord): void {
  const keptFor = ({ seal }: AuditRecord): string =>
    placeInside(outputDir, `${OUTPUT.store}/merged/${fingerprint(seal)}`);
  const guests = join(guest.folder, OUTPUT.private);
  lendToOwner(outputDir, [host, guest]);
  if (base && !existsSync(guests)) copyIfThere(keptFor(base), guests);
  copyIfThere(guests, keptFor(guest.record));
}

function copyIfThere(source: string, target: string): void {
  if (existsSync(source)) cpSync(source, target, { recursive: true });
}

/** The private folder belongs to the side that this clone audited. */
function lendToOwner(outputDir: string, copies: Copy[]): void {
  const source = join(outputDir, OUTPUT.private);
  if (!existsSync(source)) return;
  const run = readLocalRecord(outputDir)?.run;
  const ids = listedIds(source);
  const owner =
    copies.find(({ record }) => record.run.id === run) ??
    copies.find(({ record }) => ids.every((id) => record.private.includes(id)));
  if (!owner)
    throw badInput(
      `${source} holds ids of neither branch, as it does once they are joined. If they are not, move it away while you merge, and keep it: it is those bugs' only copy.`,
    );
  cpSync(source, join(owner.folder, OUTPUT.private), { recursive: true });
  const local = peek(outputDir, OUTPUT.localRecord);
  if (local) writeOutput(owner.folder, OUTPUT.localRecord, local);
}
