import { randomUUID } from "node:crypto";
import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { cannotRun } from "../records/failure.ts";
import { fingerprint } from "../records/hash.ts";
import { isInside, isUnder, readInside, realPath, statsOf } from "./files.ts";
import { type Git, nulSeparated } from "./git/git.ts";
import { EXCLUDE_OPTIONS } from "./git/listing.ts";
import { runProcess } from "./process.ts";
import type { Supplies } from "./sandbox/supplies.ts";
import type { Snapshots, Tree } from "./snapshots.ts";

/**
 * A disposable checkout of a snapshot, outside the repository. Whatever runs in it can rewrite its `.git`,
 * so that one is only a courtesy to tools and models: our own git commands use the snapshots' repository.
 */
export class Workspace {
  /** The checked-out files. */
  readonly folder: string;
  /** Reports and temporary files of the current run. */
  readonly scratch: string;
  /** Build caches, which outlive a checkout. */
  readonly cache: string;
  private readonly indexFile: string;
  private readonly unreadyMark: string;
  private readonly git: Git;

  constructor(
    private readonly snapshots: Snapshots,
    readonly home: string,
  ) {
    this.folder = join(home, "tree");
    this.scratch = join(home, "scratch");
    this.cache = join(home, "cache");
    this.indexFile = join(home, "index");
    this.unreadyMark = join(home, "unready");
    this.git = snapshots.git.withIndex(this.indexFile, this.folder);
  }

  /** Its first checkout ran to the end, and it has not been deleted since. It may have been worked in. */
  get isReady(): boolean {
    return existsSync(this.folder) && existsSync(this.indexFile) && !existsSync(this.unreadyMark);
  }

  /** For one that nobody works in. False also once the snapshots that it came from are gone. */
  get isCheckedOut(): boolean {
    const commit = this.isReady && this.head();
    return Boolean(
      commit && existsSync(join(this.snapshots.gitDir, "objects", commit.replace(/^../, "$&/"))),
    );
  }

  /** Of the last checkout. A git index states it in its header, after the signature and the version. */
  get fileCount(): number {
    return readInside(this.home, this.indexFile)?.readUInt32BE(8) ?? 0;
  }

  /** Makes the folder hold exactly this tree and the supplied files, whatever was done to it before. */
  async checkOut(tree: Tree, supplies?: Supplies): Promise<void> {
    const ownGit = join(this.folder, ".git");
    // One that was ready stays so: after a kill, someone may go on working in it.
    if (!this.isReady) mkdirSync(this.unreadyMark, { recursive: true });
    for (const path of [ownGit, this.scratch, `${this.indexFile}.lock`])
      rmSync(path, { recursive: true, force: true });
    for (const path of [this.folder, join(this.scratch, "tmp"), this.cache])
      mkdirSync(path, { recursive: true });
    const kept = (supplies?.folders ?? []).map((path) => `--exclude=/${path.replace(/[*?[\\]/g, "\\$&")}`);
    const [commit] = await Promise.all([
      this.snapshots.commitOf(tree),
      this.git
        .bytes(["read-tree", "--reset", "-u", tree])
        .then(() => this.git.bytes(["clean", "-ffdxq", ...kept])),
    ]);
    for (const path of supplies?.files ?? []) {
      const [source, target] = [join(this.snapshots.project.root, path), this.vacantPlace(path)];
      if (target && existsSync(source)) copyFileSync(source, target, constants.COPYFILE_FICLONE);
    }
    for (const path of ["objects/info", "refs"]) mkdirSync(join(ownGit, path), { recursive: true });
    writeFileSync(join(ownGit, "objects/info/alternates"), `${join(this.snapshots.gitDir, "objects")}\n`);
    copyFileSync(this.indexFile, join(ownGit, "index"));
    const { objectFormat } = this.snapshots.project;
    const config = `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${objectFormat}\n`;
    if (objectFormat !== "sha1") writeFileSync(join(ownGit, "config"), config);
    writeFileSync(join(ownGit, "HEAD"), `${commit}\n`);
    rmSync(this.unreadyMark, { recursive: true, force: true });
  }

