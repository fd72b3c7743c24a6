import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { cached, groupBy } from "../records/collections.ts";
import { ancestorsOf, readTextInside } from "../workspace/files.ts";

/** A repository's files as one tree has them. Paths start at the repository's root. */
export class Files {
  private readonly known: Set<string>;
  private readonly texts = new Map<string, string | undefined>();
  private readonly children = new Map<string, Map<string, string[]>>();
  private readonly packages = new Map<string, Package>();

  constructor(
    /** Where the tree is checked out. */
    readonly folder: string,
    readonly paths: readonly string[],
    /** The user's checkout, which also has what is installed. */
    readonly origin: string,
  ) {
    this.known = new Set(paths);
  }

  has(path: string): boolean {
    return this.known.has(path);
  }

  read(path: string): string | undefined {
    return cached(this.texts, path, () => (this.has(path) ? readTextInside(this.folder, path) : undefined));
  }

  /** Each folder is picked out of its parent, so that a monorepo's packages don't each go through every path. */
  under(dir: string): readonly string[] {
    if (!dir) return this.paths;
    const parent = dir.slice(0, Math.max(0, dir.lastIndexOf("/")));
    const skip = parent ? parent.length + 1 : 0;
    const children = cached(this.children, parent, () =>
      groupBy(this.under(parent), (path) => path.slice(0, `${path}/`.indexOf("/", skip))),
    );
    return children.get(dir) ?? [];
  }

  packageAt(dir: string): Package {
    return cached(this.packages, dir, () => new Package(this, dir));
  }
}

/** One folder of a repository, as a runner sees it. Paths start at that folder. */
export class Package {
  private listed?: string[];

  constructor(
    readonly repository: Files,
    /** From the repository's root; empty for the root itself. */
    readonly dir: string,
  ) {}

  get files(): string[] {
    const skip = this.dir ? this.dir.length + 1 : 0;
    this.listed ??= this.repository.under(this.dir).map((path) => path.slice(skip));
    return this.listed;
  }

  /** This package and the folders above it, nearest first. */
  get lineage(): Package[] {
    return ancestorsOf(`${this.dir ? `${this.dir}/` : ""}.`).map((dir) => this.repository.packageAt(dir));
  }

  has(path: string): boolean {
    return this.repository.has(posix.join(this.dir, path));
  }

  read(path: string): string | undefined {
    return this.repository.read(posix.join(this.dir, path));
  }

  /** Whether the user's checkout has this path, ignored files such as installed packages included. */
  isInstalled(path: string): boolean {
    return existsSync(join(this.repository.origin, this.dir, path));
  }
}
