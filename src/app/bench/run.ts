import { join } from "node:path";
import { copyAnswers } from "../../bench/answers.ts";
import { type Case, requireName } from "../../bench/case.ts";
import { benchHome, copyToAudit, fetchReleases } from "../../bench/releases.ts";
import { requireSoundOracles, type Score } from "../../bench/score.ts";
import { fingerprint } from "../../records/hash.ts";
import { audit } from "../audit/audit.ts";
import type { PlanRequest } from "../audit/plan.ts";
import type { Driven } from "../status.ts";
import { type BenchRequest, openReferee, outputFolderOf, scoreFolder, showing } from "./bench.ts";
import { control } from "./control.ts";

export interface Method extends Pick<PlanRequest, "effort" | "strategy"> {
  label: string;
  control?: "plain";
}

export type TrialRequest = BenchRequest & Method;

/** One case, under one method. */
export interface Attempted {
  bench: Case;
  /** The audited copy. */
  dir: string;
  standing: Driven<unknown>;
  /** Set once the run is done. */
  score?: Score;
}

/** Each method has its own copy of a case, so that none reuses another's answers unasked. */
export function folderOf(bench: Case, { label, control, effort, strategy }: Method): string {
  const copy = fingerprint([bench.package, bench.buggy, control ?? [effort, strategy]]).slice(0, 8);
  return join(benchHome(), "runs", `${requireName(label, "label")}-${copy}`, bench.name);
}

/**
 * Audits a copy of a case's old release, and scores it once that is done. The same label resumes.
 * With `extended`, the copy starts with that method's answers, and pays only for other orders and those to `redo`.
 */
export async function runCase(
  bench: Case,
  request: TrialRequest,
  extended?: Method & { redo: string[] },
): Promise<Attempted> {
  const dir = folderOf(bench, request);
  const referee = await openReferee(bench, request);
  // Before anything is spent.
  await showing(request, "Running the oracles", () => requireSoundOracles(referee));
  await copyToAudit(bench, await fetchReleases(bench), dir, async () => {
    if (!extended) return;
    const outputOf = (copy: string): Promise<string> => outputFolderOf(copy, request);
    copyAnswers(await outputOf(folderOf(bench, extended)), await outputOf(dir), extended.redo);
  });
  const standing: Driven<unknown> = await (request.control ? control : audit)(dir, request);
  if (standing.status.state !== "done") return { bench, dir, standing };
  return { bench, dir, standing, score: await scoreFolder(bench, dir, request) };
}
