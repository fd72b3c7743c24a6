import { unprovenOf } from "../../audit/conclude/unproven.ts";
import { type Finding, isClaimed } from "../../audit/finding.ts";
import { auditPipeline } from "../../audit/pipeline.ts";
import type { Pass } from "../../engine/engine.ts";
import { Meter } from "../../engine/meter.ts";
import { groupBy, unique } from "../../records/collections.ts";
import { isDismissed } from "../../records/disposition.ts";
import type { AuditSession } from "../audit/session.ts";
import type { Session } from "../session.ts";
import { isRunning } from "../stop.ts";
import type { Activity, Catch, RunningAudit } from "./state.ts";

export async function activityOf(session: Session, pass: Pass<unknown>): Promise<Activity> {
  const meter = new Meter(session.store, session.id);
  const running = await isRunning(session.context.project);
  const calls = new Map((running ? meter.unended() : []).map((call) => [call.order, call]));
  const open = new Set(pass.open);
  return {
    kinds: [...groupBy(pass.orders, ({ spec }) => spec.key.kind)].map(([kind, orders]) => ({
      kind,
      issued: orders.length,
      open: orders.filter((order) => open.has(order)).length,
    })),
    open: pass.open
      .map(({ id, spec: { title } }) => ({
        id,
        title,
        agent: calls.get(id)?.agent,
        since: calls.get(id)?.started_at,
      }))
      .sort((a, b) => Number(calls.has(b.id)) - Number(calls.has(a.id))),
    heldSteps: unique(pass.heldSteps),
    spent: meter.total(),
    isRunning: running,
    command: session.command,
  };
}

/** Undefined once the run has ended. Like `status`, it runs no test. */
export async function watchAudit(session: AuditSession): Promise<RunningAudit | undefined> {
  const catches = new Map<string, Catch>();
  const { earlier, set_aside } = session.run;
  const known = new Map([...earlier, ...set_aside].map(({ bug }) => [bug.fingerprint, bug]));
  const onTried = (findings: Finding[]): void => {
    for (const finding of findings) {
      const { candidate, duplicates } = finding;
      const prints = [candidate, ...duplicates].map(({ fingerprint }) => fingerprint);
      const before = prints.map((print) => known.get(print)).find(Boolean);
      for (const print of prints) catches.delete(print);
      if (!isClaimed(finding) || unprovenOf(finding) || (before && isDismissed(before))) continue;
      const { claim, trial, suite } = finding;
      const standing = trial.outcome === "reproduced" ? "reproduced" : suite ? "proven" : "red-then-green";
      catches.set(candidate.fingerprint, {
        ...candidate,
        standing,
        id: before?.id,
        test: claim.test,
        fix: claim.fix,
      });
    }
  };
  const pass = await session.passOf((audit) => auditPipeline({ ...audit, onTried }), { runsTests: false });
  if (pass.result) return undefined;
  return { ...(await activityOf(session, pass)), effort: session.run.effort, catches: [...catches.values()] };
}
