import { join } from "node:path";
import { openContext } from "../app/context.ts";
import { archive } from "../app/results/archive.ts";
import { EXIT } from "../records/failure.ts";
import { shortestPath } from "../workspace/files.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import type { Response } from "./respond.ts";

export async function archiveCommand(
  dir: string,
  flags: CommonFlags & { status?: "failed" | "partial" },
): Promise<Response> {
  const context = await openContext(dir, overridesFrom(flags));
  const archived = await archive(context, flags.status);
  const place = shortestPath(join(context.outputDir, archived.folder));
  const line = archived.isNew ? `Archived in ${place}.` : `These files are already archived in ${place}.`;
  return { data: archived, lines: [line], exitCode: EXIT.done };
}
