import { join } from "node:path";
import { openContext } from "../app/context.ts";
import { recheck } from "../app/results/recheck.ts";
import { EXIT } from "../records/failure.ts";
import { recheckNotes, tallyRecheck, titleOf } from "../report/recheck.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import { whileShowing } from "./progress.ts";
import type { Response } from "./respond.ts";

export async function recheckCommand(dir: string, flags: CommonFlags): Promise<Response> {
  const context = await openContext(dir, overridesFrom(flags));
  const { recheck: result, notRun } = await whileShowing("Running each bug's test on today's code", () =>
    recheck(context),
  );
  const lines = [
    ...result.results.flatMap((row) => [
      `${row.id}  ${row.status.padEnd(15)}  ${titleOf(row)}`,
      ...(row.status === "INCONCLUSIVE" || row.disposition === "spec-fix"
        ? [`         ${row.evidence}`]
        : []),
    ]),
    "",
    tallyRecheck(result),
    ...recheckNotes(result),
    `Report: ${join(context.outputDir, "results", "recheck-summary.md")}`,
  ];
  return { data: result, lines, exitCode: notRun ? EXIT.incomplete : EXIT.done };
}
