import type { z } from "zod";
import { AuditRecord, Dormant, OUTPUT, type Results } from "../../records/audit.ts";
import { type Bug, BugsManifest, Severity } from "../../records/bug.ts";
import { isDismissed, isOpen } from "../../records/disposition.ts";
import { badInput } from "../../records/failure.ts";
import { resolveCommit } from "../../workspace/git/commits.ts";
import { printsOf } from "../conclude/bug-ids.ts";
import { withCommittedCopy } from "./committed.ts";
import { readDispositions } from "./dispositions.ts";
import { readOptional, type Site } from "./folder.ts";
import { allBugs, knownBugs } from "./read.ts";

/** An open bug that the base does not have. Another clone's private bug has no severity here. */
interface NewBug {
  id: string;
  severity: Severity | null;
}

/** Against the results that are committed at the base of `--since`, or else at HEAD, so a rerun changes nothing. */
export async function newBugs(site: Site, results: Results): Promise<NewBug[]> {
  const known = await knownAtBase(site, results.record.run.since?.commit);
  const isNew = (bug: Bug): boolean => ![bug.id, ...printsOf(bug)].some((name) => known.has(name));
  const dispositions = readDispositions(site.outputDir);
  const here = new Set(knownBugs(results).map(({ id }) => id));
  const elsewhere = results.record.private.filter(
    (id) => !here.has(id) && !known.has(id) && !isDismissed(dispositions[id] ?? {}),
  );
  return [
    ...allBugs(results)
      .filter((bug) => isOpen(bug) && isNew(bug))
      .map(({ id, severity }) => ({ id, severity })),
    ...elsewhere.map((id) => ({ id, severity: null })),
  ];
}

export const isAtLeast = ({ severity }: NewBug, threshold: Severity): boolean =>
  severity === null || Severity.options.indexOf(severity) <= Severity.options.indexOf(threshold);

/** The fingerprints of the public bugs, and the ids of the private ones. */
async function knownAtBase(site: Site, base: string | undefined): Promise<Set<string>> {
  const commit = await resolveCommit(site.project, base ?? "HEAD");
  if (base && !commit)
    throw badInput(
      `Commit ${base} tells which bugs are new, and this clone lacks it. Run \`git fetch origin ${base}\`.`,
    );
  if (!commit) return new Set();
  return withCommittedCopy(site, commit, (folder) => {
    const remedy = `It is commit ${commit.slice(0, 10)}'s. Commit sound results, or name another base with --since.`;
    const read = <T>(path: string, schema: z.ZodType<T>): T | undefined =>
      readOptional(folder, path, schema, remedy);
    const record = read(OUTPUT.record, AuditRecord);
    if (!record) return new Set<string>();
    const dormant = (read(OUTPUT.dormant, Dormant) ?? []).map(({ bug }) => bug);
    const bugs = [...(read(OUTPUT.manifest, BugsManifest)?.records ?? []), ...dormant];
    return new Set([...bugs.flatMap(printsOf), ...record.private]);
  });
}
