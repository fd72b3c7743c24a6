import { join } from "node:path";
import type { Audit } from "../../audit/context.ts";
import { rewriteReport } from "../../audit/results/edits.ts";
import { readRecord } from "../../audit/results/folder.ts";
import { type Pass, runPass } from "../../engine/engine.ts";
import type { PhaseUsage } from "../../engine/meter.ts";
import { type Log, Store } from "../../engine/store.ts";
import type { Lab } from "../../proof/lab.ts";
import { type AuditResult, AuditRun, OUTPUT } from "../../records/audit.ts";
import { cached } from "../../records/collections.ts";
import { badInput, cannotRun } from "../../records/failure.ts";
import { count } from "../../records/text.ts";
import { renderProgress } from "../../report/progress.ts";
import { Files } from "../../runners/package.ts";
import { placeInside, readTextInside } from "../../workspace/files.ts";
import { restoreSnapshot } from "../../workspace/git/restore.ts";
import { withLock } from "../../workspace/locks.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { type Context, openLab, requireOwnStore } from "../context.ts";
import { type Ending, type PassOptions, Session } from "../session.ts";
import type { Overrides } from "../settings.ts";
import { auditEnding } from "./ending.ts";

export const storeOf = ({ outputDir }: Context): Store => new Store(placeInside(outputDir, OUTPUT.store));

export const runsOf = (context: Context): Log<AuditRun> => storeOf(context).log("runs", AuditRun);

/** The results have since come from another clone or branch, with bugs that this run has not seen. */
export function isSuperseded({ outputDir }: Context, run: AuditRun): boolean {
  const published = readRecord(outputDir);
  return published !== undefined && published.state !== "open" && published.run.id !== run.id;
}

/** The project's latest audit. An error stands for one that can't be gone on with. */
export function latestAudit(context: Context, overrides: Overrides): AuditSession | Error | undefined {
  const runs = runsOf(context);
  const run = runs.at(runs.end);
  if (!run) return undefined;
  if (!isSuperseded(context, run)) return new AuditSession(context, run, overrides);
  return badInput(
    `${context.outputDir} now holds the results of another audit, which are left alone. Start from them with \`proofbook audit\`.`,
  );
}

/** An audit run, pinned to one snapshot. */
export class AuditSession extends Session<AuditResult> {
  readonly command = "proofbook audit";
  private readonly checkout: Workspace;
  private readonly texts = new Map<string, string | undefined>();
  private openedLab?: Promise<Lab>;

  constructor(
    context: Context,
    readonly run: AuditRun,
    overrides: Overrides,
  ) {
    const home = join(context.project.cacheDir, "runs", run.id);
    const places = {
      folder: context.outputDir,
      logs: `${OUTPUT.logs}/${run.id}`,
      home,
      store: storeOf(context),
    };
    super(context, run.id, places, overrides);
    this.checkout = new Workspace(context.snapshots, join(home, "snapshot"));
  }

  labFor(): Promise<Lab> {
    this.openedLab ??= openLab(this.context, this.run.snapshot.tree);
    return this.openedLab;
  }

  /** Whether the pinned snapshot is at hand, or could be made again. */
  async restore(): Promise<boolean> {
    if (this.checkout.isCheckedOut) return true;
    await requireOwnStore(this.context.project, `${this.context.settings.output}/${OUTPUT.store}`);
    return withLock(this.checkout.home, async () => {
      if (this.checkout.isCheckedOut) return true;
      const restored = await restoreSnapshot(this.context.snapshots, this.run.snapshot, this.run.uncommitted);
      if (restored) await this.checkout.checkOut(this.run.snapshot.tree);
      return restored;
    });
  }

  async pass(options: PassOptions): Promise<Pass<AuditResult>> {
    // `exec` is called most of all, and needs neither.
    const pass = await this.passOf((await import("../../audit/pipeline.ts")).auditPipeline, options);
    if (pass.result) await (await import("../results/report.ts")).keepReportCurrent(this.context);
    return pass;
  }

  async passOf<T>(pipeline: (audit: Audit) => Promise<T>, options: PassOptions): Promise<Pass<T>> {
    if (!(await this.restore())) {
      throw cannotRun(
        "The files that this audit was pinned to are gone. Run `proofbook audit` to go on with today's; answers about unchanged code are kept.",
      );
    }
    const { run, store, checkout } = this;
    const { project, outputDir, runners, snapshots, settings } = this.context;
    const { sandbox, grants, testCommand, testTimeoutSeconds, suiteTimeoutSeconds } = settings;
    const testSettings = { sandbox, grants, testCommand, testTimeoutSeconds, suiteTimeoutSeconds };
    const read = (path: string): string | undefined =>
      cached(this.texts, path, () => readTextInside(checkout.folder, join(project.prefix, path)));
    const files = async (): Promise<Files> =>
      new Files(checkout.folder, await snapshots.paths(run.snapshot.tree), project.root);
    return runPass(
      { ...options, store, run: { id: run.id, snapshot: run.snapshot.tree, sample: run.sample } },
      (engine) =>
        pipeline({
          engine,
          run,
          project,
          outputDir,
          runners,
          testSettings,
          read,
          files,
          lab: () => this.labFor(),
        }),
    );
  }

  endingOf(result: AuditResult): Ending {
    return auditEnding(this.context, result);
  }

  headline({ orders, open }: Pass<AuditResult>): string {
    return `${count(orders.length - open.length, "order")} done, ${open.length} open.`;
  }

  override writeProgress(pass: Pass<AuditResult>, next: string, usage: PhaseUsage[]): void {
    rewriteReport(this.places.folder, OUTPUT.progress, renderProgress(this.run, pass, next, usage));
  }
}
