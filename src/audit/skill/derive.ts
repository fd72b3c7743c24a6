import { groupBy } from "../../records/collections.ts";
import type { Draft } from "../../records/requirement.ts";
import type { Coverage, Derived, Drafted, Match, Section, SkillReport } from "../../records/skill.ts";
import type { Survey } from "../../records/survey.ts";
import { oneLine } from "../../records/text.ts";
import type { Library } from "../intent/library.ts";
import { type Skill, sectionAt } from "./skills.ts";
import { identity } from "./suspects.ts";

const FLAG_ABOVE = 0.3;
const ABOUT_THE_SKILL =
  /^(table of )?contents$|^(licen[cs]e|changelog|credits|acknowledge?ments|see also|references|resources|overview|introduction|background|why)\b/i;
/** Below this, a section is a heading over others, or a pointer. */
const FEWEST_WORDS = 25;

/** Pass C: SKILL.md's own words are tier 1, and a reference file's tier 2. */
export function derive(
  skill: Skill,
  library: Library,
  classification: Survey["classification"],
  draft: Drafted,
  match: Match,
): Derived {
  const { found } = match;
  const common = {
    title: draft.title,
    description: draft.story,
    conditions: draft.conditions,
    alternative_paths: draft.exceptions,
    specificity: draft.conditions.length ? "specific" : "directional",
    category: null,
    constraints: draft.topics,
    fingerprint: identity([found?.path ?? skill.path, oneLine(found?.quote ?? ""), draft.title]),
  } satisfies Partial<Draft>;

  if (!found) {
    // Beside code, an unwritten rule may still hold of the code. In prose alone, nothing could bear it out.
    if (classification !== "Hybrid")
      return { draft, ...match, disposition: "needs-council-review", requirement: null };
    const implementation_note = `Inferred from ${skill.path}, which does not state it.`;
    return {
      draft,
      ...match,
      disposition: "demoted-tier-5",
      requirement: { ...common, implementation_note, references: [], tier: 5, source_type: "code-derived" },
    };
  }
  const { heading } = sectionAt(skill.sections, found) as Section;
  const { tier, citation } = library.authorityOf(found);
  const isMain = found.path === skill.path;
  const requirement: Draft = {
    ...common,
    implementation_note: `Stated in ${found.path}, under "${heading}".`,
    references: [found],
    ...(citation ? { tier: isMain ? 1 : 2, citation } : { tier }),
    ...(isMain
      ? { source_type: "skill-section", skill_section: heading }
      : { source_type: "reference-file" }),
  };
  return { draft, ...match, disposition: "accepted", requirement };
}

/** Pass D: counts what became of the drafts, and finds the sections that gave no requirement. */
export function coverageOf({ path, sections, derived }: SkillReport): Coverage {
  const having = (wanted: Derived["disposition"]): number =>
    derived.filter(({ disposition }) => disposition === wanted).length;
  const bySection = groupBy(derived, ({ found }) => found && sectionAt(sections, found));
  const rate = derived.length ? 1 - having("accepted") / derived.length : 0;
  return {
    skill: path,
    drafts: derived.length,
    promoted: having("accepted"),
    demoted_to_tier_5: having("demoted-tier-5"),
    rejected: having("needs-council-review"),
    rejection_rate: Number(rate.toFixed(3)),
    flagged: Number(rate.toFixed(6)) > FLAG_ABOVE,
    sections: sections.map((section) => {
      const { heading, text } = section;
      const promoted = bySection.get(section)?.length ?? 0;
      const instructs = !ABOUT_THE_SKILL.test(heading) && text.split(/\s+/).length >= FEWEST_WORDS;
      return {
        document: section.path,
        line: section.start,
        heading,
        promoted,
        is_gap: instructs && !promoted,
      };
    }),
  };
}
