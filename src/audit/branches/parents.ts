import { badInput } from "../../records/failure.ts";
import { resolveCommit } from "../../workspace/git/commits.ts";
import { Git } from "../../workspace/git/git.ts";
import type { Project } from "../../workspace/project.ts";

/** The commits whose results are to be joined, and the one that they both come from. */
interface Parents {
  /** Its ids stay. */
  host: string;
  guest: string;
  base: string | undefined;
}

const MAINLINES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/** Of the merge, rebase or cherry-pick that git has stopped in. A squash leaves no trace of its branch, so takes `other`. */
export async function parentsOf(project: Project, other?: string): Promise<Parents> {
  const git = Git.inFolder(project.root);
  const find = (name: string): Promise<string | undefined> => resolveCommit(project, name);
  const ours = await find("HEAD");
  const merged = await find(other ?? "MERGE_HEAD");
  if (other && !merged) throw badInput(`There is no commit "${other}" here. Check the name.`);
  // Git leaves REBASE_HEAD behind when a rebase ends.
  const hasConflicts = ours && (await git.text(["ls-files", "--unmerged"]));
  const theirs =
    merged ?? (hasConflicts && ((await find("CHERRY_PICK_HEAD")) ?? (await find("REBASE_HEAD"))));
  if (!ours || !theirs)
    throw badInput(
      "Git has not stopped in a merge, rebase or cherry-pick, so there is nothing to join. After `git merge --squash BRANCH`, pass --with BRANCH.",
    );
  if (!merged) return { host: ours, guest: theirs, base: await find(`${theirs}^`) };

  const isOnMainline = async (commit: string): Promise<boolean> => {
    const answers = MAINLINES.map((name) => git.ask(["merge-base", "--is-ancestor", commit, name]));
    return (await Promise.all(answers)).some((answer) => answer !== undefined);
  };
  // People already refer to the main line's bugs by id, whichever way the merge goes.
  const [host, guest] =
    (await isOnMainline(theirs)) && !(await isOnMainline(ours)) ? [theirs, ours] : [ours, theirs];
  const base = await git.ask(["merge-base", ours, theirs]);
  if (!base)
    throw badInput("The two branches share no commit here. In a shallow clone, run `git fetch --unshallow`.");
  return { host, guest, base };
}
