import { join } from "node:path";
import type { Case } from "../../bench/case.ts";
import { Referee } from "../../bench/referee.ts";
import { fetchReleases } from "../../bench/releases.ts";
import { type Score, score } from "../../bench/score.ts";
import { readCosts, readSubmission } from "../../bench/submission.ts";
import { Store } from "../../engine/store.ts";
import type { Lab } from "../../proof/lab.ts";
import { locateProject } from "../../workspace/project.ts";
import { openContext, openLab } from "../context.ts";
import { type Overrides, resolveSettings } from "../settings.ts";
import type { Watcher } from "../stop.ts";

export interface BenchRequest extends Watcher {
  overrides: Overrides;
  /** Sleeps until a quota resets. */
  wait?: boolean;
}

export async function showing<T>(
  { onProgress }: BenchRequest,
  title: string,
  work: () => Promise<T>,
): Promise<T> {
  onProgress?.({ type: "started", id: title, title });
  return work().finally(() => onProgress?.({ type: "finished", id: title }));
}

/** A lab for each of a case's releases. Neither shares a snapshot or a workspace with any audit. */
export async function openLabs(bench: Case, request: BenchRequest): Promise<{ old: Lab; later: Lab }> {
  const releases = await showing(request, `Fetching ${bench.name}`, () => fetchReleases(bench));
  const labAt = async (dir: string): Promise<Lab> => {
    const context = await openContext(dir, request.overrides);
    return openLab(context, await context.snapshots.take());
  };
  return { old: await labAt(releases.old), later: await labAt(releases.later) };
}

export async function openReferee(bench: Case, request: BenchRequest): Promise<Referee> {
  const { old, later } = await openLabs(bench, request);
  return new Referee(bench, old, later, new Store(join(old.snapshots.project.dir, "..", "verdicts")));
}

export async function outputFolderOf(dir: string, { overrides }: BenchRequest): Promise<string> {
  const project = await locateProject(dir);
  return join(project.dir, resolveSettings(project, overrides).output);
}

/** Scores the finished audit or control in `dir`, which is only read. */
export async function scoreFolder(bench: Case, dir: string, request: BenchRequest): Promise<Score> {
  const outputDir = await outputFolderOf(dir, request);
  const submission = readSubmission(outputDir);
  const referee = await openReferee(bench, request);
  return showing(request, `Scoring ${bench.name}`, () => score(referee, submission, readCosts(outputDir)));
}
