import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../../records/audit.ts";
import { badInput } from "../../records/failure.ts";
import { isUnder } from "../files.ts";
import type { Project } from "../project.ts";
import { exists, type Snapshots, type Tree } from "../snapshots.ts";
import { Git, nulSeparated, OWN_IDENTITY } from "./git.ts";

export interface PlannedCommit {
  tree: Tree;
  message: string;
}

/** Adds commits to the user's repository, on top of `parent`, without touching their index, files or refs. */
export async function exportCommits(
  snapshots: Snapshots,
  parent: { commit: string; tree: Tree },
  commits: PlannedCommit[],
): Promise<string> {
  const { project } = snapshots;
  const indexFile = join(project.cacheDir, `index-${randomUUID()}`);
  const git = Git.inFolder(project.root).withIndex(indexFile);
  const env = (await git.ask(["var", "GIT_AUTHOR_IDENT"])) === undefined ? OWN_IDENTITY : {};
  let tip = parent;
  try {
    await git.bytes(["read-tree", "--no-sparse-checkout", parent.commit]);
    for (const { tree, message } of commits) {
      const entries = (await snapshots.changes(tip.tree, tree)).map(({ after }) => after);
      for (const entry of entries.filter(exists))
        await git.bytes(["hash-object", "-w", "--stdin"], { input: await snapshots.read(entry) });
      await git.bytes(["update-index", "-z", "--index-info"], {
        input: nulSeparated(entries.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`)),
      });
      const commit = await git.text(["commit-tree", "-p", tip.commit, await git.text(["write-tree"])], {
        input: message,
        env,
      });
      tip = { commit, tree };
    }
  } finally {
    rmSync(indexFile, { force: true });
  }
  return tip.commit;
}

/** The submodules of a commit. Their files belong to other repositories. */
export async function submodulesOf(project: Project, commit: string): Promise<string[]> {
  const entries = await Git.inFolder(project.root).list(["ls-tree", "-r", "-z", commit]);
  return entries
    .filter((line) => line.startsWith("160000"))
    .map((line) => line.slice(line.indexOf("\t") + 1));
}

/** A submodule in which a tree differs from its base. No commit of this repository can hold that. */
export async function submoduleChanged(
  snapshots: Snapshots,
  base: Snapshot,
  tree: Tree,
): Promise<string | undefined> {
  const submodules = base.commit ? await submodulesOf(snapshots.project, base.commit) : [];
  const changes = submodules.length ? await snapshots.changes(base.tree, tree) : [];
  return submodules.find((folder) => changes.some(({ path }) => isUnder(folder, path)));
}

export async function requireFreeBranch(project: Project, name: string): Promise<void> {
  const git = Git.inFolder(project.root);
  if (name.startsWith("-") || (await git.ask(["check-ref-format", `refs/heads/${name}`])) === undefined)
    throw badInput(`"${name}" is not a valid branch name. Choose another.`);
  const taken = (await branchesOf(project)).find((branch) => isUnder(branch, name) || isUnder(name, branch));
  if (taken) throw badInput(`The branch ${taken} exists, and is left alone. Choose another name.`);
}

/** Names are paths to git, so it can't have both `a` and `a/b`. */
async function branchesOf(project: Project): Promise<string[]> {
  const listed = await Git.inFolder(project.root).text([
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    "refs/heads",
  ]);
  return listed.split("\n").filter(Boolean);
}

/** Makes a branch under the first free name of `stem`, `stem-2`…, or finds one there that holds the same files. */
export async function createBranch(project: Project, stem: string, commit: string): Promise<string> {
  const git = Git.inFolder(project.root);
  const treeOf = (revision: string): Promise<string | undefined> =>
    git.ask(["rev-parse", "-q", "--verify", `${revision}^{tree}`]);
  const wanted = await treeOf(commit);
  const branches = await branchesOf(project);
  const first = branches.some((branch) => stem.startsWith(`${branch}/`)) ? stem.replaceAll("/", "-") : stem;
  for (let nth = 1; ; nth++) {
    const name = nth === 1 ? first : `${first}-${nth}`;
    const existing = await treeOf(`refs/heads/${name}`);
    if (existing === wanted) return name;
    if (branches.some((branch) => isUnder(name, branch))) continue;
    // The empty old value makes git refuse if someone else has just taken the name.
    await git.bytes(["update-ref", `refs/heads/${name}`, commit, ""]);
    return name;
  }
}
