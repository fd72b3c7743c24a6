import { z } from "zod";
import type { AuditResult, UnitReading } from "../../records/audit.ts";
import type { Search } from "../../records/dossier.ts";
import { renderDossier } from "../../report/dossier/files.ts";
import { standingRulings } from "../dismissals/overruled.ts";
import { exampleArtifacts } from "../examples/examples.ts";
import { documentationEvent, passEvents, patternEvents } from "../results/events.ts";
import { OUT_OF_SCOPE, placeArtifacts } from "../since/scope.ts";
import type { Study } from "../study.ts";
import { byRisk } from "../survey.ts";
import { earlierIds } from "./bug-ids.ts";
import { recordBugs } from "./bugs.ts";
import { gapsOf } from "./gaps.ts";
import type { Gathered } from "./gathered.ts";
import { remarksOn } from "./remarks.ts";
import { unprovenOf } from "./unproven.ts";

/** Turns all that a run has gathered into what it reports. */
export async function conclude(study: Study, gathered: Gathered): Promise<AuditResult> {
  const { run, survey, library, leads } = study;
  const { specification, review, searches, skills } = gathered;
  const overruled = standingRulings({ ...study, read: library.read });
  const ruledOn = new Set(overruled.map(({ fingerprint }) => fingerprint));
  const findings = gathered.findings.filter(({ candidate }) => !ruledOn.has(candidate.fingerprint));
  const bugs = recordBugs(study, { ...gathered, findings });
  const ids = earlierIds(run);
  const unproven = [...findings.flatMap((finding) => unprovenOf(finding) ?? []), ...overruled].map(
    (candidate) => ({ ...candidate, was: ids.get(candidate.fingerprint) }),
  );
  const content = {
    bugs,
    contradictions: skills.contradictions,
    unproven,
    gaps: gapsOf(study, gathered, unproven),
    remarks: remarksOn(study, {
      searches,
      requirements: specification.requirements,
      bugs: bugs.length + skills.contradictions.length,
    }),
    units: [...readingsOf(study, searches), ...skills.readings],
    skipped: survey.skipped,
  };
  const finishedAt = await study.engine.step({
    key: { kind: "clock", version: 1, path: "", inputs: [run.id, content, specification, review] },
    title: "Writing the results",
    schema: z.string(),
    work: async () => new Date().toISOString(),
  });
  const result = { run, finishedAt, ...content };
  const dossier = { ...result, survey, specification, review, searches, isCodeOnly: library.isCodeOnly };
  const artifacts = placeArtifacts(run, {
    ...library.artifacts(),
    ...leads.artifacts(),
    ...(await exampleArtifacts(study, survey, gathered.toolchain)),
    ...skills.artifacts,
    ...renderDossier(dossier),
  });
  const events = [
    documentationEvent(library.isCodeOnly),
    ...patternEvents(searches),
    ...(run.with_model ? passEvents(artifacts) : []),
  ];
  return { ...result, artifacts, events };
}

function readingsOf({ run, survey, units }: Study, searches: Search[]): UnitReading[] {
  const explored = new Map(
    searches.filter(({ source }) => source === "explore").map((search) => [search.place, search]),
  );
  const inScope = new Set(units.map(({ id }) => id));
  return byRisk(survey.units).map(({ id, spans }) => {
    const search = explored.get(id);
    return {
      id,
      spans,
      read: search !== undefined && search.failure === undefined,
      ...(!inScope.has(id) && { out_of_scope: true as const }),
      notes: search?.failure ?? search?.notes ?? (run.with_model ? OUT_OF_SCOPE : "No model was used."),
      candidates: search?.candidates.length ?? 0,
      dropped: search?.dropped ?? [],
    };
  });
}
