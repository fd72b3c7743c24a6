import { fingerprint } from "../../records/hash.ts";
import type { Job } from "../job.ts";
import type { Approval, Revision } from "../journal.ts";
import { amend } from "./amendment.ts";
import { reviewFile } from "./draft.ts";
import { basisOf, filesOf, type Step, type Turn } from "./step.ts";
import { synthesise } from "./synthesis.ts";

/** Returns once a step's artifact is approved, for its inputs as they now are. */
export async function settle(job: Job, step: Step): Promise<void> {
  job.phase.reached.add(step.name);
  for (;;) {
    const history = job.journal.history(step.name);
    const basis = basisOf(job, step);
    const last = history.at(-1);
    const beforeEdits = history.findLast(({ is }) => is !== "edited");
    const standing = beforeEdits?.is === "approved" && beforeEdits.basis === basis ? beforeEdits : undefined;
    if (standing && standing === last && step.check(standing.files, job).length === 0) return;

    const turn: Turn = {
      job,
      step,
      id: [step.name, history.length, basis],
      previous: last?.files ?? {},
      feedback: history.filter((revision) => revision.is === "feedback"),
    };
    const revision: Revision =
      standing && last?.is === "edited"
        ? await amend(turn, standing, last)
        : ((last ? undefined : foundApproved(turn)) ?? (await synthesise(turn, last)));
    // From here on the journal speaks for both, as it will in every later pass.
    job.phase.redraft = undefined;
    delete job.phase.records[reviewFile(step.name)];
    job.journal.add(turn.id, revision);
  }
}

/** An approval that came with the folder, and that the user has confirmed. */
function foundApproved({ job, step }: Turn): Approval | undefined {
  const files = filesOf(step, job.phase.confirmed);
  if (Object.keys(files).length === 0 || step.check(files, job).length > 0) return undefined;
  const [intent, basis] = [fingerprint(files), basisOf(job, step)];
  return { is: "approved", artifact: step.name, files, intent, basis, how: "found" };
}
