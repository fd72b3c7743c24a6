import picomatch from "picomatch";
import { RUNS_FOLDER } from "../../records/develop.ts";
import { readTextInside } from "../../workspace/files.ts";
import { Git } from "../../workspace/git/git.ts";
import type { Project } from "../../workspace/project.ts";

const statesIntent = picomatch(`${RUNS_FOLDER}/*/{,phases/*/}{goals.md,design.md,plan.md,tasks/*.md}`);

/**
 * The approved goals, designs and plans that an audit may cite. Only committed ones count: those came with the
 * merge of their code, while the rest describe what is not built yet.
 */
export async function approvedDocuments(project: Project): Promise<string[]> {
  const listed = async (...args: string[]): Promise<string[]> =>
    (project.inGit &&
      (await Git.inFolder(project.dir).ask([...args, "-z", "HEAD", "--", RUNS_FOLDER]))?.split("\0")) ||
    [];
  const committed = (await listed("ls-tree", "-r", "--name-only")).filter((path) => statesIntent(path));
  if (committed.length === 0) return [];
  const changed = await listed("diff", "--name-only", "--relative", "--no-ext-diff", "--ignore-submodules");
  const { saysApproved } = await import("../../develop/documents/revision.ts");
  return committed.filter(
    (path) => !changed.includes(path) && saysApproved(readTextInside(project.dir, path) ?? ""),
  );
}
