import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { OUTPUT } from "../../records/audit.ts";
import { cached, unique } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import { isUnder, readTextInside, slashedRelative, statsOf } from "../files.ts";
import { cacheHome, type Project } from "../project.ts";
import { Git } from "./git.ts";
import { asCommitted } from "./unchanged.ts";

/** Installed packages. They stay out of snapshots even where no .gitignore says so. */
export const DEPENDENCY_FOLDERS = ["node_modules", ".venv", "venv"];
const UNTRACKED_EXCLUDES = [...DEPENDENCY_FOLDERS, "__pycache__", ".pytest_cache", ".tap", ".DS_Store"];
export const EXCLUDE_OPTIONS = [
  "--exclude-standard",
  ...UNTRACKED_EXCLUDES.map((name) => `--exclude=${name}`),
];

const UNTRACKED_FILE_LIMIT = 50 * 2 ** 20;

const SECRET_FILE =
  /(^|\/)(\.env(rc|\..*)?|[^/]*\.env|\.dev\.vars|\.npmrc|\.pypirc|\.netrc|\.pgpass|\.htpasswd|kubeconfig|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|\.?(git-)?(secrets?|credentials?)(\.(json|ya?ml|toml|ini|txt|xml|properties))?|(client_secret|service[_-]?account)[^/]*\.json|[^/]*\.(pem|key|ppk|p8|p12|pfx|jks|keystore|tfvars|tfstate))$/i;

export const looksSecret = (path: string): boolean =>
  SECRET_FILE.test(path) && !/\.(example|sample|template)$/i.test(path);

export interface Listing {
  /** Tracked and untracked files that exist now, from the repository's root. Submodules count as folders. */
  files: string[];
  /** What git ignores, and secrets that no commit holds. A wholly ignored folder is one entry. */
  ignored: string[];
  /** Files whose names are not UTF-8, with U+FFFD for each stray byte. No snapshot holds them. */
  misnamed: string[];
}

/** `spareGit` is any repository of ours; it applies the ignore rules where the project has none of its own. */
export async function listProject(project: Project, spareGit: Git, omitted: string[]): Promise<Listing> {
  const git = project.inGit
    ? Git.inFolder(project.root)
    : spareGit.withIndex(join(project.cacheDir, "no-index"), project.root);
  const { files, ignored, misnamed } = await listRepository(git, project.root);
  const cache = slashedRelative(project.root, cacheHome());
  const ignoredRecords = ignored
    .map((path) => `${path}/${OUTPUT.record}`)
    .filter((path) => existsSync(join(project.root, path)));
  const results = await resultFolders(project, [...files, ...ignored, ...ignoredRecords], async (path) =>
    readTextInside(project.root, path),
  );
  const hidden = [...omitted, ...results, cache];
  const keep = (paths: string[]): string[] =>
    unique(paths)
      .filter((path) => !hidden.some((folder) => isUnder(folder, path)))
      .sort();
  return { files: keep(files), ignored: keep(ignored), misnamed: keep(misnamed) };
}

/** The output of any audit in the repository. Two subprojects' audits would otherwise keep outdating each other. */
export async function resultFolders(
  { prefix }: Project,
  paths: string[],
  read: (path: string) => Promise<string | undefined>,
): Promise<string[]> {
  const folders: string[] = [];
  for (const record of paths.filter((path) => path.endsWith(`/${OUTPUT.record}`))) {
    const folder = posix.dirname(record);
    if (isUnder(folder, prefix)) continue;
    // Other tools write an audit.json too. Ours has a seal from the start, and a manifest beside it in the end.
    if (paths.includes(`${folder}/${OUTPUT.manifest}`) || (await read(record))?.includes('"seal":'))
      folders.push(folder);
  }
  return folders;
}

async function listRepository(git: Git, folder: string): Promise<Listing> {
  const list = async (...options: string[]): Promise<string[]> =>
    (await git.list(["ls-files", "-z", ...options])).map((path) => path.replace(/\/$/, ""));
  const [tracked, untracked, ignored] = await Promise.all([
    list("--cached"),
    list("--others", ...EXCLUDE_OPTIONS),
    list("--others", "--ignored", "--directory", ...EXCLUDE_OPTIONS),
  ]);
  const listing: Listing = { files: [], ignored, misnamed: [] };
  const isTracked = new Set(tracked);
  const committed = await asCommitted(git, folder, [...isTracked].filter(looksSecret));
  // Git still lists the files of a folder that has become a link.
  const linked = new Map<string, boolean>();
  const isPastLink = (path: string): boolean =>
    path !== "." &&
    cached(
      linked,
      path,
      () => isPastLink(dirname(path)) || statsOf(join(folder, path))?.isSymbolicLink() === true,
    );
  for (const path of [...isTracked, ...untracked]) {
    if (isPastLink(dirname(path))) continue;
    const stats = statsOf(join(folder, path));
    if (stats?.isDirectory()) {
      const gitDir = join(folder, path, ".git");
      if (!existsSync(gitDir)) continue;
      // In that folder, git would find the outer repository again.
      if ((await git.ask(["rev-parse", "--resolve-git-dir", gitDir])) === undefined)
        throw badInput(`${gitDir} is not a git repository. Remove it, or check the submodule out again.`);
      const nested = await listRepository(Git.nestedAt(join(folder, path)), join(folder, path));
      for (const kind of ["files", "ignored", "misnamed"] as const)
        for (const file of nested[kind]) listing[kind].push(`${path}/${file}`);
    } else if (stats?.isFile() || stats?.isSymbolicLink()) {
      const withheld = looksSecret(path)
        ? !committed.has(path)
        : !isTracked.has(path) && stats.size > UNTRACKED_FILE_LIMIT;
      (withheld ? listing.ignored : listing.files).push(path);
    } else if (path.includes("\uFFFD")) listing.misnamed.push(path);
  }
  return listing;
}
