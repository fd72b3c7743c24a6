import type { Candidate, Unproven } from "../../records/bug.ts";
import type { Search } from "../../records/dossier.ts";
import { fence } from "../../records/markdown.ts";
import type { Strategy } from "../../records/plan.ts";
import type { Requirement } from "../../records/requirement.ts";
import { clip, oneLine } from "../../records/text.ts";
import type { Docket } from "../docket.ts";
import { type Area, contains, nameOf, type Place, type Study } from "../study.ts";
import adversarial from "./adversarial.md?raw";
import { codeInputs, knownIn, labelOf, type Material, nameCode, showCode } from "./briefing.ts";
import { Extras } from "./checker.ts";
import gap from "./gap.md?raw";
import parity from "./parity.md?raw";
import { search, searchAnswer } from "./search.ts";
import unfiltered from "./unfiltered.md?raw";

/** What the run had come to before an iteration. */
interface Hindsight {
  candidates: Candidate[];
  /** Worked out only for a strategy that `needsRulings`. */
  demoted: Unproven[];
  satisfied: Requirement[];
}

interface Iteration {
  title: string;
  task: string;
  by: "unit" | "area";
  needsRulings?: true;
  material(study: Study, place: Place, hindsight: Hindsight): Material;
}

const withDocuments = (study: Study, place: Place): Material => ({
  documents: study.library.passagesAbout([...place.files, ...place.symbols]).shown,
  code: showCode(study, place),
});

export const ITERATIONS: Record<Strategy, Iteration> = {
  gap: {
    title: "Look for what was missed in",
    task: gap,
    by: "unit",
    material: (study, place, { candidates }) => ({
      ...withDocuments(study, place),
      more: { "Functions that no report names": unnamedSymbols(place, candidates) },
    }),
  },
  unfiltered: { title: "Hunt freely in", task: unfiltered, by: "unit", material: withDocuments },
  parity: {
    title: "Compare parallel paths in",
    task: parity,
    by: "area",
    material: (study, place) => ({
      code: showCode(study, place),
      leads: study.leads.about(place.spans, ["sibling", "enumeration"]),
    }),
  },
  adversarial: {
    title: "Question what was concluded about",
    task: adversarial,
    by: "area",
    needsRulings: true,
    material: (_study, place, { demoted, satisfied }) => ({
      code: nameCode(place),
      requirements: satisfied.filter(({ references }) => references.some((at) => contains(place, at))),
      more: {
        "Demoted candidates": describeDemoted(demoted.filter(({ location }) => contains(place, location))),
      },
    }),
  },
};

const PlainAnswer = searchAnswer({});
const RevivingAnswer = searchAnswer({ revives: Extras.shape.revives });

/** One more search of the whole project, from a new angle. `round` counts from 1. */
export async function iterate(
  study: Study,
  docket: Docket,
  round: number,
  hindsight: Hindsight,
): Promise<void> {
  const strategy = study.run.strategies[round - 1] as Strategy;
  const { title, task, by, needsRulings, material } = ITERATIONS[strategy];
  // Counted by strategy, so that running one earlier or later in the list does not pay for it again.
  const nth = study.run.strategies.slice(0, round).filter((other) => other === strategy).length;
  const demoted = new Map(hindsight.demoted.map((candidate) => [labelOf(candidate), candidate.fingerprint]));
  const standing = hindsight.candidates.filter((candidate) => !demoted.has(labelOf(candidate)));
  const searchIn = async (area: Area, place: Place): Promise<Search> => {
    const { search: found } = await search(study, {
      key: { kind: strategy, version: 1, path: `${place.id} (${nth})`, inputs: codeInputs(study, place) },
      title: `${title} ${nameOf(place)}`,
      source: strategy,
      place: place.id,
      round,
      schema: needsRulings ? RevivingAnswer : PlainAnswer,
      // A unit's reader follows calls into its neighbours, and would report their bugs again.
      material: () => ({ ...material(study, place, hindsight), known: knownIn(study, area, standing) }),
      task,
    });
    const candidates = found.candidates.map(({ revives = "", ...candidate }) =>
      demoted.has(revives) ? { ...candidate, revives: demoted.get(revives) } : candidate,
    );
    return { ...found, candidates };
  };
  const filing = study.areas.map(async (area) => {
    const searches = await Promise.all(
      (by === "unit" ? area.units : [area]).map((place) => searchIn(area, place)),
    );
    docket.file(`${strategy}${nth > 1 ? ` ${nth}` : ""} in ${area.id}`, searches, standing);
  });
  await Promise.all(filing);
}

function unnamedSymbols(place: Place, candidates: Candidate[]): string {
  const reports = candidates.filter(({ location }) => contains(place, location));
  const words = new Set(
    reports.flatMap(({ title, actual }) => `${title} ${actual}`.split(/[^\p{L}\p{N}_$]+/u)),
  );
  const unnamed = place.symbols.filter((symbol) => !words.has(symbol));
  return unnamed.length ? fence(unnamed.join(", ")) : "";
}

function describeDemoted(demoted: Unproven[]): string {
  const entries = demoted.map((candidate) =>
    [
      `${labelOf(candidate)} ${candidate.location.path}:${candidate.location.line} ${candidate.title}`,
      `Demoted because: ${clip(oneLine(candidate.reason), 600)}`,
      `What would revive it: ${candidate.revival}`,
    ].join("\n"),
  );
  return entries.length ? fence(entries.join("\n\n")) : "";
}
