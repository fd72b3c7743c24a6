import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { OUTPUT } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { isUnder, slashedRelative, statsOf } from "../files.ts";
import { cacheHome, type Project } from "../project.ts";
import { Git } from "./git.ts";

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
}

/** `spareGit` is any repository of ours; it applies the ignore rules where the project has none of its own. */
export async function listProject(project: Project, spareGit: Git, omitted: string[]): Promise<Listing> {
  const git = project.inGit
    ? Git.inFolder(project.root)
    : spareGit.withIndex(join(project.cacheDir, "no-index"), project.root);
  const { files, ignored } = await listRepository(git, project.root);
  const cache = slashedRelative(project.root, cacheHome());
  const hidden = [...omitted, ...resultFolders(project, files), cache];
  const keep = (paths: string[]): string[] =>
    unique(paths)
      .filter((path) => !hidden.some((folder) => isUnder(folder, path)))
      .sort();
  return { files: keep(files), ignored: keep(ignored) };
}

/** The output of any audit in the repository. Two subprojects' audits would otherwise keep outdating each other. */
export function resultFolders({ prefix }: Project, paths: string[]): string[] {
  const holding = (name: string): string[] =>
    paths.filter((path) => path.endsWith(`/${name}`)).map(posix.dirname);
  const recorded = holding(OUTPUT.record);
  return holding(OUTPUT.manifest).filter((folder) => recorded.includes(folder) && !isUnder(folder, prefix));
}

async function listRepository(git: Git, folder: string): Promise<Listing> {
  const list = async (...options: string[]): Promise<string[]> =>
    (await git.list(["ls-files", "-z", ...options])).map((path) => path.replace(/\/$/, ""));
  const [tracked, untracked, ignored] = await Promise.all([
    list("--cached"),
    list("--others", ...EXCLUDE_OPTIONS),
    list("--others", "--ignored", "--directory", ...EXCLUDE_OPTIONS),
  ]);
  const listing: Listing = { files: [], ignored };
  const isTracked = new Set(tracked);
  const committed = await asCommitted(git, folder, [...isTracked].filter(looksSecret));
  // Git still lists the files of a folder that has become a link.
  const links = new Set(untracked.filter((path) => statsOf(join(folder, path))?.isSymbolicLink()));
  const isPastLink = (path: string): boolean =>
    path !== "." && (links.has(path) || isPastLink(dirname(path)));
  for (const path of [...isTracked, ...untracked]) {
    if (links.size > 0 && isPastLink(dirname(path))) continue;
    const stats = statsOf(join(folder, path));
    if (stats?.isDirectory()) {
      if (!existsSync(join(folder, path, ".git"))) continue;
      const nested = await listRepository(Git.inFolder(join(folder, path)), join(folder, path));
      for (const file of nested.files) listing.files.push(`${path}/${file}`);
      for (const file of nested.ignored) listing.ignored.push(`${path}/${file}`);
    } else if (stats?.isFile() || stats?.isSymbolicLink()) {
      const withheld = looksSecret(path)
        ? !committed.has(path)
        : !isTracked.has(path) && stats.size > UNTRACKED_FILE_LIMIT;
      (withheld ? listing.ignored : listing.files).push(path);
    }
  }
  return listing;
}

/** Those that hold just what HEAD has. A tracked `.env` is often a blank that each developer fills in. */
async function asCommitted(git: Git, folder: string, paths: string[]): Promise<Set<string>> {
  const links = paths.filter((path) => statsOf(join(folder, path))?.isSymbolicLink());
  const files = paths.filter((path) => statsOf(join(folder, path))?.isFile() && !/[\r\n]/.test(path));
  if (files.length === 0) return new Set(links);
  const ask = async (args: string[], prefix: string): Promise<string[]> => {
    const input = files.map((path) => `${prefix}${path}\n`).join("");
    return (await git.attempt(args, { input })).stdout.toString().split("\n");
  };
  const [now, then] = await Promise.all([
    ask(["hash-object", "--stdin-paths"], "./"),
    ask(["cat-file", "--batch-check=%(objectname)"], "HEAD:"),
  ]);
  return new Set([...links, ...files.filter((_, at) => now[at] && now[at] === then[at])]);
}
