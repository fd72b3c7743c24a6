import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Workshop } from "../../develop/job.ts";
import type { Journal } from "../../develop/journal.ts";
import type { DevelopPass } from "../../develop/pass.ts";
import type { Order } from "../../engine/order.ts";
import { Store } from "../../engine/store.ts";
import type { Lab } from "../../proof/lab.ts";
import { cached } from "../../records/collections.ts";
import { DevelopRun, RUN_STORE, RUNS_FOLDER } from "../../records/develop.ts";
import { sha256 } from "../../records/hash.ts";
import { count } from "../../records/text.ts";
import { placeInside, shortestPath, writeAtomically } from "../../workspace/files.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import { type Context, openLab, requireOwnStore } from "../context.ts";
import { type Ending, type PassOptions, Session } from "../session.ts";
import type { Overrides } from "../settings.ts";

export const storeOfRun = ({ project }: Context, id: string): Store =>
  new Store(placeInside(project.dir, `${RUNS_FOLDER}/${id}/${RUN_STORE}`));

/** The names of the project's run folders, also of those that another tool wrote. */
export function runFolders({ project }: Context): string[] {
  const parent = join(project.dir, RUNS_FOLDER);
  const entries = existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

/** Oldest first. */
export const developRuns = (context: Context, overrides: Overrides): DevelopSession[] =>
  runFolders(context)
    .flatMap((id) => {
      const run = storeOfRun(context, id).read("run", DevelopRun);
      // A copy of a run's folder is not the run.
      return run?.id === id ? run : [];
    })
    .sort((a, b) => a.started_at.localeCompare(b.started_at))
    .map((run) => new DevelopSession(context, run, overrides));

/** A run of the develop pipeline. */
export class DevelopSession extends Session<Journal> {
  readonly command: string;
  private readonly workshop: Workshop;
  private readonly labs = new Map<Tree, Promise<Lab>>();
  private checkout?: Promise<Tree>;
  private ready?: Promise<void>;

  constructor(
    context: Context,
    readonly run: DevelopRun,
    overrides: Overrides,
  ) {
    const { project, snapshots, runners } = context;
    // The run's name tells its goal, which a researcher must not learn from the path of a workspace.
    const home = join(project.cacheDir, "develop", sha256(`${run.id} ${run.started_at}`).slice(0, 12));
    const store = storeOfRun(context, run.id);
    super(
      context,
      run.id,
      { folder: join(project.dir, RUNS_FOLDER, run.id), logs: `${RUN_STORE}/logs`, home, store },
      overrides,
    );
    this.command = `proofbook develop --run ${run.id}`;
    this.workshop = { run, store, home, snapshots, runners, labAt: (tree) => this.labAt(tree) };
  }

  async pass(options: PassOptions): Promise<DevelopPass> {
    this.ready ??= this.prepare();
    await this.ready;
    // An audit's commands look at these runs too, and most never need the pipeline.
    return (await import("../../develop/pass.ts")).passOver(this.workshop, options);
  }

  labFor(order?: Order): Promise<Lab> {
    return this.labAt(order?.spec.tree ?? this.run.base.tree);
  }

  headline({ job: { phase }, open, obstacle }: DevelopPass): string {
    const waiting = open.length ? ` ${count(open.length, "order")} open.` : "";
    return `${this.run.id}: phase ${phase.number}, ${phase.step}.${waiting}${obstacle ? `\n${obstacle}` : ""}`;
  }

  override details({ job: { phase, folder }, obstacle }: DevelopPass): object {
    return { phase: phase.number, step: phase.step, folder, branch: this.mainBranch, obstacle };
  }

  endingOf(journal: Journal): Ending {
    const phases = journal
      .all("finished")
      .map(({ phase, delivery, ticked }) => ({ phase, delivery, ticked }));
    const isAbandoned = journal.end?.is === "abandoned";
    const spent = { orders: this.store.count("orders"), decisions: journal.all("decided").length };
    return {
      isComplete: true,
      next: isAbandoned
        ? `Its folder and its branches under qrspi/${this.run.slug}/ are kept.`
        : `Merge it, for instance with \`git merge ${this.mainBranch}\`. Its description is ${shortestPath(join(this.places.folder, "pull-request.md"))}.`,
      data: { outcome: isAbandoned ? "abandoned" : "finished", phases, spent },
      lines: [
        `${this.run.id} is ${isAbandoned ? "abandoned" : "finished"}, after ${count(spent.orders, "order")} and ${count(spent.decisions, "decision")}.`,
        ...phases.map(
          ({ phase, delivery, ticked }) =>
            `  Phase ${phase}: ${ticked.length} of its criteria ticked. ${delivery}`,
        ),
      ],
    };
  }

  private get mainBranch(): string {
    return `qrspi/${this.run.slug}/main`;
  }

  private labAt(tree: Tree): Promise<Lab> {
    this.checkout ??= this.context.snapshots.take();
    return cached(this.labs, tree, async () => openLab(this.context, tree, await this.checkout));
  }

  private async prepare(): Promise<void> {
    await requireOwnStore(this.context.project, `${RUNS_FOLDER}/${this.run.id}/${RUN_STORE}`);
    // It lies with the snapshots, and so goes when they do.
    const marker = join(this.context.snapshots.gitDir, "holds", sha256(this.places.home).slice(0, 12));
    if (existsSync(marker)) return;
    await (await import("../../develop/trees.ts")).restoreTrees(this.workshop);
    writeAtomically(marker, "");
  }
}
