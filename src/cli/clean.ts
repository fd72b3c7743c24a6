import { type CleanRequest, clean } from "../app/clean.ts";
import { EXIT } from "../records/failure.ts";
import { count } from "../records/text.ts";
import { cacheHome } from "../workspace/project.ts";
import type { Response } from "./respond.ts";

export async function cleanCommand({ force, dryRun }: CleanRequest): Promise<Response> {
  const { removed, kept } = await clean({ force, dryRun });
  const lines = [
    ...(dryRun ? removed : []),
    `${dryRun ? "Would remove" : "Removed"} ${count(removed.length, "folder")} from ${cacheHome()}.`,
    ...kept.map(({ path, reason }) => `Kept ${path}\n  ${reason}`),
  ];
  return { data: { removed, kept }, lines, exitCode: EXIT.done };
}
