import type { AuditResult, AuditRun } from "../../records/audit.ts";
import { fingerprint } from "../../records/hash.ts";
import { IMPORTED, Imported, type Seed } from "../../records/seed.ts";
import { renderImported } from "../../report/imported.ts";
import { toJson } from "../../workspace/files.ts";
import { bugNumber } from "../conclude/bug-ids.ts";
import type { Audit } from "../context.ts";
import { readOptional, writeOutput } from "../results/folder.ts";

export const readImported = (outputDir: string): Imported | undefined =>
  readOptional(outputDir, IMPORTED.seeds, Imported, "Correct it, or restore it from git.");

export function writeImported(outputDir: string, imported: Imported): void {
  writeOutput(outputDir, IMPORTED.page, renderImported(imported));
  writeOutput(outputDir, IMPORTED.seeds, toJson(imported));
}

type Inherited = Pick<AuditRun, "earlier" | "highest_bug_number">;

/**
 * Adds the playbook's bugs to what a new run starts from. Without seeds it starts from no bug at all: they are
 * set aside for a later run, and their ids stay taken. A dismissal is a decision, and holds either way.
 */
export function seeded<T extends Inherited>(
  outputDir: string,
  inherited: T,
  withSeeds: boolean,
): T & Pick<AuditRun, "seeds" | "set_aside"> {
  const all = readImported(outputDir)?.seeds ?? [];
  const known = new Set(
    inherited.earlier.flatMap(({ bug }) => [bug, ...bug.duplicates].map((report) => report.fingerprint)),
  );
  const isWanted = (seed: Seed): boolean =>
    seed.status === "dismissed" || (withSeeds && seed.status === "open" && !known.has(seed.fingerprint));
  const numbers = all.flatMap(({ id }) => (id ? [bugNumber(id)] : []));
  return {
    ...inherited,
    earlier: withSeeds ? inherited.earlier : [],
    set_aside: withSeeds ? [] : inherited.earlier,
    seeds: all.filter(isWanted),
    highest_bug_number: numbers.reduce((a, b) => Math.max(a, b), inherited.highest_bug_number),
  };
}

/** Notes what came of each seed, so that none is tried, or paid for, twice. Call it once the results are out. */
export async function settleSeeds({ engine, outputDir, run }: Audit, result: AuditResult): Promise<void> {
  if (!run.seeds.some(({ status }) => status === "open")) return;
  const outcomes = new Map<string, Pick<Seed, "status" | "reason">>();
  for (const { fingerprint: print, status, reason } of result.unproven)
    outcomes.set(print, { status: status === "not-run" ? "open" : "tried", reason: `${status}: ${reason}` });
  for (const { bug } of result.bugs) {
    for (const report of [bug, ...bug.duplicates])
      outcomes.set(report.fingerprint, { status: "tried", reason: `${bug.verdict} as ${bug.id}` });
  }
  const settled = (): Imported | undefined => {
    const imported = readImported(outputDir);
    const settle = (seed: Seed): Seed =>
      seed.status === "open" ? { ...seed, ...outcomes.get(seed.fingerprint) } : seed;
    return imported && { ...imported, seeds: imported.seeds.map(settle) };
  };
  await engine.effect({
    key: { kind: "settle-seeds", version: 1, path: "", inputs: [run.id, result.finishedAt] },
    happened: async () => fingerprint(settled()) === fingerprint(readImported(outputDir)),
    act: async () => writeImported(outputDir, settled() as Imported),
  });
}
