import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import type { Quotation } from "../../records/bug.ts";
import { unique, uniqueBy } from "../../records/collections.ts";
import type { Specification } from "../../records/dossier.ts";
import { fingerprint } from "../../records/hash.ts";
import { Category, type Draft, GridPattern } from "../../records/requirement.ts";
import type { Unit } from "../../records/survey.ts";
import { listSome, oneLine } from "../../records/text.ts";
import { briefing, codeInputs, showCode } from "../search/briefing.ts";
import { Quoted, Text } from "../search/checker.ts";
import { nameOf, type Study } from "../study.ts";
import task from "./derive.md?raw";

const Names = z.array(Text.max(100)).min(1);

const Stated = z.object({
  summary: Text.max(300),
  story: Text.describe("As a …, I want …, so that …"),
  note: Text.describe("Why it matters: the failure that it prevents"),
  conditions: z.array(Text).min(1).max(40).describe("Observable outcomes that show it is met"),
  alternatives: z.array(Text).max(20).describe("What happens off the main path"),
  specificity: z.enum(["specific", "directional"]).describe("Checked in one place, or across many"),
  category: Category,
  contracts: z.array(z.int()).max(100).describe("The numbers of those that it covers"),
  place: Quoted.nullable().describe("Only if it covers no contract: the code where it would be enforced"),
  basis: Quoted.nullable().describe("Whole sentences that state it"),
  fromDomain: z.boolean().describe("Nothing in the project states or implements it"),
  constraints: z
    .array(Text.max(100))
    .max(10)
    .describe(
      "Fields, constants, limits or policies that other code must agree on, by their names in the code",
    ),
  grid: z.object({ pattern: GridPattern, items: Names.max(40), sites: Names.max(10) }).nullish(),
});
type Stated = z.infer<typeof Stated>;

const DeriveAnswer = z.object({
  contracts: z.array(z.object({ number: z.int(), statement: Text, location: Quoted })).max(1000),
  requirements: z.array(Stated).max(1000),
  inapplicable: z.array(z.object({ category: Category, why: Text })).max(7),
});
type DeriveAnswer = z.infer<typeof DeriveAnswer>;

/** Here a contract names its requirements by fingerprint, as they have no ids yet. */
export interface Derived extends Pick<Specification, "contracts" | "inapplicable" | "dropped" | "gaps"> {
  drafts: Draft[];
}

/** One unit's contracts and requirements. */
export async function derive(study: Study, unit: Unit): Promise<Derived> {
  const passages = study.library.passagesAbout([...unit.files, ...unit.symbols]);
  const result = await study.engine.order({
    key: { kind: "derive", version: 1, path: unit.id, inputs: [codeInputs(study, unit), passages.inputs] },
    title: `Derive the requirements of ${nameOf(unit)}`,
    role: "explore",
    access: "read",
    schema: DeriveAnswer,
    prompt: () => briefing({ documents: passages.shown, code: showCode(study, unit) }, task),
    check: (answer, { reused }) => checkAnswer(study, unit, answer, reused),
  });
  if ("value" in result) return { ...result.value, dropped: result.dropped, gaps: [] };
  const gaps = [`No requirements were derived for ${unit.id}: ${result.failure}`];
  return { drafts: [], contracts: [], inapplicable: [], dropped: [], gaps };
}

function omissionsOf({ contracts, requirements, inapplicable }: DeriveAnswer): string[] {
  const covered = new Set(requirements.flatMap((stated) => stated.contracts));
  const uncovered = contracts
    .filter(({ number }) => !covered.has(number))
    .map(({ number }) => String(number));
  const considered = new Set([...requirements, ...inapplicable].map(({ category }) => category));
  const skipped = Category.options.filter((category) => !considered.has(category));
  return [
    uncovered.length > 0 && `No requirement covers the contracts ${listSome(uncovered, 50)}. Cover each.`,
    skipped.length > 0 &&
      `Give requirements for ${skipped.join(", ")}, or say under inapplicable why there are none.`,
    ...requirements.map(
      ({ summary, story }) =>
        !/\bso that\b/i.test(story) && `The story of "${oneLine(summary)}" lacks its "so that".`,
    ),
  ].filter((omission) => omission !== false);
}

function checkAnswer(
  study: Study,
  unit: Unit,
  answer: DeriveAnswer,
  reused: boolean,
): Checked<Omit<Derived, "dropped" | "gaps">> {
  const { checker, library } = study;
  const omissions = omissionsOf(answer);
  if (omissions.length) return { refused: omissions };

  const dropped: string[] = [];
  const located = (found: Quotation | { problem: string }, what: string): Quotation[] => {
    if ("problem" in found) dropped.push(`${what}: ${found.problem}.`);
    return "problem" in found ? [] : [found];
  };
  const contracts = answer.contracts.flatMap(({ number, statement, location }) =>
    located(checker.code(location, reused), `Contract ${number}`).map((found) => ({
      number,
      statement: library.withoutPrivate(statement),
      location: found,
      requirements: [] as string[],
    })),
  );
  const drafts = answer.requirements.flatMap((stated): Draft[] => {
    const name = `"${oneLine(stated.summary)}"`;
    const covered = contracts.filter(({ number }) => stated.contracts.includes(number));
    const references = covered.length
      ? covered.map(({ location }) => location)
      : located(
          stated.place ? checker.code(stated.place, reused) : { problem: "it points at no code" },
          name,
        );
    if (references.length === 0) return [];
    const [basis] = stated.basis ? located(checker.quote(stated.basis, reused), `The basis of ${name}`) : [];
    const draft = draftOf(study, unit, library.withoutPrivate(stated), references, basis);
    for (const contract of covered) contract.requirements.push(draft.fingerprint);
    return [draft];
  });
  if (drafts.length === 0 && dropped.length > 0) return { refused: dropped };
  const inapplicable = answer.inapplicable.map((entry) => ({
    ...library.withoutPrivate(entry),
    unit: unit.id,
  }));
  return {
    value: { drafts: uniqueBy(drafts, (draft) => draft.fingerprint), contracts, inapplicable },
    dropped,
  };
}

const distinct = (names: string[]): string[] => unique(names.map(oneLine));

/** The tier follows from where the basis was found. One that was invented leaves the requirement merely inferred. */
function draftOf(
  { library }: Study,
  unit: Unit,
  stated: Stated,
  references: Quotation[],
  basis?: Quotation,
): Draft {
  const title = oneLine(stated.summary);
  const { grid } = stated;
  const { tier, citation } = basis
    ? library.authorityOf(basis)
    : { tier: stated.fromDomain || stated.basis ? 5 : 3, citation: undefined };
  return {
    title,
    description: stated.story,
    implementation_note: stated.note,
    conditions: stated.conditions,
    alternative_paths: stated.alternatives,
    references,
    specificity: stated.specificity,
    category: stated.category,
    tier,
    citation,
    source_type: tier === 3 || tier === 5 ? "code-derived" : "docs-derived",
    constraints: distinct(stated.constraints),
    ...(grid && {
      pattern: grid.pattern,
      grid: { items: distinct(grid.items), sites: distinct(grid.sites) },
    }),
    fingerprint: fingerprint([unit.id, title]).slice(0, 16),
  };
}
