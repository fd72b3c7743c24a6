import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { slashedRelative } from "../../workspace/files.ts";
import { Git } from "../../workspace/git/git.ts";
import type { Site } from "./folder.ts";

/** Lays out the output folder as a commit has it, for as long as `use` takes. It is empty if the commit has none. */
export async function withCommittedCopy<T>(
  { project, outputDir }: Site,
  commit: string,
  use: (folder: string) => T | Promise<T>,
): Promise<T> {
  mkdirSync(project.cacheDir, { recursive: true });
  const home = mkdtempSync(join(project.cacheDir, "committed-"));
  const folder = join(home, "results");
  try {
    mkdirSync(folder);
    const git = Git.inFolder(project.root);
    const tree = `${commit}:${slashedRelative(project.root, outputDir)}`;
    if ((await git.ask(["cat-file", "-t", tree])) === "tree") {
      const gitDir = await git.text(["rev-parse", "--absolute-git-dir"]);
      const copy = git.withIndex(join(home, "index"), folder);
      const options = { env: { GIT_DIR: gitDir } };
      await copy.bytes(["read-tree", "--no-sparse-checkout", tree], options);
      await copy.bytes(["-c", "core.symlinks=false", "checkout-index", "--all"], options);
    }
    return await use(folder);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
