import { existsSync } from "node:fs";
import { join } from "node:path";
import { cannotRun } from "../../records/failure.ts";
import { isUnder } from "../files.ts";
import type { Project } from "../project.ts";
import type { Entry, Snapshots, Tree } from "../snapshots.ts";
import { withLfsContent } from "./filters.ts";
import { Git } from "./git.ts";
import { resultFolders } from "./listing.ts";

export async function resolveCommit(project: Project, revision: string): Promise<string | undefined> {
  if (!project.inGit) return undefined;
  return Git.inFolder(project.root).ask([
    "rev-parse",
    "-q",
    "--verify",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
}

/** Copies one of the user's commits into the snapshots, with the submodules and LFS files that are at hand. */
export async function importCommit(snapshots: Snapshots, commit: string): Promise<Tree> {
  return snapshots.withEntries(
    undefined,
    await withLfsContent(snapshots, await importEntries(snapshots, commit)),
  );
}

/** Copies a commit's files as git stores them. */
export async function importEntries(snapshots: Snapshots, commit: string, prefix = ""): Promise<Entry[]> {
  const source = Git.inFolder(join(snapshots.project.root, prefix));
  const listed = (await source.list(["ls-tree", "-r", "-z", "--full-tree", commit])).map((line): Entry => {
    const tab = line.indexOf("\t");
    const [mode = "", , blob = ""] = line.slice(0, tab).split(" ");
    return { path: prefix + line.slice(tab + 1), mode, blob };
  });
  const paths = listed.map(({ path }) => path);
  const results = await resultFolders(snapshots.project, paths, (path) =>
    source.ask(["cat-file", "blob", `${commit}:${path.slice(prefix.length)}`]),
  );
  const hidden = [...snapshots.omitted, ...results];
  // No snapshot holds a file whose name is not UTF-8.
  const entries = listed.filter(
    ({ path }) => !path.includes("\uFFFD") && !hidden.some((folder) => isUnder(folder, path)),
  );
  let files = entries.filter(({ mode }) => mode !== "160000");
  try {
    await copyBlobs(source, snapshots.git, files);
  } catch {
    files = await withoutUnfetched(source, commit, files, prefix);
    await copyBlobs(source, snapshots.git, files);
  }
  for (const { path, blob: pinned } of entries.filter(({ mode }) => mode === "160000")) {
    const folder = join(snapshots.project.root, path);
    if (!existsSync(join(folder, ".git"))) continue;
    if ((await Git.inFolder(folder).ask(["cat-file", "-e", pinned])) === undefined) continue;
    files = files.concat(await importEntries(snapshots, pinned, `${path}/`));
  }
  return files;
}

/** A partial clone lacks the files outside its sparse checkout, which are then no part of the project. */
async function withoutUnfetched(
  source: Git,
  commit: string,
  files: Entry[],
  prefix: string,
): Promise<Entry[]> {
  const objects = await source.text(["rev-list", "--objects", "--no-walk", "--missing=print", commit]);
  const missing = new Set(objects.match(/(?<=^\?)\w+/gm));
  const outside = new Set(
    (await source.list(["ls-files", "-z", "-t"])).filter((line) => line.startsWith("S ")),
  );
  const needed = files.find(
    ({ path, blob }) => missing.has(blob) && !outside.has(`S ${path.slice(prefix.length)}`),
  );
  if (needed)
    throw cannotRun(
      `This partial clone lacks ${needed.path} as of ${commit.slice(0, 10)}. Fetch that commit's files with \`git diff ${commit.slice(0, 10)} >/dev/null\`, and try again.`,
    );
  return files.filter(({ blob }) => !missing.has(blob));
}

export async function copyBlobs(from: Git, to: Git, entries: Entry[]): Promise<void> {
  const input = entries.map(({ blob }) => `${blob}\n`).join("");
  const missing = (await to.text(["cat-file", "--batch-check"], { input })).match(/^\w+(?= missing$)/gm);
  if (!missing) return;
  const pack = await from.bytes(["pack-objects", "--stdout", "-q", "--window=0"], {
    input: `${missing.join("\n")}\n`,
  });
  await to.bytes(["index-pack", "--stdin"], { input: pack });
}
