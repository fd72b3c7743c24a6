import { groupBy } from "../../records/collections.ts";
import type { RequirementVerdict, WrittenTests } from "../../records/dossier.ts";
import { blocks, bullets, code, prose, table } from "../../records/markdown.ts";
import { Category, type Requirement } from "../../records/requirement.ts";
import { count } from "../../records/text.ts";
import { place } from "../bug.ts";
import { bugsByRequirement, type Dossier, section } from "./dossier.ts";
import { tierTable } from "./requirements.ts";

/** What was run overrules what was said, in both directions. */
function standingOf(
  said: RequirementVerdict["verdict"] | undefined,
  bugs: number,
  tests: WrittenTests["results"],
): string {
  if (bugs > 0) return said === "SATISFIED" ? "violated, against the review" : "violated";
  if (tests.some(({ status }) => status === "failed")) return "disputed: a test fails, but no bug held";
  if (said === "VIOLATED") return "disputed: no bug held";
  if (tests.some(({ status }) => status === "passed")) return "tested";
  return said === "SATISFIED" ? "reviewed" : "unchecked";
}

export function renderCoverageMatrix(dossier: Dossier): string {
  const { specification, review } = dossier;
  const contracts = groupBy(
    specification.contracts.flatMap(({ requirements }) => requirements),
    (id) => id,
  );
  const tests = groupBy(
    review.tests.flatMap(({ results }) => results),
    ({ requirement }) => requirement,
  );
  const verdicts = new Map(review.verdicts.map(({ requirement, verdict }) => [requirement, verdict]));
  const bugs = bugsByRequirement(dossier);
  const rows = specification.requirements.map(({ id, title, tier }) => {
    const [results = [], broken = []] = [tests.get(id), bugs.get(id)];
    const passed = results.filter(({ status }) => status === "passed").length;
    return [
      `${id} ${prose(title)}`,
      tier,
      contracts.get(id)?.length ?? 0,
      results.length ? `${passed} of ${results.length}` : "none",
      verdicts.get(id) ?? "none",
      broken.map((bug) => bug.id).join(", "),
      standingOf(verdicts.get(id), broken.length, results),
    ];
  });
  return blocks(
    "# Coverage",
    "The standing follows from what proofbook ran. A reviewer's verdict counts only where nothing was run.",
    table(["Requirement", "Tier", "Contracts", "Tests that pass", "Review", "Bugs", "Standing"], rows),
  );
}

export function renderCompleteness({ specification, review }: Dossier): string {
  const { requirements, contracts, checks, inapplicable, useCases, dropped, gaps } = specification;
  const ids = new Set(requirements.map(({ id }) => id));
  const redundant = checks
    .filter(({ verdict }) => verdict === "redundant")
    .map(({ requirement }) => requirement);
  const uncovered = contracts.filter(
    (contract) => !contract.requirements.some((id) => ids.has(id) || redundant.includes(id)),
  );
  const tested = new Set(
    review.tests.flatMap(({ results }) => results.map(({ requirement }) => requirement)),
  );
  const list = (test: (requirement: Requirement) => boolean): string =>
    bullets(requirements.filter(test).map(({ id, title }) => `${id} ${prose(title)}`));
  const objections = review.citations.filter(({ verdict }) => verdict !== "supports");
  return blocks(
    "# Completeness",
    `${count(requirements.length, "requirement")} cover ${contracts.length - uncovered.length} of ${count(contracts.length, "contract")} and serve ${count(useCases.length, "use case")}.`,
    bullets(gaps.map(prose)),
    tierTable(requirements),
    table(
      ["Category", "Requirements", "Units where it does not apply"],
      Category.options.map((category) => [
        category,
        requirements.filter((requirement) => requirement.category === category).length,
        inapplicable
          .filter((entry) => entry.category === category)
          .map(({ unit, why }) => `${code(unit)}: ${prose(why)}`)
          .join(" "),
      ]),
    ),
    section(
      "## What the documents leave unsaid",
      list(({ tier }) => tier > 2),
    ),
    section(
      "## Contracts that no requirement covers",
      bullets(uncovered.map(({ statement, location }) => `${prose(statement)} (${place(location)})`)),
    ),
    section(
      "## Requirements in no use case",
      list(({ use_cases }) => useCases.length > 0 && use_cases.length === 0),
    ),
    section(
      "## Requirements with no test",
      list(({ id }) => !tested.has(id)),
    ),
    section(
      "## Requirements that the check changed, removed or questioned",
      bullets(
        checks
          .filter(({ verdict }) => verdict !== "sound")
          .map(
            ({ requirement, round, verdict, note }) =>
              `${prose(requirement)} was ${verdict} in round ${round}. ${prose(note)}`,
          ),
      ),
    ),
    section(
      "## Citations that the council doubted",
      bullets(
        objections.map(
          ({ req_id, reviewer, verdict, notes }) => `${req_id}, ${reviewer}: ${verdict}. ${prose(notes)}`,
        ),
      ),
    ),
    section("## Dropped, because it did not match the files", bullets(dropped.map(prose))),
  );
}