  /** Where the sandbox can't mount installed packages, the workspace keeps a copy. A link would leak writes. */
  async copyInstalled(supplies: Supplies): Promise<void> {
    for (const path of supplies.folders) {
      const source = realPath(join(this.snapshots.project.root, path));
      if (!source) continue;
      const stampFile = join(this.home, `installed-${fingerprint(path).slice(0, 12)}`);
      // Package managers touch one of these whenever they change what is installed.
      const stamp = fingerprint(
        [source, join(source, ".package-lock.json"), join(source, "bin")].map((p) => statsOf(p)?.mtimeMs),
      );
      if (readInside(this.home, stampFile)?.toString() !== stamp) {
        rmSync(join(this.folder, path), { recursive: true, force: true });
      }
      const target = this.vacantPlace(path);
      if (!target) continue;
      const draft = join(this.scratch, "installing");
      const copy = await runProcess({
        argv: ["cp", "-a", source, draft],
        cwd: this.home,
        env: process.env,
        deadlineMs: 30 * 60_000,
      });
      if (copy.exitCode !== 0) throw cannotRun(`Could not copy ${path} into a workspace: ${copy.stderr}`);
      renameSync(draft, target);
      writeFileSync(stampFile, stamp);
    }
  }

  /** The tree that the folder holds now, without ignored or supplied files. */
  async capture(base: Tree, supplies: Supplies): Promise<Tree> {
    const supplied = [...supplies.folders, ...supplies.files];
    return this.snapshots.build(
      base,
      async (git) => {
        await git.bytes(["add", "--update"]);
        const added = (await git.list(["ls-files", "-z", "--others", ...EXCLUDE_OPTIONS])).filter(
          (path) => !path.endsWith("/") && !supplied.some((folder) => isUnder(folder, path)),
        );
        await git.bytes(["update-index", "--add", "--replace", "-z", "--stdin"], {
          input: nulSeparated(added),
        });
      },
      this.folder,
    );
  }

  /** Whether it may hold the only copy of something: an edit, a new file, or anything staged or committed. */
  async holdsWork(): Promise<boolean> {
    if (!existsSync(this.folder) || existsSync(this.unreadyMark)) return false;
    const objects = join(this.folder, ".git", "objects");
    if (statsOf(objects)?.isDirectory() && readdirSync(objects).some((name) => name !== "info")) return true;
    // Where git can't tell, it is kept.
    return (await this.git.ask(["ls-files", "--modified", "--others", ...EXCLUDE_OPTIONS])) !== "";
  }

  /** Gives it up. Its files go among the spares, since resetting them is far cheaper than deleting and writing all. */
  retire(spares: string): void {
    if (!existsSync(this.home)) return;
    // First, so that what a kill leaves of it is never taken for a workspace in which files were deleted.
    for (const path of [this.unreadyMark, spares]) mkdirSync(path, { recursive: true });
    rmSync(this.cache, { recursive: true, force: true });
    tryMove(this.home, join(spares, randomUUID()));
  }

  /** Takes over a spare's files, if it has none of its own. It is not ready until it is checked out. */
  adopt(spares: string): void {
    if (existsSync(this.home) || !existsSync(spares)) return;
    mkdirSync(dirname(this.home), { recursive: true });
    readdirSync(spares).some((name) => tryMove(join(spares, name), this.home));
  }

  private head(): string | undefined {
    return readInside(this.folder, join(this.folder, ".git", "HEAD"))
      ?.toString()
      .trim();
  }

  /** A free path to write to, unless a link in the tree would lead the write outside the workspace. */
  private vacantPlace(path: string): string | undefined {
    const target = join(this.folder, path);
    let ancestor = dirname(target);
    while (!statsOf(ancestor)) ancestor = dirname(ancestor);
    if (statsOf(target) || !isInside(this.folder, realPath(ancestor) ?? "/")) return undefined;
    if (!statsOf(ancestor)?.isDirectory()) return undefined;
    mkdirSync(dirname(target), { recursive: true });
    return target;
  }
}

/** False if another process was quicker. */
function tryMove(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}
