import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Snapshot } from "../../records/audit.ts";
import { readTextInside } from "../files.ts";
import { exists, type Snapshots, type Tree } from "../snapshots.ts";
import { copyBlobs } from "./commits.ts";
import { Git } from "./git.ts";

/** A commit to make in the user's repository. */
interface NewCommit {
  message: string;
  /** Its files are those of `base`, changed into `tree`. So what snapshots leave out stays as it is there. */
  tree: Tree;
  base: Snapshot;
  /** More files, by their paths within one folder. */
  folder?: { path: string; files: Record<string, string> };
  /** The base is new to the branch, and becomes a second parent. */
  isMerge: boolean;
}

const SCRATCH_REF = "refs/proofbook/importing";

const quotePath = (path: string): string => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;

/** Makes a chain of commits on `parent`, and returns their ids. No ref, index or file of the user's changes. */
export async function makeCommits(
  snapshots: Snapshots,
  parent: string | null,
  commits: NewCommit[],
): Promise<string[]> {
  const git = Git.inFolder(snapshots.project.root);
  const now = Math.floor(Date.now() / 1000);
  const committer =
    (await git.ask(["var", "GIT_COMMITTER_IDENT"])) ?? `proofbook <proofbook@localhost> ${now} +0000`;
  const author = (await git.ask(["var", "GIT_AUTHOR_IDENT"])) ?? committer;
  const script: (string | false | null)[] = [];
  for (const [at, { message, tree, base, folder, isMerge }] of commits.entries()) {
    const entries = (await snapshots.changes(base.tree, tree)).map(({ after }) => after);
    if (entries.some(exists)) await copyBlobs(snapshots.git, git, entries.filter(exists));
    script.push(
      `commit ${SCRATCH_REF}\nmark :${at + 1}\nauthor ${author}\ncommitter ${committer}\n${data(message)}`,
      at === 0 && parent && `from ${parent}`,
      isMerge && `merge ${base.commit}`,
      base.commit ? `M 040000 ${await git.text(["rev-parse", `${base.commit}^{tree}`])} ""` : "deleteall",
      // Deletions go first, since a file may give way to a folder of its name.
      ...entries.filter((entry) => !exists(entry)).map(({ path }) => `D ${quotePath(path)}`),
      ...entries.filter(exists).map(({ mode, blob, path }) => `M ${mode} ${blob} ${quotePath(path)}`),
      ...Object.entries(folder?.files ?? {}).map(
        ([path, text]) => `M 100644 inline ${quotePath(`${folder?.path}/${path}`)}\n${data(text)}`,
      ),
      `\nget-mark :${at + 1}`,
    );
  }
  script.push(`reset ${SCRATCH_REF}\n`);
  const made = await git.text(["fast-import", "--quiet"], { input: script.filter(Boolean).join("\n") });
  return made.split("\n");
}

interface Branch {
  tip: string;
  /** Moving it would leave that checkout's files and index behind, or spoil its rebase. */
  isCheckedOut: boolean;
}

export async function branchesUnder(snapshots: Snapshots, prefix: string): Promise<Map<string, Branch>> {
  const format = "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)";
  const { root } = snapshots.project;
  const git = Git.inFolder(root);
  const [listed, gitDir] = await Promise.all([
    git.text(["for-each-ref", format, `refs/heads/${prefix}`]),
    git.text(["rev-parse", "--git-common-dir"]),
  ]);
  const rebasing = refsBeingRebased(resolve(root, gitDir));
  return new Map(
    listed
      .split("\n")
      .filter(Boolean)
      .map((line) => {
        const [name = "", tip = "", checkout] = line.split(" ");
        return [name, { tip, isCheckedOut: Boolean(checkout) || rebasing.includes(`refs/heads/${name}`) }];
      }),
  );
}

/** A rebase detaches HEAD, and no plumbing command names the branches that it will move. */
function refsBeingRebased(gitDir: string): string[] {
  const linked = join(gitDir, "worktrees");
  const states = [gitDir, ...(existsSync(linked) ? readdirSync(linked) : []).map((id) => join(linked, id))];
  return states.flatMap((state) =>
    ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name"].flatMap(
      (file) => readTextInside(state, file)?.split("\n") ?? [],
    ),
  );
}

/** Git refuses if the branch is no longer where it was seen. */
export async function moveBranch(snapshots: Snapshots, name: string, to: string, from = ""): Promise<void> {
  await Git.inFolder(snapshots.project.root).bytes(["update-ref", `refs/heads/${name}`, to, from]);
}
