import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "../records/collections.ts";
import { Git, nulSeparated, OWN_IDENTITY } from "./git/git.ts";
import { type Listing, listProject } from "./git/listing.ts";
import { type Project, toRepositoryPath } from "./project.ts";

/** A git tree id: the exact bytes of every file. Snapshots, and claims applied to them, are all trees. */
export type Tree = string;

/** One file's state; mode `000000` means that it is absent. */
export interface Entry {
  path: string;
  mode: string;
  blob: string;
}

export interface Change {
  path: string;
  before: Entry;
  after: Entry;
}

export const exists = (entry: Entry): boolean => entry.mode !== "000000";
export const isLink = (entry: Entry): boolean => entry.mode === "120000";

/**
 * A project's snapshots, in a git repository of our own. It shares nothing with the user's, so their hooks
 * and filters never run, their history stays out of sight, and their garbage collection can't reach it.
 */
export class Snapshots {
  readonly git: Git;
  private readonly commits = new Map<Tree, Promise<string>>();
  private listed?: Promise<Listing>;

  private constructor(
    readonly project: Project,
    readonly gitDir: string,
    /** Folders that no snapshot holds, from the repository's root. */
    readonly omitted: string[],
  ) {
    this.git = Git.isolated(gitDir);
  }

  static async open(project: Project, omitted: string[]): Promise<Snapshots> {
    const gitDir = join(project.cacheDir, "snapshots.git");
    if (!existsSync(gitDir)) await createRepository(gitDir, project);
    return new Snapshots(project, gitDir, omitted);
  }

  listing(): Promise<Listing> {
    this.listed ??= listProject(this.project, this.git, this.omitted);
    return this.listed;
  }

  /** The project as it is on disk now, uncommitted work included. */
  async take(): Promise<Tree> {
    const { files } = await this.listing();
    const add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    return this.build(undefined, (git) => git.bytes(add, { input: nulSeparated(files) }), this.project.root);
  }

  async has(tree: Tree): Promise<boolean> {
    return (await this.git.ask(["cat-file", "-t", "--end-of-options", tree])) === "tree";
  }

  /** A commit with no history, for a workspace's HEAD. The date is fixed, so a tree always gives the same one. */
  commitOf(tree: Tree): Promise<string> {
    const env = {
      ...OWN_IDENTITY,
      GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z",
      GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z",
    };
    return cached(this.commits, tree, () => this.git.text(["commit-tree", "-m", "Snapshot", tree], { env }));
  }

  /** Makes a tree by editing a throwaway index. */
  async build(
    from: Tree | undefined,
    edit: (git: Git) => Promise<unknown>,
    workTree?: string,
  ): Promise<Tree> {
    const indexFile = join(this.gitDir, `index-${randomUUID()}`);
    const git = this.git.withIndex(indexFile, workTree);
    try {
      if (from) await git.bytes(["read-tree", from]);
      await edit(git);
      return await git.text(["write-tree"]);
    } finally {
      for (const file of [indexFile, `${indexFile}.lock`]) rmSync(file, { force: true });
    }
  }

