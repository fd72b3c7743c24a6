import { type Audited, type AuditRequest, audit } from "../app/audit/audit.ts";
import { dryRun } from "../app/audit/dry-run.ts";
import { failOn } from "../app/audit/fail-on.ts";
import type { PlanRequest } from "../app/audit/plan.ts";
import { saveRecording } from "../app/audit/recording.ts";
import { openContext } from "../app/context.ts";
import { standingData } from "../app/status.ts";
import { describeEstimate } from "../audit/estimate.ts";
import type { Severity } from "../records/bug.ts";
import { EXIT } from "../records/failure.ts";
import { formatAmount } from "../records/spending.ts";
import { count } from "../records/text.ts";
import { summariseSkipped } from "../report/skipped.ts";
import { type AgentFlags, overridesWithAgent } from "./agent-options.ts";
import { withProgress } from "./progress.ts";
import type { Response } from "./respond.ts";
import { standingLines } from "./standing.ts";
import { exitOnStop, stopCommand } from "./stop.ts";

type AuditFlags = AgentFlags &
  Partial<Record<"parallel" | "kill" | "dryRun", boolean>> &
  PlanRequest &
  Pick<AuditRequest, "recording" | "restart" | "wait" | "allowUnproven" | "requireDocs" | "gatherDocs"> & {
    fullRun?: boolean;
    withSeeds?: boolean;
    record?: string;
    failOn?: Severity;
  };

export async function auditCommand(given: string[], flags: AuditFlags): Promise<Response> {
  const dirs = given.length ? given : ["."];
  const one = (dir: string): Promise<Response> =>
    flags.kill ? stopCommand(dir) : flags.dryRun ? dryRunOne(dir, flags) : auditOne(dir, flags);
  // A mistyped folder is found before any other has cost something.
  if (dirs.length > 1) await Promise.all(dirs.map((dir) => openContext(dir, overridesWithAgent(flags))));
  const responses = flags.parallel ? await Promise.all(dirs.map(one)) : [];
  if (!flags.parallel) for (const dir of dirs) responses.push(await one(dir));
  const [first] = responses;
  if (first && responses.length === 1) return first;
  return {
    data: { audits: responses.map(({ data }, at) => ({ dir: dirs[at], ...(data as object) })) },
    lines: responses.flatMap(({ lines }, at) => [`== ${dirs[at]}`, ...lines, ""]),
    exitCode: responses.find(({ exitCode }) => exitCode !== EXIT.done)?.exitCode ?? EXIT.done,
  };
}

const planRequest = ({
  effort,
  fullRun,
  phase,
  nextIteration,
  strategy,
  benchmarkMode,
  seeds,
  withSeeds,
  since,
}: AuditFlags): PlanRequest => ({
  effort: fullRun ? "deep" : effort,
  phase,
  nextIteration,
  strategy,
  benchmarkMode,
  since,
  // Commander makes `seeds` true where neither flag is given.
  seeds: seeds === false ? false : withSeeds,
});

async function auditOne(dir: string, flags: AuditFlags): Promise<Response> {
  const { recording, restart, wait, allowUnproven, requireDocs, gatherDocs } = flags;
  const onStop = exitOnStop("proofbook audit", flags);
  const audited = await withProgress((onProgress) =>
    audit(dir, {
      ...planRequest(flags),
      recording,
      restart,
      wait,
      allowUnproven,
      requireDocs,
      gatherDocs,
      overrides: overridesWithAgent(flags),
      onProgress,
      onStop,
    }),
  );
  if (flags.record) saveRecording(flags.record, audited.pass);
  const threshold = flags.failOn && (await failOn(audited, flags.failOn));
  return {
    data: { ...standingData(audited), agent: audited.agent, paused: audited.paused, failOn: threshold },
    lines: [
      ...notesOn(audited).flatMap((note) => [note, ""]),
      ...standingLines(audited),
      ...(threshold ? ["", threshold.message] : []),
    ],
    exitCode: threshold?.exitCode ?? (audited.status.state === "done" ? EXIT.done : EXIT.incomplete),
  };
}

const notesOn = ({ agent, behind, paused }: Audited): string[] =>
  [
    agent === "recorded" &&
      "The model's answers were replayed from a recording, so nothing was spent. Every test was run just now.",
    behind &&
      "Files have changed since this run began. It stays on its snapshot, and the next audit takes up the changes; --restart does so now.",
    paused !== undefined && `Paused. ${paused.agent}: ${paused.message}`,
  ].filter((note) => note !== false);

async function dryRunOne(dir: string, flags: AuditFlags): Promise<Response> {
  const plan = await dryRun(await openContext(dir, overridesWithAgent(flags)), planRequest(flags));
  const lines = [
    `An audit would read ${count(plan.lines, "line")} in ${count(plan.units, "unit")}.`,
    ...summariseSkipped(plan.skipped).map(({ place, reason }) => `  Skipped ${place}: ${reason}`),
    ...plan.misfits,
    "",
    ...plan.estimates.map(
      (estimate) =>
        `  ${estimate.effort.padEnd(8)}  ${describeEstimate(estimate)}${estimate.effort === plan.effort ? " (this one)" : ""}`,
    ),
    "",
    "Code with many bugs takes more, and units that an earlier audit read take nothing.",
    plan.budget
      ? `The budget is ${formatAmount(plan.budget)}. If that runs out, the riskiest units will be done.`
      : "There is no budget.",
  ];
  return { data: plan, lines, exitCode: EXIT.done };
}
