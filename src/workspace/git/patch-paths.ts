import { isUnder } from "../files.ts";
import type { Snapshots, Tree } from "../snapshots.ts";

/** The options that make `git apply` find a patch's files, whose paths start at `folder` or at the repository's root. */
export async function pathOptions(
  snapshots: Snapshots,
  tree: Tree,
  patch: Buffer,
  folder: string,
  mayStartAtRoot: boolean,
): Promise<string[]> {
  const strip = hasPrefixes(patch.toString("latin1")) ? [] : ["-p0"];
  const fromRoot =
    folder === "" || (mayStartAtRoot && (await startsAtRoot(snapshots, tree, patch, folder, strip)));
  return fromRoot ? strip : [...strip, `--directory=${folder}`];
}

/** Paths start with a letter and a slash, unless `diff.noprefix` is set. */
function hasPrefixes(patch: string): boolean {
  const moves = [...patch.matchAll(/^diff --git (.*)\n(?:.*\n){0,3}(?:rename|copy) from (.*)/gm)];
  return !(
    /^diff --git (.{1,4096}) \1$/m.test(patch) ||
    moves.some(([, names, from]) => names?.startsWith(`${from} `))
  );
}

/** `pkg/a` may also mean `pkg/pkg/a`. The reading that finds more of its files wins, or else more of their folders. */
async function startsAtRoot(
  { git }: Snapshots,
  tree: Tree,
  input: Buffer,
  folder: string,
  strip: string[],
): Promise<boolean> {
  const { stdout } = await git.attempt(["apply", "--numstat", "--summary", "-z", ...strip], { input });
  const rows = stdout.toString().split("\0");
  const summary = [...(rows.pop() ?? "").matchAll(/^ create (?:mode \d+ )?(.+)/gm)];
  const created = new Set(summary.map(([, path]) => path));
  const paths = rows.map((row) => row.replace(/^\S+\t\S+\t/, ""));
  if (!paths.some((path) => isUnder(folder, path))) return false;

  const present = new Set(await git.list(["ls-tree", "-r", "-t", "-z", "--name-only", tree]));
  const leadOfRoot = (places: string[]): number =>
    places.filter((place) => present.has(place)).length -
    places.filter((place) => present.has(`${folder}/${place}`)).length;
  return (leadOfRoot(paths.filter((path) => !created.has(path))) || leadOfRoot(paths.flatMap(foldersOf))) > 0;
}

const foldersOf = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
