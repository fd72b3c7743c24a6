import { openContext } from "../app/context.ts";
import { mergeResults } from "../app/results/merge.ts";
import { EXIT } from "../records/failure.ts";
import { count, listSome } from "../records/text.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import type { Response } from "./respond.ts";

export async function mergeCommand(dir: string, flags: CommonFlags & { with?: string }): Promise<Response> {
  const context = await openContext(dir, overridesFrom(flags));
  const merged = await mergeResults(context, flags.with);
  const { renamed, added } = merged;
  const lines = [
    `Joined both branches' results in ${context.settings.output}/, and staged them.`,
    ...renamed.map(({ from, to, commit }) => `  ${from} of commit ${commit.slice(0, 10)} is now ${to}`),
    ...(added.length
      ? [
          `The next audit proves ${count(added.length, "joining bug")} on the merged code: ${listSome(added, 8)}.`,
        ]
      : []),
    "",
    "Next: resolve any other conflicts, and let git continue.",
  ];
  return { data: merged, lines, exitCode: EXIT.done };
}
