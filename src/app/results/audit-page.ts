import { basename } from "node:path";
import { z } from "zod";
import { readDispositions } from "../../audit/results/dispositions.ts";
import { readLocalRecord, readOptional } from "../../audit/results/folder.ts";
import { splitPrivate } from "../../audit/results/privacy.ts";
import { allBugs, readRequirements } from "../../audit/results/read.ts";
import { pathsQuotedBy } from "../../audit/results/texts.ts";
import type { Results } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { decodeText } from "../../records/text.ts";
import { auditPage } from "../../report/html/audit-page.ts";
import { type AuditPage, WrittenTest } from "../../report/html/page-data.ts";
import { restoreSnapshot } from "../../workspace/git/restore.ts";
import type { Context } from "../context.ts";

const TestResults = z.object({ results: z.array(WrittenTest) });

/** Brings together what the report and the live page show of an audit. */
export async function gatherAuditPage(
  context: Context,
  results: Results,
  { isShared }: { isShared: boolean },
): Promise<AuditPage> {
  const { outputDir, project } = context;
  const { record } = results;
  const local = readLocalRecord(outputDir);
  const { hidden } = splitPrivate(results, readDispositions(outputDir));
  // A failing test's name would tell of a private bug or candidate.
  const isTelling = isShared && record.private.length + (local?.unproven.length ?? 0) > 0;
  const tests = ["functional", "integration"]
    .map((kind) => `results/${kind}-results.json`)
    .filter((path) => !isTelling && local?.run === record.run.id && path in local.artifacts)
    .flatMap((path) => readOptional(outputDir, path, TestResults)?.results ?? []);
  return auditPage(results, {
    project: basename(project.dir),
    sources: await auditedTexts(context, results),
    requirements: readRequirements(outputDir) ?? [],
    tests,
    hidden,
  });
}

/** Only the snapshot is asked: today's files may have moved on, and those that git ignores are not ours to copy. */
async function auditedTexts({ snapshots }: Context, results: Results): Promise<Map<string, string>> {
  const { snapshot } = results.record.run;
  const paths = unique(allBugs(results).flatMap(pathsQuotedBy));
  if (!paths.length || !(await restoreSnapshot(snapshots, snapshot, results.uncommitted))) return new Map();
  const files = await snapshots.readFiles(snapshot.tree, paths);
  return new Map([...files].map(([path, bytes]) => [path, decodeText(bytes)]));
}
