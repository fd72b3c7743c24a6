import { groupBy } from "../../records/collections.ts";
import type { Specification } from "../../records/dossier.ts";
import { blocks, bullets, code, fence, prose, table } from "../../records/markdown.ts";
import type { Requirement, UseCase } from "../../records/requirement.ts";
import { place } from "../bug.ts";
import { section } from "./dossier.ts";

const TIERS = ["the project's own word", "an outside standard", "the code", "informal notes", "inferred"];

export const tierTable = (requirements: Requirement[]): string =>
  table(
    ["Tier", "Source", "Requirements"],
    TIERS.map((source, at) => [at + 1, source, requirements.filter(({ tier }) => tier === at + 1).length]),
  );

/** It says what should be and never what is, so it can be committed whatever bugs are private. */
export function renderRequirements({ overviews, requirements, sections, useCases }: Specification): string {
  const introductions = new Map(sections.map(({ title, introduction }) => [title, introduction]));
  return blocks(
    "# Requirements",
    "A model derived these from the project's documents and code. proofbook extracted each excerpt from its document.",
    ...overviews.map(prose),
    tierTable(requirements),
    ...[...groupBy(requirements, (requirement) => requirement.functional_section)].flatMap(
      ([title, members]) => [
        `## ${prose(title)}`,
        prose(introductions.get(title) ?? ""),
        ...members.map(renderRequirement),
      ],
    ),
    section("## Use cases", blocks(...useCases.map((useCase) => renderUseCase(useCase, requirements)))),
  );
}

function renderRequirement(requirement: Requirement): string {
  const { id, title, description, implementation_note, conditions, alternative_paths, references } =
    requirement;
  const { tier, citation, category, specificity, use_cases, pattern, grid } = requirement;
  const nested = (items: string[]): string => items.map((item) => `\n  - ${prose(item)}`).join("");
  return blocks(
    `### ${id}: ${prose(title)}`,
    prose(description),
    bullets([
      `**Why:** ${prose(implementation_note)}`,
      conditions.length > 0 && `**Conditions of satisfaction:**${nested(conditions)}`,
      alternative_paths.length > 0 && `**Alternative paths:**${nested(alternative_paths)}`,
      references.length > 0 && `**References:** ${references.map(place).join(", ")}`,
      grid &&
        `**Grid (${pattern}):** each of ${grid.items.map(code).join(", ")} at ${grid.sites.map(code).join(", ")}`,
      `**Tier ${tier}**, ${[category, specificity].filter(Boolean).join(", ")}`,
      use_cases.length > 0 && `**Use cases:** ${use_cases.join(", ")}`,
    ]),
    citation &&
      blocks(
        `${place({ path: citation.document, line: citation.line })} says:`,
        fence(citation.citation_excerpt),
      ),
  );
}

function renderUseCase(
  { id, title, description, actors, steps }: UseCase,
  requirements: Requirement[],
): string {
  const reliedOn = requirements
    .filter(({ use_cases }) => use_cases.includes(id))
    .map((requirement) => requirement.id);
  return blocks(
    `### ${id}: ${prose(title)}`,
    prose(description),
    steps.map((step, at) => `${at + 1}. ${prose(step)}`).join("\n"),
    `Actors: ${prose(actors.join(", "))}. Relies on ${reliedOn.join(", ") || "no requirement"}.`,
  );
}

export const renderContracts = ({ contracts }: Specification): string =>
  blocks(
    "# Contracts",
    "What the code undertakes to do, and the requirements that cover each undertaking.",
    ...[...groupBy(contracts, ({ location }) => location.path)].flatMap(([path, inFile]) => [
      `## ${code(path)}`,
      table(
        ["Line", "Contract", "Covered by"],
        inFile
          .toSorted((a, b) => a.location.line - b.location.line)
          .map(({ location, statement, requirements }) => [
            location.line,
            prose(statement),
            requirements.join(", ") || "nothing",
          ]),
      ),
    ]),
  );
