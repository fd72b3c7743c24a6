import { posix } from "node:path";
import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import { type Candidate, Severity } from "../../records/bug.ts";
import { groupBy, sum, unique } from "../../records/collections.ts";
import { blocks, bullets, code } from "../../records/markdown.ts";
import type { Section, Suspect } from "../../records/skill.ts";
import { listSome, oneLine } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import { inBatches } from "../orders/batches.ts";
import { excerpt, joinSpans } from "../orders/excerpts.ts";
import instructions from "./scripts.md?raw";
import { pathsIn, type Skill } from "./skills.ts";
import {
  Conflict,
  identity,
  isProse,
  locateIn,
  type Problem,
  Quoted,
  sift,
  suspectOf,
  Text,
} from "./suspects.ts";

const Departure = z.object({
  title: Text.max(200).describe("The wrong behaviour, in one line"),
  severity: Severity,
  location: Quoted.describe("The faulty code"),
  intent: Quoted.describe("The skill's words that it breaks"),
  expected: Text,
  actual: Text,
  reproduction: Text.describe("A command that shows it, with the result that you saw"),
  security: z.boolean().default(false).describe("Whether an attacker could use it"),
});
const ScriptsAnswer = z.object({
  departures: z.array(Departure).max(200),
  conflicts: z.array(Conflict).max(200),
});

/** Characters of scripts, and of the passages about them, that one order takes on. */
const BATCH_SIZE = 100_000;

interface Described {
  script: string;
  sections: Section[];
}

interface ScriptCheck {
  candidates: Candidate[];
  suspects: Suspect[];
  gaps: string[];
}

/** Finds the scripts that a word means: `scripts/run.py`, `run.py`, or the module `scripts.run`. */
export function scriptFinder(skill: Skill, inScope: Set<string>): (word: string) => string[] {
  const scripts = [...skill.files].filter(
    ([path, role]) => inScope.has(path) || (role === "other" && /(^|\/)scripts\/[\w-]+$/.test(path)),
  );
  const byName = groupBy(
    scripts.map(([path]) => path),
    (path) => posix.basename(path),
  );
  const named = (word: string): string[] =>
    (byName.get(posix.basename(word)) ?? []).filter(
      // A script with no extension may be called `build`, which is also just a word.
      (path) =>
        /[./]/.test(word) && (`/${path}`.endsWith(`/${word}`) || word.endsWith(relativeTo(skill, path))),
    );
  return (word) =>
    unique([...named(word), ...(word.includes(".") ? named(`${word.replaceAll(".", "/")}.py`) : [])]);
}

const relativeTo = ({ folder }: Skill, path: string): string => `/${posix.relative(folder || ".", path)}`;

/** The scripts that the skill's text names, with the sections that name each. */
export function scriptBatches(audit: Audit, skill: Skill, find: (word: string) => string[]): Described[][] {
  const mentions = skill.sections.flatMap((section) =>
    unique(pathsIn(section.text).flatMap(find)).map((script) => ({ script, section })),
  );
  const described = [...groupBy(mentions, ({ script }) => script)].flatMap(([script, places]) =>
    inBatches(
      places.map(({ section }) => section),
      ({ text, heading }) => ({ size: text.length, name: heading }),
      BATCH_SIZE / 2,
    ).map((sections) => ({ script, sections })),
  );
  const weigh = ({ script, sections }: Described): number =>
    (audit.read(script)?.length ?? 0) + sum(sections.map(({ text }) => text.length));
  return inBatches(described, (item) => ({ size: weigh(item), name: item.script }), BATCH_SIZE);
}

/** Has a model compare what the text says of some scripts with what they do. */
export async function checkScripts(audit: Audit, skill: Skill, batch: Described[]): Promise<ScriptCheck> {
  const scripts = unique(batch.map(({ script }) => script));
  const wanted = new Set(batch.flatMap(({ sections }) => sections));
  const sections = skill.sections.filter((section) => wanted.has(section));
  const result = await audit.engine.order({
    key: {
      kind: "skill-scripts",
      version: 1,
      path: skill.path,
      inputs: [scripts.map((path) => [path, audit.read(path)]), sections.map(({ text }) => text)],
    },
    title: `Check what ${skill.path} says of ${listSome(scripts.map((path) => posix.basename(path)))}`,
    role: "explore",
    access: "probe",
    schema: ScriptsAnswer,
    prompt: () =>
      fill(instructions, {
        scripts: bullets(scripts.map(code)),
        passages: blocks(...joinSpans(sections).map((span) => excerpt(audit, span))),
      }),
    check(answer): Checked<Omit<ScriptCheck, "gaps">> {
      const departures = sift(answer.departures, (departure) => candidateOf(audit, skill, departure));
      const conflicts = sift(answer.conflicts, (conflict) => suspectOf(audit, skill, conflict));
      const dropped = [...departures.dropped, ...conflicts.dropped];
      if (departures.kept.length + conflicts.kept.length === 0 && dropped.length > 0)
        return { refused: dropped };
      return { value: { candidates: departures.kept, suspects: conflicts.kept }, dropped };
    },
  });
  if ("value" in result) return { ...result.value, gaps: [] };
  const gap = `${skill.path} was not compared with ${listSome(scripts)}: ${result.failure}`;
  return { candidates: [], suspects: [], gaps: [gap] };
}

function candidateOf(audit: Audit, skill: Skill, departure: z.infer<typeof Departure>): Candidate | Problem {
  const location = locateIn(audit, skill, departure.location);
  const intent = locateIn(audit, skill, departure.intent);
  if ("problem" in location) return location;
  if ("problem" in intent) return intent;
  if (!isProse(skill, intent.path)) return { problem: `${intent.path} is not the skill's prose` };
  const role = skill.files.get(location.path);
  if (role !== "code" && role !== "skill-tool")
    return { problem: `no test can be run against ${location.path}. Report it under conflicts` };
  const title = oneLine(departure.title);
  const fingerprint = identity([location.path, oneLine(location.quote), title]);
  return { ...departure, title, location, intent, fingerprint, source: "skill", requirement: null };
}