  async withEntries(from: Tree | undefined, entries: readonly Entry[]): Promise<Tree> {
    if (from && entries.length === 0) return from;
    const input = nulSeparated(entries.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`));
    return this.build(from, (git) =>
      git.bytes(["update-index", "--replace", "-z", "--index-info"], { input }),
    );
  }

  without(from: Tree, paths: readonly string[]): Promise<Tree> {
    return this.withEntries(
      from,
      paths.map((path) => ({ path, mode: "000000", blob: "0".repeat(from.length) })),
    );
  }

  /** The entry with other content. */
  async rewrite(entry: Entry, content: string | Uint8Array): Promise<Entry> {
    const blob = await this.git.text(["hash-object", "-w", "--stdin"], { input: content });
    return { path: entry.path, mode: exists(entry) ? entry.mode : "100644", blob };
  }

  async read(entry: Entry): Promise<Buffer> {
    return exists(entry) ? this.git.bytes(["cat-file", "blob", entry.blob]) : Buffer.alloc(0);
  }

  /** Some files of the project in a tree, by their paths in the project. One that the tree lacks is left out. */
  async readFiles(tree: Tree, paths: string[]): Promise<Map<string, Buffer>> {
    const placeOf = (path: string): string => toRepositoryPath(this.project, path);
    const wanted = paths.filter((path) => !/[\n\0]|^\.\.?\//.test(placeOf(path)));
    const contents = await this.readBlobs(wanted.map((path) => `${tree}:${placeOf(path)}`));
    return new Map(wanted.flatMap((path, at) => (contents[at] ? [[path, contents[at]]] : [])));
  }

  /** Undefined for each name that is no blob's. */
  async readBlobs(names: string[]): Promise<(Buffer | undefined)[]> {
    const input = names.map((name) => `${name}\n`).join("");
    const output = await this.git.bytes(["cat-file", "--batch"], { input });
    let at = 0;
    return names.map(() => {
      const start = output.indexOf("\n", at) + 1;
      const [, type, size] = output.toString("utf8", at, start).match(/^\w+ (\w+) (\d+)\n/) ?? [];
      at = type ? start + Number(size) + 1 : start;
      return type === "blob" ? output.subarray(start, start + Number(size)) : undefined;
    });
  }

  async paths(tree: Tree): Promise<string[]> {
    return this.git.list(["ls-tree", "-r", "-z", "--name-only", tree]);
  }

  async changes(from: Tree, to: Tree): Promise<Change[]> {
    if (from === to) return [];
    const fields = await this.git.list(["diff-tree", "-r", "-z", "--no-renames", from, to]);
    const changes: Change[] = [];
    for (let at = 0; at < fields.length; at += 2) {
      const [oldMode = "", newMode = "", oldBlob = "", newBlob = ""] = (fields[at] ?? "").slice(1).split(" ");
      const path = fields[at + 1] ?? "";
      changes.push({
        path,
        before: { path, mode: oldMode, blob: oldBlob },
        after: { path, mode: newMode, blob: newBlob },
      });
    }
    return changes;
  }

  /** A patch that `git apply` takes, for the files under `folder` and with paths relative to it. */
  async diff(from: Tree, to: Tree, folder = this.project.prefix): Promise<string> {
    const within = folder ? [`--relative=${folder}/`] : [];
    const write = (context: number, ...settings: string[]): Promise<Buffer> =>
      this.git.bytes([
        ...["core.quotePath=false", ...settings].flatMap((setting) => ["-c", setting]),
        ...["diff-tree", "-r", `--unified=${context}`, "--binary", ...within, from, to],
      ]);
    const patch = await write(3);
    if (isUtf8(patch)) return patch.toString();
    // Records are JSON, which other encodings would not survive as text. Less context often avoids them.
    const forms = [patch, await write(1), await write(3, this.asBinary)].map(splitByFile);
    return forms[0]?.map((_, at) => forms.map((form) => form[at] as Buffer).find(isUtf8)).join("") ?? "";
  }

  /** A patch that only deletes, and names each file by its hash instead of repeating it. */
  async deletions(from: Tree, to: Tree): Promise<string> {
    if (from === to) return "";
    return (
      await this.git.bytes(["-c", this.asBinary, "diff-tree", "-r", "-p", "--full-index", from, to])
    ).toString();
  }

  private get asBinary(): string {
    return `core.attributesFile=${join(this.gitDir, "info", "all-binary")}`;
  }

  /** The files of a tree that hold any of the given strings, by string. */
  async search(
    tree: Tree,
    strings: string[],
    { wholeWords = false } = {},
  ): Promise<Map<string, Set<string>>> {
    const found = new Map<string, Set<string>>();
    if (strings.length === 0) return found;
    const args = ["grep", "-F", "-I", "-o", "-z", ...(wholeWords ? ["-w"] : []), "-f", "-", tree];
    const { stdout } = await this.git.attempt(args, { input: strings.join("\n") });
    for (const line of stdout.toString().split("\n")) {
      const [place = "", match] = line.split("\0");
      if (match) found.set(match, (found.get(match) ?? new Set()).add(place.slice(tree.length + 1)));
    }
    return found;
  }
}

const splitByFile = (patch: Buffer): Buffer[] =>
  patch
    .toString("latin1")
    .split(/(?<=\n)(?=diff --git )/)
    .map((part) => Buffer.from(part, "latin1"));

/** Built aside and renamed, so that no other process, and no later one after a kill, sees half of it. */
async function createRepository(gitDir: string, project: Project): Promise<void> {
  mkdirSync(project.cacheDir, { recursive: true });
  const draft = mkdtempSync(`${gitDir}-`);
  const git = Git.isolated(draft);
  await git.bytes(["init", "--quiet", "--bare", "--template=", `--object-format=${project.objectFormat}`]);
  await git.bytes(["config", "core.looseCompression", "1"]);
  mkdirSync(join(draft, "info"));
  // Byte for byte: no line-ending conversion and no filter, whatever the project's attributes ask for.
  writeFileSync(join(draft, "info", "attributes"), "* -text -filter -ident -working-tree-encoding\n");
  writeFileSync(join(draft, "info", "all-binary"), "* -diff\n");
  try {
    renameSync(draft, gitDir);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(gitDir)) throw error;
  }
}
