import type { Artifact, UnitReading } from "../../records/audit.ts";
import type { Bug, Candidate } from "../../records/bug.ts";
import { unique, uniqueBy } from "../../records/collections.ts";
import type { Draft } from "../../records/requirement.ts";
import type { Match, SkillReport } from "../../records/skill.ts";
import type { Survey } from "../../records/survey.ts";
import { renderSkills } from "../../report/skills.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Audit } from "../context.ts";
import { withoutDismissedContradictions } from "../dismissals/contradictions.ts";
import type { Library } from "../intent/library.ts";
import { isInScope } from "../since/scope.ts";
import { findAbsent } from "./absent.ts";
import { compareParts } from "./compare.ts";
import { contradictionsOf } from "./contradictions.ts";
import { coverageOf, derive } from "./derive.ts";
import { earlierContradictions, stillSuspect } from "./earlier.ts";
import { judge } from "./judge.ts";
import { matchDrafts } from "./match.ts";
import { readSections, sectionBatches } from "./read.ts";
import { archivesOf, brokenInRuns } from "./runs.ts";
import { checkScripts, scriptBatches, scriptFinder } from "./scripts.ts";
import { type Skill, skillsOf } from "./skills.ts";

export interface SkillAudit {
  requirements: Draft[];
  /** Scripts that depart from the text, to be proved like any other bug. */
  candidates: Candidate[];
  contradictions: Bug[];
  /** The prose, in the parts that it was read in. One that went unread is not also among the `gaps`. */
  readings: UnitReading[];
  gaps: string[];
  artifacts: Record<string, Artifact>;
}

type Audited = SkillReport & Pick<SkillAudit, "candidates" | "readings" | "gaps">;

/** Audits each skill's prose as if it were code. Skills are independent, so the cost is the sum of theirs. */
export async function auditSkills(audit: Audit, survey: Survey, library: Library): Promise<SkillAudit> {
  const all = survey.classification === "Code" ? [] : skillsOf(audit, survey);
  const skills = all.filter((skill) => isInScope(audit.run, skill));
  const unchanged = earlierContradictions(audit).filter(({ file }) =>
    all.some((skill) => skill.files.has(file) && !skills.includes(skill)),
  );
  const audited = skills.length
    ? await Promise.all(skills.map(skillAuditor(audit, survey, library, all)))
    : [];
  const requirements = audited.flatMap(({ derived }) =>
    derived.flatMap(({ requirement }) => requirement ?? []),
  );
  const { rulings, kept } = await withoutDismissedContradictions(
    audit,
    audited.flatMap((skill) => skill.rulings),
  );
  const contradictions = contradictionsOf(audit, rulings);
  return {
    requirements: distinct(requirements),
    candidates: distinct(audited.flatMap(({ candidates }) => candidates)),
    contradictions: unique([...contradictions, ...unchanged, ...kept]),
    readings: audited.flatMap(({ readings }) => readings),
    gaps: unique(audited.flatMap(({ gaps }) => gaps)),
    artifacts: skills.length ? renderSkills(audited, audited.map(coverageOf), contradictions) : {},
  };
}

function skillAuditor(
  audit: Audit,
  survey: Survey,
  library: Library,
  skills: Skill[],
): (skill: Skill) => Promise<Audited> {
  const archiveOf = archivesOf(audit, survey, skills);
  const known = new Set([".", ...survey.files.flatMap(({ path }) => [path, ...ancestorsOf(path)])]);
  const productFiles = new Set(survey.units.flatMap(({ files }) => files));

  return async (skill) => {
    const archive = archiveOf(skill);
    const findScripts = scriptFinder(skill, productFiles);
    const described = audit.run.with_model ? scriptBatches(audit, skill, findScripts) : [];

    const [parts, scripts] = await Promise.all([
      Promise.all(
        sectionBatches(skill).map(async (sections) => {
          const reading = await readSections(audit, skill, sections, [...archive.failing.keys()].sort());
          const matches = reading.drafts.length ? await matchDrafts(audit, reading) : [];
          const derived = reading.drafts.map((draft, at) =>
            derive(skill, library, survey.classification, draft, matches[at] as Match),
          );
          return { ...reading, derived };
        }),
      ),
      Promise.all(described.map((batch) => checkScripts(audit, skill, batch))),
    ]);
    const derived = parts.map((part) => part.derived);
    const compared = await compareParts(audit, skill, derived);
    const reported = [...parts, compared, ...scripts].flatMap(({ suspects }) => suspects);
    const absent = findAbsent(audit, skill, known, findScripts);
    // A model may have reported the same missing file or flag. The program's finding has the steadier identity.
    const absentAt = new Set(absent.map(({ text }) => `${text.path}:${text.line}`));
    const judged = await judge(
      audit,
      skill,
      distinct([
        ...reported.filter(
          ({ type, text }) => type === "internal-prose" || !absentAt.has(`${text.path}:${text.line}`),
        ),
        ...absent,
        ...brokenInRuns(archive, derived.flat()),
        ...stillSuspect(audit, skill),
      ]),
    );
    return {
      path: skill.path,
      sections: parts.flatMap(({ sections }) => sections),
      derived: derived.flat(),
      rulings: judged.rulings,
      archivedRuns: archive.runs,
      candidates: scripts.flatMap(({ candidates }) => candidates),
      readings: parts.map(({ unit }) => unit),
      gaps: [compared, ...scripts, judged].flatMap(({ gaps }) => gaps),
    };
  };
}

const distinct = <T extends { fingerprint: string }>(items: T[]): T[] =>
  uniqueBy(items, ({ fingerprint }) => fingerprint);
