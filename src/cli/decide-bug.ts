import { openContext } from "../app/context.ts";
import { requireMayRelay } from "../app/decide.ts";
import { type BugDecision, decideBug } from "../app/results/dispositions.ts";
import { OUTPUT } from "../records/audit.ts";
import { EXIT } from "../records/failure.ts";
import { canAsk } from "./ask.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import type { Response } from "./respond.ts";

const OUTCOMES: Record<BugDecision["choice"], string> = {
  "code-fix": "is to be fixed in the code.",
  "spec-fix": "is to be fixed in the document. `proofbook fix` now leaves it out.",
  "upstream-spec-issue": "is put down to an outside standard. `proofbook fix` now leaves it out.",
  "mis-read": "is dismissed as no bug, in later audits too.",
  deferred: "is accepted for now, in later audits too.",
  release: "is released.",
};

export async function decideBugCommand(
  id: string,
  choice: string | undefined,
  flags: CommonFlags & { dir: string; reason?: string; comment?: string },
): Promise<Response> {
  const context = await openContext(flags.dir, overridesFrom(flags));
  if (!canAsk(flags)) requireMayRelay(context.settings);
  const decision = await decideBug(context, {
    id,
    choice: choice ?? "",
    reason: flags.reason ?? flags.comment,
    via: canAsk(flags) ? "terminal" : "relayed",
  });
  const { output } = context.settings;
  const isRelease = decision.choice === "release";
  const lines = [
    `${decision.id} ${OUTCOMES[decision.choice]}`,
    decision.isPrivate &&
      isRelease &&
      "It stays private until the security bugs that share its cause are released too.",
    decision.isPrivate && !isRelease && "It stays private, and so does your reason.",
    decision.rendered
      ? `Next: commit ${output}/, so that other clones have the decision.`
      : `It is saved in ${output}/${OUTPUT.dispositions}, and the reports will show it when the open audit ends.`,
  ];
  return { data: decision, lines: lines.filter((line) => line !== false), exitCode: EXIT.done };
}
