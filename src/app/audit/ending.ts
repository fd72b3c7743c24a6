import { join } from "node:path";
import { type AuditResult, OUTPUT } from "../../records/audit.ts";
import { type Bug, isWithheld, loggedTitle } from "../../records/bug.ts";
import { nextPhase, PHASE } from "../../records/plan.ts";
import { count } from "../../records/text.ts";
import { countProven, tallyBugs } from "../../report/audit-files.ts";
import { shortestPath } from "../../workspace/files.ts";
import type { Context } from "../context.ts";
import type { Ending } from "../session.ts";

const BUGS_LISTED = 40;

/** What an audit that ran to its end says, to a program and to a person. */
export function auditEnding({ outputDir, settings }: Context, result: AuditResult): Ending {
  const { gaps } = result;
  const brief = (bug: Bug): object => {
    const { id, verdict, severity, file, line } = bug;
    return { id, verdict, severity, title: loggedTitle(bug), ...(!isWithheld(bug) && { file, line }) };
  };
  const further =
    result.run.with_model && result.run.effort === "quick" && !result.run.since
      ? " `proofbook audit --effort standard` adds requirements, challenges the doubtful bugs and groups them by cause."
      : "";
  return {
    isComplete: gaps.length === 0,
    next:
      result.run.last_phase < PHASE.verify
        ? `Look through ${settings.output}/. \`proofbook audit --phase ${nextPhase(result.run)}\` runs the next phase, and \`proofbook audit\` all the rest.`
        : gaps.length
          ? "Remove the cause of each gap, then run `proofbook audit` to try those parts again."
          : `Open ${settings.output}/${OUTPUT.report}, or read ${settings.output}/${OUTPUT.bugs}. \`proofbook gate --rerun\` runs every proof again.${further}`,
    data: {
      bugs: result.bugs.map(({ bug }) => brief(bug)),
      contradictions: result.contradictions.map(brief),
      unproven: result.unproven.length,
      gaps,
      remarks: result.remarks,
      since: result.run.since?.commit,
      withModel: result.run.with_model,
    },
    lines: resultLines(result, shortestPath(join(outputDir, OUTPUT.report))),
    provenBugs: countProven(result.bugs),
  };
}

function resultLines(result: AuditResult, report: string): string[] {
  const { run, bugs, contradictions, unproven, units, gaps, remarks } = result;
  const all = [...bugs.map(({ bug }) => bug), ...contradictions];
  const besides = contradictions.length
    ? `, and ${count(contradictions.length, "contradiction")} that no test can show`
    : "";
  const read = units.filter((unit) => unit.read).length;
  const listed = all
    .slice(0, BUGS_LISTED)
    .map(
      (bug) =>
        `  ${bug.id}  ${bug.verdict.padEnd(10)} ${bug.severity.padEnd(6)}  ${loggedTitle(bug)}${isWithheld(bug) ? "" : ` (${bug.file}:${bug.line})`}`,
    );
  return [
    `The audit ${run.since ? "of the change " : ""}${gaps.length ? "is incomplete. So far it" : "is complete. It"} read ${read} of ${count(units.length, "unit")} and found ${tallyBugs(bugs)}${besides}.`,
    ...(run.with_model
      ? []
      : [
          "No model was used: documented examples were run and earlier bugs were tried again, but no code was read.",
        ]),
    ...(listed.length ? ["", ...listed] : []),
    ...(all.length > BUGS_LISTED ? [`  and ${all.length - BUGS_LISTED} more`] : []),
    ...remarks.flatMap((remark) => ["", remark]),
    ...(gaps.length ? ["", ...gaps.map((gap) => `Gap: ${gap}`)] : []),
    "",
    ...(unproven.length
      ? [
          `${count(unproven.length, "other candidate")} did not hold, and ${unproven.length === 1 ? "is" : "are"} listed apart.`,
        ]
      : []),
    `Report: ${report}`,
  ];
}
