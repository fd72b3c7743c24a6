import { hashDispositions, readDispositions, writeDispositions } from "../../audit/results/dispositions.ts";
import { draftResults } from "../../audit/results/draft.ts";
import { exclusively, readRecord } from "../../audit/results/folder.ts";
import { checkFiles } from "../../audit/results/integrity.ts";
import { outOfReach } from "../../audit/results/privacy.ts";
import { knownBugs, listedIds, readResults, requireRecord, resolveId } from "../../audit/results/read.ts";
import { writeDraft } from "../../audit/results/write.ts";
import type { Results } from "../../records/audit.ts";
import { Disposition } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import type { Via } from "../../records/disposition.ts";
import { badInput, EXIT, KnownFailure } from "../../records/failure.ts";
import type { Context } from "../context.ts";
import { keepReportCurrent } from "./report.ts";

const BUG_CHOICES = [...Disposition.options, "release"] as const;
type Choice = (typeof BUG_CHOICES)[number];

interface Stored {
  id: string;
  choice: Choice;
  reason?: string;
  via?: Via;
}

export interface BugDecision {
  id: string;
  choice: Choice;
  /** False while a later run is open: its results will show the decision. */
  rendered: boolean;
  isPrivate: boolean;
}

/** Sets a bug's disposition, or releases it, and renders the results again. It needs no store. */
export async function decideBug(
  context: Context,
  typed: { id: string; choice: string; reason?: string; via?: Via },
): Promise<BugDecision> {
  const { outputDir } = context;
  const choice = BUG_CHOICES.find((name) => name === typed.choice.toLowerCase());
  if (!choice) {
    const unknown = typed.choice && `There is no choice "${typed.choice}". `;
    throw badInput(`${unknown}Say what to do with ${typed.id}: ${BUG_CHOICES.join(", ")}.`);
  }

  const decision = await exclusively(context, (): BugDecision => {
    const results = readResults(outputDir);
    const { private: hidden } = results.record;
    const id = resolveId(typed.id, unique([...knownBugs(results).map((bug) => bug.id), ...hidden]));
    const rendered = results.record.state !== "open";
    if (rendered) requireUnedited(outputDir, "Nothing was decided.");

    if (choice === "release" && !readDispositions(outputDir)[id]?.released_at) requireReleasable(results, id);
    store(outputDir, { ...typed, id, choice }, hidden);
    if (!rendered) return { id, choice, rendered, isPrivate: hidden.includes(id) && choice !== "release" };

    const draft = draftResults(context, results);
    writeDraft(outputDir, draft);
    return { id, choice, rendered, isPrivate: draft.record.private.includes(id) };
  });
  await keepReportCurrent(context);
  return decision;
}

/** Only stores a disposition, which is quick however many bugs there are. `renderDecisions` must follow. */
export const storeDisposition = (
  context: Context,
  decision: Stored & { choice: Disposition },
): Promise<void> =>
  exclusively(context, () => {
    const { outputDir } = context;
    const hidden = requireRecord(outputDir).private;
    const id = resolveId(decision.id, unique([...listedIds(outputDir), ...hidden]));
    store(outputDir, { ...decision, id }, hidden);
  });

/** Brings the reports into line with the stored decisions. While a run is open, its own results will. */
export async function renderDecisions(context: Context): Promise<void> {
  const { outputDir } = context;
  await exclusively(context, () => {
    const record = readRecord(outputDir);
    if (!record || record.state === "open" || record.dispositions === hashDispositions(outputDir)) return;
    requireUnedited(outputDir, "Your decisions are stored, but the reports don't show them.");
    writeDraft(outputDir, draftResults(context, readResults(outputDir)));
  });
  await keepReportCurrent(context);
}

function store(outputDir: string, { id, choice, reason, via }: Stored, hidden: string[]): void {
  const dispositions = readDispositions(outputDir);
  const now = new Date().toISOString();
  dispositions[id] =
    choice === "release"
      ? { released_at: now, ...dispositions[id] }
      : {
          ...dispositions[id],
          disposition: choice,
          reason: reason?.trim() || undefined,
          decided_at: now,
          via,
        };
  writeDispositions(outputDir, dispositions, hidden);
}

/** Rendering from an edited record would put a fresh seal on the edit. */
function requireUnedited(outputDir: string, consequence: string): void {
  const record = readRecord(outputDir);
  const problem = record && checkFiles(outputDir, record).find(({ status }) => status === "fail");
  if (!problem) return;
  throw new KnownFailure(
    `${problem.message} ${consequence} Restore it from git, or move it away and run \`proofbook audit\`.`,
    EXIT.refused,
  );
}

function requireReleasable(results: Results, id: string): void {
  if (!results.record.private.includes(id))
    throw badInput(`${id} is not private, so there is nothing to release.`);
  if (outOfReach(results).includes(id))
    throw badInput(
      `This clone lacks ${id} as last audited. Release it in the clone that found it, after \`proofbook audit\` there.`,
    );
}
