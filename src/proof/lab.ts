import { availableParallelism } from "node:os";
import { cached } from "../records/collections.ts";
import type { Grants } from "../records/grants.ts";
import {
  combineRuns,
  type Probe,
  probeSuite,
  runSuite,
  type Site,
  type TestRun,
} from "../runners/execute.ts";
import { Files } from "../runners/package.ts";
import type { Runner } from "../runners/runner.ts";
import { type Suite, SuiteMap, suiteId } from "../runners/suites.ts";
import { ancestorsOf, isUnder } from "../workspace/files.ts";
import { WorkspacePool } from "../workspace/pool.ts";
import { Confined } from "../workspace/sandbox/confined.ts";
import type { Sandbox } from "../workspace/sandbox/confinement.ts";
import type { Snapshots, Tree } from "../workspace/snapshots.ts";
import type { Workspace } from "../workspace/workspace.ts";

interface LabSettings {
  runners: readonly Runner[];
  sandbox: Sandbox;
  grants: Grants;
  /** For one run of a claim's tests. Unset, the runner's default applies. */
  testTimeoutSeconds?: number;
  suiteTimeoutSeconds: number;
}

/** Some test files of one suite, from the repository's root; with no files named, the whole suite. */
export interface Selection {
  suite: Suite;
  files?: string[];
}

/** Where claims against one base tree are tried. */
export class Lab {
  private readonly pool: WorkspacePool;
  private readonly probes = new Map<string, Promise<Probe>>();

  private constructor(
    readonly snapshots: Snapshots,
    readonly base: Tree,
    readonly settings: LabSettings,
    readonly confined: Confined,
    /** What the user's ignored build output was made from. */
    private readonly checkout: Tree,
  ) {
    this.pool = new WorkspacePool(snapshots, confined.takesTurns ? 1 : Math.min(availableParallelism(), 8));
  }

  static async open(snapshots: Snapshots, base: Tree, settings: LabSettings, checkout = base): Promise<Lab> {
    const confined = await Confined.open(snapshots, checkout, settings.sandbox, settings.grants);
    return new Lab(snapshots, base, settings, confined, checkout);
  }

  /** Lends a workspace for a series of runs. */
  withBench<T>(work: (bench: Bench) => Promise<T>): Promise<T> {
    return this.pool.borrow((workspace) => work(this.benchIn(workspace)));
  }

  private benchIn(workspace: Workspace): Bench {
    const { snapshots, confined, settings } = this;
    const views = new Map<Tree, Promise<Pick<Site, "files" | "changed">>>();
    const siteAt = async (tree: Tree): Promise<Site> => {
      const view = cached(views, tree, async () => ({
        files: new Files(workspace.folder, await snapshots.paths(tree), snapshots.project.root),
        changed: (await snapshots.changes(this.checkout, tree)).map(({ path }) => path),
      }));
      const [seen] = await Promise.all([view, confined.checkOut(workspace, tree)]);
      return { confined, workspace, ...seen };
    };
    return {
      workspace,
      suitesAt: async (tree) =>
        new SuiteMap(settings.runners, (await siteAt(tree)).files, snapshots.project.prefix),
      // Once per workspace, because it also fills that workspace's build cache.
      probe: (suite) =>
        cached(this.probes, `${workspace.home} ${suiteId(suite)}`, async () => {
          const site = await siteAt(this.base);
          // A test patch may bring a package of its own.
          const dir = [suite.dir, ...ancestorsOf(suite.dir)].find((folder) =>
            site.files.paths.some((path) => isUnder(folder, path)),
          );
          return probeSuite(site, { ...suite, dir: dir ?? "" });
        }),
      async run(tree, selections, deadlineMs) {
        const runs: TestRun[] = [];
        for (const { suite, files } of selections)
          runs.push(await runSuite(await siteAt(tree), suite, files, deadlineMs));
        return combineRuns(runs);
      },
    };
  }
}

/** One workspace. Every call starts from a clean checkout. */
export interface Bench {
  workspace: Workspace;
  /** The answer reads the workspace, so it holds only until the next call. */
  suitesAt(tree: Tree): Promise<SuiteMap>;
  probe(suite: Suite): Promise<Probe>;
  run(tree: Tree, selections: readonly Selection[], deadlineMs: number): Promise<TestRun>;
}
