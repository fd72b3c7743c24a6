import type { Unproven } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import type { Search } from "../../records/dossier.ts";
import { pauseOf } from "../../records/plan.ts";
import { count, listSome } from "../../records/text.ts";
import { AWAITING_PROOF } from "../docket.ts";
import { stands } from "../finding.ts";
import type { Study } from "../study.ts";
import type { Gathered } from "./gathered.ts";

type Failure = Pick<Search, "source" | "place" | "failure">;

/** All that keeps a run from being complete. An order that never succeeded must not pass for one that found nothing. */
export function gapsOf({ run, survey }: Study, gathered: Gathered, unproven: Unproven[]): string[] {
  const { searches, findings, specification, triaged, skills } = gathered;
  const unreadProse = skills.readings
    .filter(({ read }) => run.with_model && !read)
    .map(({ id, notes }): Failure => ({ source: "explore", place: id, failure: notes }));
  const failed = groupBy(
    [...searches.filter(({ failure }) => failure), ...unreadProse],
    ({ source, failure }) => `${source} ${failure}`,
  );
  const untried = groupBy(
    unproven.filter(({ status, reason }) => status === "not-run" && reason !== AWAITING_PROOF),
    ({ reason }) => reason,
  );
  const unheard = groupBy(
    findings.filter(stands).flatMap((bug) => bug.unheard ?? []),
    (reason) => reason,
  );
  const pause = pauseOf(run);
  return [
    ...(pause ? [pause] : []),
    ...(run.with_model &&
    survey.units.length + skills.readings.length === 0 &&
    !(run.since && survey.classification !== "Code")
      ? ["No product code was found to read. `proofbook survey` shows what was skipped."]
      : []),
    ...[...failed.values()].map(describeFailures),
    ...specification.gaps,
    ...[...untried].map(([reason, all]) => `${count(all.length, "candidate")} could not be tried. ${reason}`),
    ...[...unheard].map(([reason, all]) => `${count(all.length, "bug")} went unchallenged: ${reason}`),
    ...triaged.gaps,
  ];
}

function describeFailures(alike: Failure[]): string {
  const { source, failure } = alike[0] as Failure;
  const places = listSome(alike.map(({ place }) => place));
  return source === "explore"
    ? `${count(alike.length, "unit")} (${places}) went unread: ${failure}`
    : `The ${source} order for ${places} was not done: ${failure}`;
}
