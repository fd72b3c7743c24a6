import { openContext } from "../app/context.ts";
import { type ReportRequest, report } from "../app/results/report.ts";
import { EXIT } from "../records/failure.ts";
import { count } from "../records/text.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import type { Response } from "./respond.ts";

export async function reportCommand(dir: string, flags: CommonFlags & ReportRequest): Promise<Response> {
  const result = await report(await openContext(dir, overridesFrom(flags)), flags);
  const { path, text = "", withheld } = result;
  const lines = path
    ? [
        `Wrote ${path}`,
        ...(withheld.length
          ? [`It leaves out the details of ${count(withheld.length, "private bug")}.`]
          : []),
      ]
    : [text.trimEnd()];
  return { data: result, lines, exitCode: EXIT.done };
}
