import { basename } from "node:path";
import pLimit from "p-limit";
import { hashDispositions } from "../../audit/results/dispositions.ts";
import { readRecord } from "../../audit/results/folder.ts";
import { readDecidedResults } from "../../audit/results/read.ts";
import { OUTPUT } from "../../records/audit.ts";
import type { Disposition } from "../../records/bug.ts";
import { badInput, knownFailureOf } from "../../records/failure.ts";
import type { AuditPage } from "../../report/html/page-data.ts";
import { AuditSession, latestAudit } from "../audit/session.ts";
import { type Context, openContext, requireOwnStore } from "../context.ts";
import { decide, requireMayRelay } from "../decide.ts";
import { develop } from "../develop/develop.ts";
import { type DevelopSession, developRuns } from "../develop/session.ts";
import { isDriven } from "../driving/roster.ts";
import { gatherAuditPage } from "../results/audit-page.ts";
import { renderDecisions, storeDisposition } from "../results/dispositions.ts";
import { type Fixed, type FixRequest, fix } from "../results/fix.ts";
import type { Overrides, Settings } from "../settings.ts";
import type { Watcher } from "../stop.ts";
import { watchAudit } from "./activity.ts";
import { watchRun } from "./develop-run.ts";
import type { LiveState, ShownRun } from "./state.ts";

interface Options extends Pick<Watcher, "onStop"> {
  overrides: Overrides;
  /** Without one, an agent may have started the page, and would know its address. */
  hasTerminal: boolean;
}

/** A replay or a rendering rests this many times as long as it took, which leaves the processor to the run that is watched. */
const REST = 4;

/** The verbs of the live page. It holds no state of a run: every answer is read from the project. */
export class LivePage {
  private latest?: { state: Promise<LiveState>; freshUntil: number };
  /** The page does not wait for one decision before it sends the next. */
  private readonly inTurn = pLimit(1);
  private rendering: { tookMs: number; timer?: NodeJS.Timeout } = { tookMs: 250 };
  private readonly ended = new Map<string, ShownRun>();
  private readonly advancing = new Set<string>();
  private readonly setbacks = new Map<string, string>();

  private constructor(
    private readonly context: Context,
    private readonly options: Options,
  ) {}

  static async open(dir: string, options: Options): Promise<LivePage> {
    const context = await openContext(dir, options.overrides);
    await requireOwnStore(context.project, `${context.settings.output}/${OUTPUT.store}`);
    return new LivePage(context, options);
  }

  state(): Promise<LiveState> {
    if (this.latest && Date.now() < this.latest.freshUntil) return this.latest.state;
    const started = Date.now();
    const latest = {
      freshUntil: Infinity,
      state: this.look().finally(() => {
        latest.freshUntil = Date.now() + REST * (Date.now() - started);
      }),
    };
    this.latest = latest;
    return latest.state;
  }

  async results(): Promise<AuditPage> {
    const context = await this.reopen();
    return gatherAuditPage(context, readDecidedResults(context.outputDir), { isShared: false });
  }

  /** Rendering the reports takes seconds where there are many bugs, so it waits for a pause in the decisions. */
  decideBug(decision: { id: string; choice: Disposition; reason?: string }): Promise<void> {
    return this.inTurn(async () => {
      await this.act((context) => storeDisposition(context, { ...decision, via: "browser" }));
      clearTimeout(this.rendering.timer);
      this.rendering.timer = setTimeout(() => this.catchUp(), REST * this.rendering.tookMs);
    });
  }

  /** Renders the reports, if a decision is waiting for that. */
  catchUp(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.rendering.timer) return;
      clearTimeout(this.rendering.timer);
      const started = Date.now();
      this.setbacks.delete(OUTPUT.dispositions);
      await this.reopen()
        .then(renderDecisions)
        .catch((error) => this.setbacks.set(OUTPUT.dispositions, messageOf(error)));
      this.rendering = { tookMs: Date.now() - started };
      this.latest = undefined;
    });
  }

  fix(request: FixRequest): Promise<Fixed> {
    return this.act((context) => fix(context, request));
  }

  /** As at a terminal, the run's agent then goes on. */
  decide({
    run,
    id,
    ...answer
  }: {
    run: string;
    id: string;
    choice: string;
    comment: string;
  }): Promise<void> {
    return this.act(async (context) => {
      const session = this.sessionOf(context, run);
      await decide(session, id, { ...answer, via: "browser" });
      this.advance(session);
    });
  }

  goOn({ run }: { run: string }): Promise<void> {
    return this.act(async (context) => this.advance(this.sessionOf(context, run)));
  }

  private async look(): Promise<LiveState> {
    const { context, options } = this;
    const { project, outputDir } = context;
    const state: LiveState = {
      project: basename(project.dir),
      runs: [],
      problems: [...this.setbacks.values()],
    };
    // One run that can't be read must not hide the others.
    const attempt = (work: () => Promise<void>): Promise<unknown> =>
      work().catch((error) => state.problems.push(messageOf(error)));

    await attempt(async () => {
      const record = readRecord(outputDir);
      const session = record?.state === "complete" ? undefined : latestAudit(context, options.overrides);
      if (record && OUTPUT.manifest in record.files)
        state.results = record.seal + hashDispositions(outputDir);
      if (session instanceof AuditSession) state.audit = await watchAudit(session);
    });
    await attempt(async () => {
      for (const session of developRuns(context, options.overrides).reverse()) {
        await attempt(async () => {
          const run = this.ended.get(session.id) ?? (await watchRun(session));
          if (run.ending) this.ended.set(run.id, run);
          run.activity.isRunning ||= this.advancing.has(run.id);
          state.runs.push(run);
        });
      }
    });
    return state;
  }

  private advance({ id, context: { project, settings } }: DevelopSession): void {
    if (settings.agent === undefined || !isDriven(settings.agent) || this.advancing.has(id)) return;
    this.advancing.add(id);
    this.setbacks.delete(id);
    develop(project.dir, { ...this.options, run: id, choices: {} })
      .then(({ paused }) => paused && this.setbacks.set(id, `Paused. ${paused.agent}: ${paused.message}`))
      .catch((error) => this.setbacks.set(id, messageOf(error)))
      .finally(() => this.advancing.delete(id));
  }

  private sessionOf(context: Context, id: string): DevelopSession {
    const session = developRuns(context, this.options.overrides).find((run) => run.id === id);
    if (!session) throw badInput(`There is no run "${id}" any more. Reload the page.`);
    this.requirePerson(session.context.settings);
    return session;
  }

  private async act<T>(work: (context: Context) => Promise<T>): Promise<T> {
    const context = await this.reopen();
    this.requirePerson(context.settings);
    return work(context).finally(() => {
      this.latest = undefined;
    });
  }

  private requirePerson(settings: Settings): void {
    if (!this.options.hasTerminal) requireMayRelay(settings);
  }

  /** A context remembers the project's files as it first saw them, and the page may be open for days. */
  private reopen(): Promise<Context> {
    return openContext(this.context.project.dir, this.options.overrides);
  }
}

export const messageOf = (error: unknown): string =>
  knownFailureOf(error)?.message ?? `Internal error. Please report it.\n${(error as Error)?.stack ?? error}`;
