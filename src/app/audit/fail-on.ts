import { isAtLeast, newBugs } from "../../audit/results/novelty.ts";
import { readDecidedResults } from "../../audit/results/read.ts";
import type { Severity } from "../../records/bug.ts";
import { EXIT, type ExitCode } from "../../records/failure.ts";
import { count, listSome } from "../../records/text.ts";
import type { Audited } from "./audit.ts";

interface Threshold {
  severity: Severity;
  /** The new, undismissed bugs that meet it. */
  bugs: string[];
  message: string;
  exitCode: ExitCode;
}

/** Whether an audit may be green. It may not unless it read today's files to the end. */
export async function failOn(audited: Audited, severity: Severity): Promise<Threshold> {
  const { context } = audited.session;
  const found = audited.pass.result ? await newBugs(context, readDecidedResults(context.outputDir)) : [];
  const bugs = found.filter((bug) => isAtLeast(bug, severity)).map(({ id }) => id);
  const level = `of severity ${severity}${severity === "HIGH" ? "" : " or above"}`;
  const [exitCode, message] = bugs.length
    ? [EXIT.refused, `Failed: ${count(bugs.length, "new bug")} ${level} (${listSome(bugs, 8)}).`]
    : audited.status.state !== "done" || audited.behind
      ? [EXIT.incomplete, "Not passed: the audit of today's files is not complete."]
      : [EXIT.done, `Passed: no new bug ${level}.`];
  return { severity, bugs, message, exitCode };
}
