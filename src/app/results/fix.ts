import { FixStack, type LeftOut } from "../../audit/results/fix.ts";
import { allBugs, readDecidedResults, resolveId } from "../../audit/results/read.ts";
import { applyProjectChecks, type CheckResult } from "../../proof/project-checks.ts";
import { type Evidence, OUTPUT, type Results } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { isOpen } from "../../records/disposition.ts";
import { badInput } from "../../records/failure.ts";
import { createBranch, exportCommits, requireFreeBranch } from "../../workspace/git/branches.ts";
import { importCommit, resolveCommit } from "../../workspace/git/commits.ts";
import { type Context, openLab } from "../context.ts";

export interface FixRequest {
  /** With none, every public bug whose code should change. */
  ids: string[];
  branch?: string;
  testsOnly?: boolean;
}

export interface Fixed {
  /** Null when nothing could be applied. */
  branch: string | null;
  applied: { id: string; title: string }[];
  leftOut: LeftOut[];
  /** Bugs that are taken only by name, each with its disposition or `private`. */
  passedOver: LeftOut[];
  suite: string;
  checks: CheckResult[];
  /** A last commit holds what the project's formatter changed. */
  formatted: boolean;
}

/** Puts fixes and their tests on a new branch from HEAD. The user's files, index and branch stay as they are. */
export async function fix(context: Context, { ids, branch, testsOnly = false }: FixRequest): Promise<Fixed> {
  const { project, snapshots, outputDir } = context;
  const { chosen, passedOver } = choose(readDecidedResults(outputDir), ids);
  const head = await resolveCommit(project, "HEAD");
  if (!head)
    throw badInput(
      `A fix branch needs a git commit to start from. Commit the project, or apply the patches in ${outputDir}/patches by hand.`,
    );
  if (branch !== undefined) await requireFreeBranch(project, branch);

  const lab = await openLab(context, await importCommit(snapshots, head), await snapshots.take());
  const stack = new FixStack(lab, { testsOnly, head });
  const usable = chosen.filter(({ claim }) => testsOnly || claim.fix !== undefined);
  const unfixed = ids.length ? chosen.filter((bug) => !usable.includes(bug)) : [];
  const { commits, summary, ...built } = await stack.build(usable);
  const leftOut = [
    ...unfixed.map(({ bug }) => ({
      id: bug.id,
      reason: "It has a test but no fix. --tests-only adds the test, guarded.",
    })),
    ...built.leftOut,
  ];
  const tip = commits.at(-1)?.tree;
  if (!tip)
    return { branch: null, applied: [], leftOut, passedOver, suite: "", checks: [], formatted: false };

  const { tree: formatted, results } = await applyProjectChecks(lab, tip);
  // The branch must be what was tested, so the formatter's changes face the tests too.
  const reformatted = formatted === tip ? undefined : await stack.verify(commits, formatted);
  const formatting = reformatted?.holds
    ? [{ tree: formatted, message: "Format the fixes\n\nWith the project's own formatter.\n" }]
    : [];
  const checks: CheckResult[] =
    reformatted?.holds === false
      ? [
          ...results,
          { name: "the formatter's changes, left out", outcome: "failed", output: reformatted.reason },
        ]
      : results;
  const commit = await exportCommits(snapshots, { commit: head, tree: lab.base }, [
    ...commits,
    ...formatting,
  ]);
  return {
    branch: await createBranch(
      project,
      branch ?? (testsOnly ? "proofbook/tests" : "proofbook/fixes"),
      commit,
    ),
    applied: commits.map(({ evidence: { bug } }) => ({ id: bug.id, title: bug.title })),
    leftOut,
    passedOver,
    suite: summary,
    checks,
    formatted: formatting.length > 0,
  };
}

/** A bug that is named is taken, whatever was decided about it. */
function choose(results: Results, ids: string[]): { chosen: Evidence[]; passedOver: LeftOut[] } {
  const known = unique([...allBugs(results).map(({ id }) => id), ...results.record.private]);
  const named = unique(
    ids.flatMap((list) => list.split(",").filter(Boolean)).map((id) => resolveId(id, known)),
  );
  if (named.length) return { chosen: named.map((id) => evidenceFor(results, id)), passedOver: [] };
  const objection = ({ bug }: Evidence): string | undefined => {
    if (!isOpen(bug) || bug.fix_type === "spec") return bug.disposition;
    // Its commit would tell anyone who sees the branch.
    return results.record.private.includes(bug.id) ? "private" : undefined;
  };
  return {
    chosen: results.bugs.filter((evidence) => objection(evidence) === undefined),
    passedOver: results.bugs.flatMap((evidence) => {
      const reason = objection(evidence);
      return reason ? [{ id: evidence.bug.id, reason }] : [];
    }),
  };
}

function evidenceFor({ bugs, contradictions }: Results, id: string): Evidence {
  const found = bugs.find(({ bug }) => bug.id === id);
  if (found) return found;
  throw badInput(
    contradictions.some((bug) => bug.id === id)
      ? `${id} is a contradiction between texts, and has no patch. ${OUTPUT.bugs} says what to reword.`
      : `${id} is private, and its patches are only in the clone that found it. Run this there.`,
  );
}
