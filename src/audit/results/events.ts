import type { Artifact, Results } from "../../records/audit.ts";
import { Pattern } from "../../records/bug.ts";
import type { Search } from "../../records/dossier.ts";
import { PHASE, pauseOf } from "../../records/plan.ts";
import type { NewEvent, Phase } from "../../records/run-files.ts";
import { allBugs } from "./read.ts";

/** The passes that derive a skill's requirements, and what each leaves. */
const PASSES = {
  A: "phase3/pass_a_drafts.jsonl",
  B: "phase3/pass_b_citations.jsonl",
  C: "phase3/pass_c_formal.jsonl",
  D: "phase3/pass_d_audit.json",
};

export const documentationEvent = (isCodeOnly: boolean): NewEvent => ({
  event: "documentation_state",
  state: isCodeOnly ? "code_only" : "with_docs",
  reason: isCodeOnly ? "No document can be cited." : "At least one document can be cited.",
});

/** One for each pattern that a reader found to apply. */
export function patternEvents(searches: Search[]): NewEvent[] {
  const explored = searches.filter(({ source }) => source === "explore");
  return Pattern.options.flatMap((name, at): NewEvent[] => {
    const found = ({ candidates }: Search) => candidates.filter(({ pattern }) => pattern === name);
    const walks = explored.filter((search) => search.patterns?.includes(name) || found(search).length > 0);
    const counts = { units: walks.length, findings_count: walks.flatMap(found).length };
    return walks.length
      ? [{ event: "pattern_walked", phase: PHASE.explore, pattern: at + 1, name, ...counts }]
      : [];
  });
}

/** `placed` holds the artifacts by the paths that they are written to. */
export const passEvents = (placed: Record<string, Artifact>): NewEvent[] =>
  Object.entries(PASSES).flatMap(([pass, name]): NewEvent[] => {
    const output_artifact = Object.keys(placed).find((path) => path.endsWith(name));
    return output_artifact
      ? [
          { event: "pass_started", pass },
          { event: "pass_ended", pass, output_artifact },
        ]
      : [];
  });

/** All that the journal says of a run that has ended. `ofStages` are the events above. */
export function eventsOf(
  results: Results,
  written: string[],
  phases: Phase[],
  ofStages: NewEvent[],
): NewEvent[] {
  const { state, finished_at, gaps } = results.record;
  const timed = phases.flatMap(({ phase_id: phase, start, end, orders }): NewEvent[] => [
    ...(start ? [{ ts: start, event: "phase_start" as const, phase }] : []),
    ...(end ? [{ ts: end, event: "phase_end" as const, phase, key_counts: { orders } }] : []),
  ]);
  return [
    ...timed.sort((a, b) => String(a.ts).localeCompare(String(b.ts))),
    ...ofStages,
    ...allBugs(results).map(({ id }): NewEvent => ({ event: "finding_logged", id })),
    ...written
      .filter((path) => !path.includes("/"))
      .map((path): NewEvent => ({ event: "artifact_written", path })),
    ...gaps
      .filter((gap) => gap !== pauseOf(results.record.run))
      .map((message): NewEvent => ({ event: "error", message, recoverable: true })),
    { event: "run_end", status: state === "complete" ? "success" : "aborted", finished_at },
  ];
}
