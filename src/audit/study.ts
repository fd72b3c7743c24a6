import { sum, unique } from "../records/collections.ts";
import type { Span, Survey, Unit } from "../records/survey.ts";
import { listSome } from "../records/text.ts";
import { groupUnits } from "../survey/units.ts";
import type { Audit } from "./context.ts";
import { type Library, openLibrary } from "./intent/library.ts";
import { gatherLeads, type Leads } from "./leads.ts";
import { codeDigester } from "./orders/digests.ts";
import { Checker } from "./search/checker.ts";
import { unitsInScope } from "./since/scope.ts";
import { byRisk, checkRunners, surveySnapshot, type Toolchain } from "./survey.ts";

/** An audit, with all that the program can learn by itself. */
export interface Study extends Audit {
  survey: Survey;
  library: Library;
  leads: Leads;
  checker: Checker;
  /** Stands for the text of some lines of the snapshot. */
  digestOf(span: Span): string;
  /** Those to read: all the survey's, unless the run is about a change. */
  units: Unit[];
  /** The riskiest first. */
  areas: Area[];
  toolchain(): Promise<Toolchain>;
}

/** Some code that one order is about: a unit, or an area. */
export interface Place {
  id: string;
  files: string[];
  spans: Span[];
  symbols: string[];
  tests: string[];
}

/** A few neighbouring units. Reading is done by the unit, and reviewing by the area. */
export interface Area extends Place {
  units: Unit[];
}

export async function openStudy(audit: Audit): Promise<Study> {
  const survey = await surveySnapshot(audit);
  const [library, leads, digestOf] = await Promise.all([
    openLibrary(audit, survey),
    gatherLeads(audit, survey),
    codeDigester(audit, survey),
  ]);
  const units = await unitsInScope(audit, survey, library.read);
  const rank = new Map(byRisk(units).map((unit, at) => [unit, at]));
  const meanRank = (units: Unit[]): number => sum(units.map((unit) => rank.get(unit) ?? 0)) / units.length;
  return {
    ...audit,
    survey,
    library,
    leads,
    digestOf,
    checker: new Checker(survey, library),
    units,
    areas: groupUnits(units)
      .sort((a, b) => meanRank(a) - meanRank(b))
      .map(areaOf),
    toolchain: () => checkRunners(audit, survey),
  };
}

const areaOf = (units: Unit[]): Area => ({
  id: units[0]?.id ?? "",
  units,
  files: unique(units.flatMap(({ files }) => files)),
  spans: units.flatMap(({ spans }) => spans),
  symbols: unique(units.flatMap(({ symbols }) => symbols)),
  tests: unique(units.flatMap(({ tests }) => tests)),
});

/** A part of a long file goes by its own id. */
export const nameOf = ({ id, files }: Place): string => listSome(files.length > 1 ? files : [id]);

export const contains = ({ spans }: Place, { path, line }: { path: string; line: number }): boolean =>
  spans.some((span) => span.path === path && span.start <= line && line <= span.end);
