import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { draftResults } from "../../audit/results/draft.ts";
import { exclusively, readLocalRecord } from "../../audit/results/folder.ts";
import { type Inspection, inspectResults } from "../../audit/results/gate.ts";
import { type Reruns, reportOn, saveGateReport } from "../../audit/results/gate-report.ts";
import { noteOnKept } from "../../audit/results/keep.ts";
import { checkContradictions, checkExcerpts } from "../../audit/results/quote-checks.ts";
import { readRequirements, readResults, shadowedIds } from "../../audit/results/read.ts";
import { writeLocalFiles } from "../../audit/results/write.ts";
import { proveAll } from "../../proof/prove.ts";
import { OUTPUT, type Results } from "../../records/audit.ts";
import { isDismissed } from "../../records/disposition.ts";
import { knownFailureOf } from "../../records/failure.ts";
import type { GateCheck, GateReport } from "../../records/gate.ts";
import { listSome } from "../../records/text.ts";
import { Git } from "../../workspace/git/git.ts";
import { restoreSnapshot } from "../../workspace/git/restore.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { type Context, openLab } from "../context.ts";

type Rerun = Reruns & { checks: GateCheck[] };

/** Checks an audit's results, and saves its report beside them. It changes no committed file. */
export async function gate(context: Context, { rerun = false }): Promise<GateReport> {
  const inspection = await exclusively(context, () => inspectResults(context.outputDir));
  const { checks, results } = inspection;
  const isSound = results !== undefined && checks.every(({ status }) => status !== "fail");
  const again = rerun && isSound ? await runAgain(context, results) : { checks: [], reruns: [] };
  const report = reportOn(
    { ...inspection, checks: [...checks, ...(await checkLeaks(context)), ...again.checks] },
    again,
  );
  try {
    await exclusively(context, () => {
      if (isSound) renderMissingCopies(context, inspection);
      saveGateReport(context.outputDir, report);
    });
  } catch (error) {
    // A checkout that can't be written to can still be checked.
    const failure = knownFailureOf(error);
    if (!failure) throw error;
    report.checks.push({ status: "note", message: `This report was not saved: ${failure.message}` });
  }
  return report;
}

/** A clone or a pull brings the records without the writeups and logs. Another branch's private bugs keep theirs. */
function renderMissingCopies(context: Context, { record }: Inspection): void {
  const { outputDir } = context;
  if (readLocalRecord(outputDir)?.seal !== record?.seal && shadowedIds(outputDir).length === 0)
    writeLocalFiles(outputDir, draftResults(context, readResults(outputDir)));
}

async function checkLeaks({ project, settings }: Context): Promise<GateCheck[]> {
  if (!project.inGit) return [];
  const places = [OUTPUT.private, OUTPUT.localRecord].map((name) => `${settings.output}/${name}`);
  const listing = [
    "--literal-pathspecs",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
  ];
  const exposed = await Git.inFolder(project.dir).list([...listing, ...places]);
  const message = `Private files are in git, or no longer ignored: ${listSome(exposed)}. Take them out with \`git rm -r --cached\`, and restore ${settings.output}/.gitignore.`;
  return exposed.length ? [{ status: "fail", message }] : [];
}

async function runAgain(context: Context, results: Results): Promise<Rerun> {
  const { record, bugs, uncommitted } = results;
  const { snapshot } = record.run;
  if (!(await restoreSnapshot(context.snapshots, snapshot, uncommitted))) {
    const reason = snapshot.commit
      ? `The audited files can't be rebuilt from commit ${snapshot.commit.slice(0, 10)}. Fetch it, with any submodules and LFS files.`
      : "The audited files had no commit and have changed since. Audit them again.";
    return {
      checks: [{ status: "unfinished", message: reason }],
      reruns: bugs.map(({ bug }) => ({ id: bug.id, verdict: "not-run", reason })),
      notRun: true,
    };
  }
  const lab = await openLab(context, snapshot.tree, await context.snapshots.take());
  const receipts = await proveAll(
    lab,
    bugs.map(({ claim }) => claim),
  );
  const reruns = receipts.map(({ verdict, reason }, at) => ({ id: bugs[at]?.bug.id ?? "", verdict, reason }));
  const proofs = reruns.map(({ id, verdict, reason }, at): GateCheck => {
    if (verdict === bugs[at]?.bug.verdict) return { status: "pass", message: `${id} is ${verdict} again.` };
    return {
      status: verdict === "not-run" ? "unfinished" : "fail",
      message: `${id} is now ${verdict}: ${reason}`,
    };
  });
  const notRun = reruns.some(({ verdict }) => verdict === "not-run");
  return { reruns, notRun, checks: [...proofs, ...(await checkQuotes(context, results))] };
}

async function checkQuotes(
  { project, snapshots, outputDir }: Context,
  results: Results,
): Promise<GateCheck[]> {
  const requirements = readRequirements(outputDir) ?? [];
  if (requirements.length + results.contradictions.length === 0) return [];
  const { tree } = results.record.run.snapshot;
  const checkout = new Workspace(snapshots, mkdtempSync(join(project.cacheDir, "gate-")));
  try {
    await checkout.checkOut(tree);
    const audited = { project, root: checkout.folder, paths: new Set(await snapshots.paths(tree)) };
    const standing = results.contradictions.filter((bug) => !isDismissed(bug));
    const joined = standing.map(({ id }) => id).filter((id) => results.record.joined?.includes(id));
    const message = `${listSome(joined)}: merged from another branch, whose files this audit did not read. The next audit looks up the quotes.`;
    return [
      ...(await checkContradictions(
        audited,
        standing.filter(({ id }) => !joined.includes(id)),
      )),
      ...(joined.length ? [{ status: "note" as const, message }] : []),
      ...(await checkExcerpts(audited, requirements, noteOnKept(results.record) !== undefined)),
    ];
  } finally {
    rmSync(checkout.home, { recursive: true, force: true });
  }
}
