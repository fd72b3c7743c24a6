import { describeBase } from "../../records/change.ts";
import { groupBy, sum } from "../../records/collections.ts";
import type { Search } from "../../records/dossier.ts";
import type { Requirement } from "../../records/requirement.ts";
import { count } from "../../records/text.ts";
import { CODE_ONLY, misfits } from "../../survey/fit.ts";
import type { Study } from "../study.ts";

/** Below this share of citable requirements, the lack of a specification is itself worth reporting. */
const THINLY_SPECIFIED = 0.25;
const THIN_DOCUMENTS_CHARACTERS = 2000;

interface Outcome {
  searches: Search[];
  requirements: Requirement[];
  bugs: number;
}

/** What a reader should know before trusting the results. */
export function remarksOn(study: Study, outcome: Outcome): string[] {
  const { run, survey, library } = study;
  if (!run.with_model) return [];
  const { requirements } = outcome;
  const cited = requirements.filter(({ tier }) => tier <= 2).length;
  const left = survey.units.length - study.units.length;
  return [
    run.since !== undefined &&
      `This is not a full audit. It read what changed since ${describeBase(run.since)} and what depends on that, which left ${count(left, "unit")} out of scope. Earlier bugs were tried again.`,
    run.benchmark_mode && "Benchmark mode: one model did all the work, and there was no council.",
    library.isCodeOnly && CODE_ONLY,
    ...misfits(survey),
    !run.since &&
      cited < THINLY_SPECIFIED * requirements.length &&
      `Specification gap: only ${cited} of ${count(requirements.length, "requirement")} can be cited from the project's documents. COMPLETENESS_REPORT.md lists what they leave unsaid.`,
    outcome.bugs === 0 && !run.since && run.last_phase >= 5 && whyNoBugs(study, outcome),
  ].filter((remark) => remark !== false);
}

function whyNoBugs({ run, survey, library }: Study, { searches }: Outcome): string {
  const bySource = groupBy(
    searches.filter(({ failure }) => !failure),
    ({ source }) => source,
  );
  const read = bySource.get("explore")?.length ?? 0;
  const reported = sum(searches.map(({ candidates }) => candidates.length));
  const dropped = sum(searches.map((search) => search.dropped.length));
  const prose = sum(
    library.documents.filter(({ tier }) => tier <= 2).map(({ path }) => library.read(path)?.length ?? 0),
  );
  const causes = [
    read < survey.units.length && `only ${read} of ${count(survey.units.length, "unit")} were read`,
    run.scope.include.length + run.scope.exclude.length > 0 && "the scope left code out",
    prose < THIN_DOCUMENTS_CHARACTERS && "the documents promise little",
    reported === 0 && "the model suspected nothing at all, as a weak one often does",
    dropped > reported && "most of what the model said did not match the files, as with a weak one",
    reported > 0 && `none of ${count(reported, "candidate")} held`,
    run.strategies.length === 0 && "no iteration has run (try --next-iteration)",
  ].filter((cause) => cause !== false);
  return `Finding no bugs does not show that there are none${causes.length ? `: ${causes.join("; ")}` : ""}.`;
}
