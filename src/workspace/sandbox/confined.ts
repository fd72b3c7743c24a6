import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { Grants } from "../../records/grants.ts";
import { printable } from "../../records/text.ts";
import { isInside, realPath } from "../files.ts";
import type { ProcessResult } from "../process.ts";
import type { Snapshots, Tree } from "../snapshots.ts";
import type { Workspace } from "../workspace.ts";
import type { Confinement, Sandbox } from "./confinement.ts";
import { refreshCopies } from "./copies.ts";
import { requireAnswers } from "./endpoints.ts";
import { grantedEnvironment, locateGrants } from "./granted.ts";
import { isTooWide } from "./reach.ts";
import { type Redact, redactor } from "./secrets.ts";
import { useService } from "./service.ts";
import { findSupplies, type Supplies } from "./supplies.ts";
import { findToolchains, scrubbedEnvironment, type Toolchains } from "./toolchains.ts";
import { inTurn, sharedThings } from "./turns.ts";

export interface Command {
  argv: string[];
  env?: Record<string, string>;
}

interface RunOptions {
  /** From the repository's root. */
  dir: string;
  deadlineMs: number;
  /** Keeps what the command writes to the workspace's build cache. Never for code that a claim brought. */
  keepCache?: boolean;
  input?: Uint8Array;
}

/** Runs a project's code in workspaces, inside the sandbox, with what the user granted and no more. */
export class Confined {
  private readonly toolchains: Toolchains;
  private readonly grantedEnv: Record<string, string>;
  private readonly redact: Redact;
  private readonly shared: string[];
  private service?: Promise<void>;

  private constructor(
    private readonly snapshots: Snapshots,
    readonly sandbox: Sandbox,
    readonly grants: Grants,
    readonly supplies: Supplies,
  ) {
    const { project } = snapshots;
    this.toolchains = findToolchains(project.root);
    this.grantedEnv = grantedEnvironment(grants);
    this.redact = redactor(this.grantedEnv, [
      ...grants.paths,
      ...supplies.files.map((path) => join(project.root, path)),
    ]);
    this.shared = sharedThings(project, sandbox, grants);
  }

  static async open(snapshots: Snapshots, tree: Tree, sandbox: Sandbox, given: Grants): Promise<Confined> {
    const { root } = snapshots.project;
    const grants = locateGrants(given, snapshots.project);
    const supplies = await findSupplies(snapshots, tree, [...grants.paths, ...grants.envFiles]);
    const folders = supplies.folders.filter((path) => !isTooWide(realPath(join(root, path)) ?? root, root));
    return new Confined(snapshots, sandbox, grants, { ...supplies, folders });
  }

  /** Commands that share the machine's ports or a service would disturb each other. */
  get takesTurns(): boolean {
    return this.shared.length > 0;
  }

  async checkOut(workspace: Workspace, tree: Tree): Promise<void> {
    await workspace.checkOut(tree, this.supplies);
    if (!this.sandbox.overlays) await refreshCopies(workspace, this.snapshots.project.root, this.supplies);
  }

  /** Where commands see the root of the repository. */
  rootFor(workspace: Workspace): string {
    return this.sandbox.standsInForOrigin ? this.snapshots.project.root : workspace.folder;
  }

  /** The variables with which a bare `python` or `tsc` is the project's own, as in its developer's shell. */
  activation(workspace: Workspace): Record<string, string> {
    const { root, prefix } = this.snapshots.project;
    const bins = this.supplies.folders
      .filter((folder) => isInside(join(root, folder, ".."), join(root, prefix)))
      .sort((a, b) => b.length - a.length)
      .map((folder) => join(folder, existsSync(join(root, folder, "pyvenv.cfg")) ? "bin" : ".bin"))
      .filter((bin) => existsSync(join(root, bin)))
      .map((bin) => join(this.rootFor(workspace), bin));
    return { PATH: [...bins, process.env.PATH].join(delimiter) };
  }

  /** Throws `ServiceDown` where a granted port or socket does not answer, before the command or after it. */
  async run(workspace: Workspace, command: Command, options: RunOptions): Promise<ProcessResult> {
    this.service ??= useService(this.grants, this.snapshots.project.dir, this.redact);
    await this.service;
    const spec = {
      argv: command.argv,
      cwd: join(this.rootFor(workspace), options.dir),
      env: {
        ...scrubbedEnvironment(),
        ...(this.sandbox.standsInForOrigin ? {} : { TMPDIR: join(workspace.scratch, "tmp") }),
        ...this.grantedEnv,
        ...command.env,
      },
      deadlineMs: options.deadlineMs,
      input: options.input,
    };
    return inTurn(this.shared, async () => {
      await requireAnswers(this.grants);
      const result = await this.sandbox.run(spec, this.confine(workspace, options));
      await requireAnswers(this.grants);
      return result;
    });
  }

  /** Output fit to store and to show: no granted secret, no path of this machine, no terminal codes. */
  clean(workspace: Workspace, output: string): string {
    const replacements = [
      [workspace.scratch, "<scratch>"],
      [workspace.cache, "<cache>"],
      ...[workspace.folder, this.snapshots.project.root].flatMap((root) => [
        [`file://${encodeURI(root)}/`, ""],
        [`${root}/`, ""],
      ]),
      [workspace.folder, "."],
      [this.snapshots.project.root, "."],
      [`${homedir()}/`, "~/"],
    ].filter(([from = ""]) => from.length > 2);
    return replacements.reduce(
      (text, [from = "", to = ""]) => text.replaceAll(from, to),
      this.redact(printable(output)),
    );
  }

  private confine(workspace: Workspace, options: RunOptions): Confinement {
    const origin = this.snapshots.project.root;
    const { overlays } = this.sandbox;
    const inPlace = (path: string): Confinement["disposable"][number] => ({ source: path, target: path });
    const installed = this.supplies.folders.flatMap((path) => {
      const source = realPath(join(origin, path));
      return source ? [{ source, target: join(origin, path) }] : [];
    });
    const keepCache = options.keepCache || !overlays;
    const shared = [...this.toolchains.caches, ...this.supplies.outside];
    return {
      workspace: workspace.folder,
      origin,
      writable: [workspace.scratch, ...(keepCache ? [workspace.cache] : [])],
      readable: [
        ...this.toolchains.programs,
        ...(overlays ? [] : shared),
        ...this.grants.paths.filter((path) => !isInside(origin, path)),
        join(this.snapshots.gitDir, "objects"),
      ],
      disposable: overlays
        ? [...installed, ...[...shared, ...(keepCache ? [] : [workspace.cache])].map(inPlace)]
        : [],
      grants: this.grants,
    };
  }
}
