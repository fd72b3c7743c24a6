import { openContext } from "../app/context.ts";
import { gate } from "../app/results/gate.ts";
import { EXIT } from "../records/failure.ts";
import { hasPassed } from "../records/gate.ts";
import { renderGate } from "../report/gate.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import { whileShowing } from "./progress.ts";
import type { Response } from "./respond.ts";

export async function gateCommand(dir: string, flags: CommonFlags & { rerun?: boolean }): Promise<Response> {
  const context = await openContext(dir, overridesFrom(flags));
  const report = await whileShowing(flags.rerun ? "Running every proof again" : "Checking the results", () =>
    gate(context, flags),
  );
  const hint = "No test was run. `proofbook gate --rerun` runs every proof again.";
  const shown = hasPassed(report) && !flags.rerun ? [{ status: "note" as const, message: hint }] : [];
  return {
    data: report,
    lines: renderGate({ ...report, checks: [...report.checks, ...shown] }),
    exitCode: hasPassed(report) ? EXIT.done : report.verdict === "fail" ? EXIT.refused : EXIT.incomplete,
  };
}
