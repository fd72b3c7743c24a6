import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isStillGathering } from "../../audit/intent/gather.ts";
import { seeded } from "../../audit/playbook/imported.ts";
import { announce } from "../../audit/results/publish.ts";
import { inheritance } from "../../audit/results/read.ts";
import { readChange } from "../../audit/since/change.ts";
import { type EngineOptions, retry } from "../../engine/engine.ts";
import type { AuditRun } from "../../records/audit.ts";
import type { Base } from "../../records/change.ts";
import { badInput } from "../../records/failure.ts";
import { fingerprint } from "../../records/hash.ts";
import { PHASE, Plan } from "../../records/plan.ts";
import { Scope } from "../../records/settings.ts";
import type { OutsideFile } from "../../records/survey.ts";
import { compactTime } from "../../records/text.ts";
import { describeSnapshot } from "../../workspace/git/restore.ts";
import { openSandbox } from "../../workspace/sandbox/sandbox.ts";
import { tidyUp } from "../clean.ts";
import type { Context } from "../context.ts";
import { chooseAgent, isDriven } from "../driving/roster.ts";
import { retireRun } from "../results/archive.ts";
import type { Overrides, Settings } from "../settings.ts";
import { hasOutsideFiles, requireWebAccess } from "./documents.ts";
import { type PlanRequest, planFor } from "./plan.ts";
import { AuditSession, isSuperseded, runsOf } from "./session.ts";

export interface RunRequest extends Pick<EngineOptions, "onProgress">, PlanRequest {
  /** Archives an unfinished run, and starts a new one on today's files. */
  restart?: boolean;
  /** Begins with an order to bring outside documents from the web. */
  gatherDocs?: boolean;
  overrides: Overrides;
}

/** The run to go on with: the open one, the finished one if nothing has changed, or a new one on `tree`. */
export async function chooseRun(
  context: Context,
  tree: string,
  outside: OutsideFile[],
  request: RunRequest,
  asked?: Base,
): Promise<AuditSession> {
  const withAgent = (settings: Settings, gathers?: boolean): Overrides => {
    const agent = chooseAgent(settings, (text) => request.onProgress?.({ type: "notice", text }));
    if (request.overrides.budget !== undefined && !isDriven(agent)) {
      throw badInput(
        `--budget limits what proofbook itself spends, and with --agent ${agent} it calls no model. Drop one of the two.`,
      );
    }
    if (gathers) requireWebAccess(agent);
    return { ...request.overrides, agent };
  };
  const runs = runsOf(context);
  const latest = runs.at(runs.end);
  const withModel = context.settings.agent !== "none";
  let plan = planFor(request, context.settings.effort);
  let base = asked;
  let sample: string | undefined;
  const session = latest && new AuditSession(context, latest, request.overrides);
  if (
    session &&
    !isSuperseded(context, latest) &&
    (latest.with_model || !withModel) &&
    (latest.gather_docs || !request.gatherDocs) &&
    (await session.restore())
  ) {
    const { result, failures } = await session.pass({ runsTests: false, onProgress: request.onProgress });
    const sameTree = latest.snapshot.tree === tree && hasOutsideFiles(context, latest, outside);
    const isUnfinished = !result || (sameTree && failures > 0);
    // An unfinished run keeps its scope, unless this very command gives one.
    const givesScope =
      !isUnfinished || (request.overrides.include ?? request.overrides.exclude) !== undefined;
    if (isUnfinished ? !request.restart : latest.last_phase < PHASE.verify || request.nextIteration)
      base ??= latest.since;
    const isRescoped =
      base?.commit !== latest.since?.commit ||
      (givesScope && fingerprint(latest.scope) !== fingerprint(Scope.parse(context.settings)));
    const isContinued = isUnfinished ? !request.restart : sameTree;
    if (sameTree || isUnfinished || latest.last_phase < PHASE.verify || request.nextIteration) {
      plan = planFor(request, context.settings.effort, { ...latest, hasEnded: !isUnfinished });
      sample = request.restart ? undefined : latest.sample;
    }
    const isResampled = request.restart && !plan.with_seeds;
    if (!isRescoped && !isResampled && isContinued && fingerprint(plan) === fingerprint(Plan.parse(latest))) {
      if (failures > 0) retry(session.store, latest.id);
      // A finished run needs no agent.
      return result && failures === 0
        ? session
        : new AuditSession(
            context,
            latest,
            withAgent(session.context.settings, isStillGathering(session.store, latest)),
          );
    }
  }

  // Nothing is written unless there is an agent, and tests will be able to run.
  const overrides = withAgent(context.settings, request.gatherDocs);
  await openSandbox(context.settings.sandbox);
  const run = {
    ...(await pinRun(context, tree, withModel, plan)),
    ...plan,
    ...(base && { since: await readChange(context.snapshots, base, tree) }),
    ...(!plan.with_seeds && { sample: sample ?? randomBytes(4).toString("hex") }),
    outside,
    gather_docs: Boolean(request.gatherDocs),
  };
  await retireRun(context);
  announce(context.outputDir, run);
  runs.append(run);
  const started = new AuditSession(context, run, overrides);
  await started.restore();
  const homes = dirname(started.places.home);
  const replaced = readdirSync(homes).flatMap((id) => (id.startsWith(run.id) ? [] : join(homes, id)));
  const text = await tidyUp(context.project, replaced);
  if (text) request.onProgress?.({ type: "notice", text });
  return started;
}

export async function pinRun(
  context: Context,
  tree: string,
  withModel: boolean,
  plan: Plan,
): Promise<Omit<AuditRun, "outside" | "gather_docs" | "since" | keyof Plan>> {
  const { outputDir, snapshots } = context;
  const now = new Date();
  return {
    id: `${compactTime(now)}-${randomBytes(2).toString("hex")}`,
    started_at: now.toISOString(),
    with_model: withModel,
    scope: Scope.parse(context.settings),
    ...(await describeSnapshot(snapshots, tree)),
    ...seeded(outputDir, inheritance(outputDir), plan.with_seeds),
  };
}
