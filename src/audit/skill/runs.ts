import { posix } from "node:path";
import { z } from "zod";
import type { Quotation } from "../../records/bug.ts";
import { groupBy, unique } from "../../records/collections.ts";
import type { Derived, Suspect } from "../../records/skill.ts";
import type { Survey } from "../../records/survey.ts";
import { clip, count, listSome, oneLine } from "../../records/text.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Audit } from "../context.ts";
import type { Skill } from "./skills.ts";
import { identity } from "./suspects.ts";

const RECORD = /(^|\/)grading\.json$|(^|\/)((previous_)?runs|archives?)\/.*\.log$/i;
// An evaluation also runs without the skill, or with its earlier version, to compare.
const NOT_THIS_SKILL = /(^|\/)(without_skill|old_skill|skill-snapshot)\//;
const LOGGED_CHECK = /^\s*(PASS|FAIL):\s+(\S.*)/;
const Grading = z.object({ expectations: z.array(z.object({ text: z.string(), passed: z.boolean() })) });
/** The checks that fail most often are the ones that a reader is shown. */
const MOST_CHECKS = 60;

interface Outcome {
  check: string;
  passed: boolean;
  place: Quotation;
}

/** What the archived runs of one skill record. A file is a run. */
interface Archive {
  runs: number;
  failing: Map<string, Outcome[]>;
}

/** Reads the archives in the project. One belongs to the skill that it lies in or beside, or to the only one. */
export function archivesOf(audit: Audit, survey: Survey, skills: Skill[]): (skill: Skill) => Archive {
  const byFolder = new Map(skills.map((skill) => [skill.folder, skill]));
  const isAlone = survey.files.filter(({ role }) => role === "skill-prose").length === 1;
  const ownerOf = (path: string): Skill | undefined =>
    ancestorsOf(path)
      .map((folder) => byFolder.get(folder.replace(/-workspace$/, "")))
      .find(Boolean) ?? (isAlone ? skills[0] : undefined);
  const records = survey.files.filter(
    ({ path, role }) => RECORD.test(path) && !NOT_THIS_SKILL.test(path) && !/fixture|vendored/.test(role),
  );
  const bySkill = groupBy(records, ({ path }) => ownerOf(path));

  return (skill) => {
    const outcomes = (bySkill.get(skill) ?? []).flatMap(({ path }) =>
      outcomesIn(path, audit.read(path) ?? ""),
    );
    const failing = [...groupBy(outcomes, ({ check }) => check)]
      .filter(([, recorded]) => runsOf(recorded, false).length > 0)
      .sort(([, a], [, b]) => runsOf(b, false).length - runsOf(a, false).length);
    return { runs: runsOf(outcomes).length, failing: new Map(failing.slice(0, MOST_CHECKS)) };
  };
}

const runsOf = (outcomes: Outcome[], passed?: boolean): string[] =>
  unique(
    outcomes
      .filter((outcome) => outcome.passed === (passed ?? outcome.passed))
      .map(({ place }) => place.path),
  );

function outcomesIn(path: string, text: string): Outcome[] {
  const lines = text.split("\n");
  const outcome = (check: string, passed: boolean, at: number): Outcome => ({
    check: clip(oneLine(check), 300),
    passed,
    place: { path, line: at + 1, quote: clip(lines[at]?.trim() ?? "", 300) },
  });
  if (posix.extname(path) !== ".json") {
    return lines.flatMap((line, at) => {
      const [, status, check] = line.match(LOGGED_CHECK) ?? [];
      return check ? [outcome(check, status === "PASS", at)] : [];
    });
  }
  try {
    return Grading.parse(JSON.parse(text)).expectations.map(({ text: check, passed }) => {
      const at = lines.findIndex((line) => line.includes(JSON.stringify(check)));
      return outcome(check, passed, Math.max(at, 0));
    });
  } catch {
    // Some other file of that name, or a run that was cut short.
    return [];
  }
}

/** A promise that a reader tied to a failing check. The counts are the archives' own. */
export function brokenInRuns({ failing }: Archive, derived: Derived[]): Suspect[] {
  return derived.flatMap(({ found, draft }) =>
    draft.checks.flatMap((check): Suspect[] => {
      const outcomes = failing.get(check) ?? [];
      const failure = outcomes.findLast(({ passed }) => !passed);
      if (!found || !failure) return [];
      const failed = runsOf(outcomes, false);
      const tally = `${failed.length} of the ${count(runsOf(outcomes).length, "archived run")} that record it`;
      return [
        {
          fingerprint: identity([found.path, check]),
          type: "execution",
          title: `Archived runs break a promise: ${draft.title}`,
          text: found,
          against: failure.place,
          explanation: `The check "${check}" fails in ${tally}: ${listSome(failed)}.`,
        },
      ];
    }),
  );
}
