import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { OUTPUT } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { ancestorsOf, isInside, isUnder, realPath, statsOf } from "../files.ts";
import { looksSecret } from "../git/listing.ts";
import type { Snapshots, Tree } from "../snapshots.ts";

/** The ignored files that tests need although no snapshot holds them. Paths start at the repository's root. */
export interface Supplies {
  /** Installed packages: large, and never changed by a claim. */
  folders: string[];
  /** Generated code and build output, copied afresh for every run. */
  files: string[];
  /** Everything else, and the folders that hold nothing but that. It may be private, so it reaches a test only by a grant. */
  withheld: string[];
  /** Absolute folders of packages that the project resolves outside its own tree. */
  outside: string[];
}

const INSTALLED = /^(node_modules|vendor|\.yarn|\.bundle|__pypackages__)$/;
const BUILT = /(^|\/)(dist|build|lib|out|gen|_*generated_*|[^/]*\.egg-info)\//;
const LEFTOVER =
  /^(__pycache__|coverage|htmlcov|informal_docs|\.(git|tap|nyc_output|tox|nox|gradle|idea|vscode|claude|worktrees|turbo|next|hypothesis|DS_Store|\w*_?cache))$|\.(pyc|log|tsbuildinfo)$/;
const BUILD_TREE_MARKERS = ["CMakeCache.txt", "CACHEDIR.TAG", "maven-status", "tmp/compileJava", ".git"];
const CODE =
  /\.([cm]?[jt]sx?|pyi?|go|rs|java|kt|[ch](c|pp|xx)?|inc|so|dylib|pyd|node|wasm)$|(^|\/)(Cargo\.lock|go\.sum|go\.work)$/;
const PRIVATE_CODE =
  /(^|\/)[^/]*(secret|credential|local_settings|[._]local\.)[^/]*$|(^|\/)\.?(secrets?|private)\//i;
const FILE_LIMIT = 20_000;

export async function findSupplies(snapshots: Snapshots, tree: Tree, granted: string[]): Promise<Supplies> {
  const { root } = snapshots.project;
  const { files: snapshotFiles, ignored } = await snapshots.listing();
  const inSnapshot = new Set(snapshotFiles);
  const folders = new Set<string>();
  const candidates = new Set<string>();
  const visit = (path: string): void => {
    const absolute = join(root, path);
    if (inSnapshot.has(path) || snapshots.omitted.includes(path) || LEFTOVER.test(basename(path))) return;
    const stats = statsOf(absolute);
    if (isInstalled(absolute, root)) folders.add(path);
    else if (stats?.isFile()) candidates.add(path);
    else if (
      stats?.isDirectory() &&
      ![...BUILD_TREE_MARKERS, OUTPUT.manifest].some((name) => existsSync(join(absolute, name)))
    ) {
      for (const name of readdirSync(absolute)) if (candidates.size < FILE_LIMIT) visit(`${path}/${name}`);
    }
  };
  ignored.forEach(visit);

  const isPrivate = (path: string): boolean =>
    looksSecret(path) || (PRIVATE_CODE.test(path) && !BUILT.test(path));
  const isEvident = (path: string): boolean => CODE.test(path) || BUILT.test(path);
  // Other data, such as a generated table, is supplied when the project's code names it.
  const doubtful = [...candidates].filter((path) => !isPrivate(path) && !isEvident(path));
  const mentions = await snapshots.search(tree, unique(doubtful.map((path) => basename(path))));
  const isNamed = (path: string): boolean =>
    [...(mentions.get(basename(path)) ?? [])].some((file) => CODE.test(file));
  const isSupplied = (path: string): boolean =>
    granted.some((grant) => isInside(grant, join(root, path))) ||
    (!isPrivate(path) && (isEvident(path) || isNamed(path)));

  const outermost = [...folders].filter((path) => ![...folders].some((o) => o !== path && isUnder(o, path)));
  const loose = [...candidates].filter((path) => !outermost.some((folder) => isUnder(folder, path)));
  const files = loose.filter(isSupplied);
  const kept = loose.filter((path) => !isSupplied(path));
  const present = new Set([...snapshotFiles, ...files, ...outermost].flatMap(ancestorsOf));
  return {
    folders: outermost,
    files,
    withheld: [
      ...kept,
      ...unique(kept.flatMap(ancestorsOf)).filter((folder) => folder && !present.has(folder)),
    ],
    outside: outsidePackages(root, outermost),
  };
}

/** A link counts by what it leads to, so that one named `node_modules` can't bring in any other folder. */
function isInstalled(path: string, root: string): boolean {
  const target = realPath(path);
  if (!target || !statsOf(target)?.isDirectory()) return false;
  if (existsSync(join(target, "pyvenv.cfg"))) return true;
  return isInside(root, target) ? INSTALLED.test(basename(target)) : basename(target) === "node_modules";
}

/** Node also loads packages from parent folders, and through links into other `node_modules` folders. */
function outsidePackages(root: string, folders: string[]): string[] {
  const places: string[] = [];
  for (let parent = root; parent !== dirname(parent); ) {
    parent = dirname(parent);
    places.push(join(parent, "node_modules"));
  }
  for (const folder of folders.filter((path) => basename(path) === "node_modules")) {
    const installed = resolve(root, folder);
    places.push(installed);
    for (const entry of readdirSync(installed, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) places.push(join(installed, entry.name));
    }
  }
  const stores = places.flatMap((place) => {
    const parts = realPath(place)?.split(sep) ?? [];
    return parts.includes("node_modules")
      ? [parts.slice(0, parts.indexOf("node_modules") + 1).join(sep)]
      : [];
  });
  return unique(stores).filter((store) => !isInside(root, store));
}
