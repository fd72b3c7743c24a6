import { readDispositions } from "../../audit/results/dispositions.ts";
import { newBugs } from "../../audit/results/novelty.ts";
import { readDecidedResults } from "../../audit/results/read.ts";
import type { Results } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { isDismissed } from "../../records/disposition.ts";
import { renderSarif } from "../../report/sarif.ts";
import { filesChangedBy } from "../../report/sarif-fixes.ts";
import { renderComment } from "../../report/summary.ts";
import { restoreSnapshot } from "../../workspace/git/restore.ts";
import type { Context } from "../context.ts";

export async function sarifReport(results: Results, { project, snapshots }: Context): Promise<string> {
  const { snapshot } = results.record.run;
  const paths = unique(results.bugs.flatMap(({ claim }) => filesChangedBy(claim.fix ?? "")));
  const isAtHand = await restoreSnapshot(snapshots, snapshot, results.uncommitted);
  const files = isAtHand ? await snapshots.readFiles(snapshot.tree, paths) : undefined;
  return renderSarif(results, { prefix: project.prefix, read: (path) => files?.get(path)?.toString() });
}

export async function markdownReport(results: Results, context: Context): Promise<string> {
  const { outputDir, project } = context;
  const fresh = await newBugs(context, readDecidedResults(outputDir));
  const dispositions = readDispositions(outputDir);
  const undismissed = results.record.private.filter((id) => !isDismissed(dispositions[id] ?? {}));
  return renderComment(
    { ...results, record: { ...results.record, private: undismissed } },
    { prefix: project.prefix, newIds: new Set(fresh.map(({ id }) => id)) },
  );
}
