import type { ControlResult } from "../../bench/control.ts";
import { type Pass, retry } from "../../engine/engine.ts";
import type { Log } from "../../engine/store.ts";
import type { Lab } from "../../proof/lab.ts";
import { AuditRun } from "../../records/audit.ts";
import { count } from "../../records/text.ts";
import { AuditSession, storeOf } from "../audit/session.ts";
import { type Context, openContext } from "../context.ts";
import { type Ending, type PassOptions, Session } from "../session.ts";
import type { Overrides } from "../settings.ts";
import { afterDriving, type Driven } from "../status.ts";
import { inCharge } from "../stop.ts";
import type { BenchRequest } from "./bench.ts";

const controlsOf = (context: Context): Log<AuditRun> => storeOf(context).log("controls", AuditRun);

export const controlRuns = (context: Context, overrides: Overrides): ControlSession[] =>
  controlsOf(context)
    .all()
    .map((run) => new ControlSession(new AuditSession(context, run, overrides), overrides));

/** The control's run. It borrows an audit's snapshot, lab and folders, and so meets the same conditions. */
class ControlSession extends Session<ControlResult> {
  readonly command = "proofbook bench run --control plain";
  readonly run: AuditRun;

  constructor(
    private readonly audit: AuditSession,
    overrides: Overrides,
  ) {
    super(audit.context, audit.id, audit.places, overrides);
    this.run = audit.run;
  }

  async pass(options: PassOptions): Promise<Pass<ControlResult>> {
    return this.audit.passOf((await import("../../bench/control.ts")).controlPipeline, options);
  }

  labFor(): Promise<Lab> {
    return this.audit.labFor();
  }

  endingOf(result: ControlResult): Ending {
    const next = "Repeat your `proofbook bench run` command.";
    if ("failure" in result)
      return { isComplete: false, next, data: result, lines: [`The control failed: ${result.failure}`] };
    const { entries } = result;
    return {
      isComplete: true,
      next: `${next} It scores the result.`,
      data: { reported: entries.length },
      lines: [`The control reported ${count(entries.length, "bug")}.`],
      provenBugs: entries.filter(({ proven }) => proven).length,
    };
  }

  headline({ open }: Pass<ControlResult>): string {
    return `The control has ${count(open.length, "order")} open.`;
  }
}

/** Starts or resumes the control, and takes it as far as its agent can. */
export async function control(dir: string, request: BenchRequest): Promise<Driven<ControlResult>> {
  // Every quick command loads this file to look for a run, and none needs these.
  const [{ pinRun }, { startDriving }, { planFor }, { chooseAgent, isDriven }] = await Promise.all([
    import("../audit/choose-run.ts"),
    import("../driving/driving.ts"),
    import("../audit/plan.ts"),
    import("../driving/roster.ts"),
  ]);
  const { onProgress } = request;
  const context = await openContext(dir, request.overrides);
  return inCharge(context.project, request, async () => {
    const [earlier] = controlRuns(context, request.overrides);
    const { settings } = (earlier ?? { context }).context;
    const agent = chooseAgent(settings, (text) => onProgress?.({ type: "notice", text }));
    if (!earlier) {
      const plan = planFor({ seeds: false }, "quick");
      const pinned = await pinRun(context, await context.snapshots.take(), true, plan);
      controlsOf(context).append({ ...pinned, ...plan, outside: [], gather_docs: false });
    } else if ((await earlier.pass({ runsTests: false })).failures) retry(earlier.store, earlier.id);

    const [session] = controlRuns(context, { ...request.overrides, agent }) as [ControlSession];
    session.rememberSettings();
    const driving = isDriven(agent)
      ? await startDriving(session, request, ["explore"], () => "Expect one long order.")
      : undefined;
    await session.pass({ runsTests: true, drive: driving?.drive, onProgress });
    return afterDriving(session, driving?.driver.paused);
  });
}
