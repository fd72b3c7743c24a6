import { join } from "node:path";
import type { Bug, Quotation } from "../../records/bug.ts";
import { checksFor, type GateCheck } from "../../records/gate.ts";
import { locate } from "../../records/quotes.ts";
import type { Requirement } from "../../records/requirement.ts";
import { count, listSome } from "../../records/text.ts";
import { type Project, toRepositoryPath } from "../../workspace/project.ts";
import { isAtItsLine, isSameVersion } from "../intent/citations.ts";
import { loadTexts, pathsQuotedBy } from "./texts.ts";

/** The audited files, checked out. */
export interface Audited {
  project: Project;
  root: string;
  paths: Set<string>;
}

export const quotesOf = ({ file, line, quote, citation }: Bug): Quotation[] => [
  { path: file, line, quote },
  ...(citation ? [citation] : []),
];

/** No test stands behind a contradiction, so its quotes are all that can be checked. */
export async function checkContradictions(
  { project, root }: Audited,
  contradictions: Bug[],
): Promise<GateCheck[]> {
  if (contradictions.length === 0) return [];
  const read = await loadTexts(project, join(root, project.prefix), contradictions.flatMap(pathsQuotedBy));
  const problems = contradictions.flatMap((bug) =>
    quotesOf(bug)
      .filter((quotation) => "problem" in locate(quotation, read(quotation.path), false))
      .map(({ path, line }) => `${bug.id} quotes words that are not at ${path}:${line}.`),
  );
  return checksFor(problems, `Each quote is in its file (${count(contradictions.length, "contradiction")}).`);
}

/**
 * Each requirement of tier 1 or 2 must cite words that its document has. Those that `areKept` from an earlier audit
 * may cite an earlier version of it.
 */
export async function checkExcerpts(
  { project, root, paths }: Audited,
  requirements: Requirement[],
  areKept: boolean,
): Promise<GateCheck[]> {
  const cited = requirements.filter(({ tier }) => tier <= 2);
  if (cited.length === 0) return [];
  const documents = cited.flatMap(({ citation }) => citation?.document ?? []);
  const isAudited = (path: string): boolean => paths.has(toRepositoryPath(project, path));
  // A document that git ignores is in no snapshot. This clone's copy serves if it is the same version.
  const [readAudited, readOutside] = await Promise.all([
    loadTexts(project, join(root, project.prefix), documents.filter(isAudited)),
    loadTexts(
      project,
      project.dir,
      documents.filter((path) => !isAudited(path)),
    ),
  ]);

  const problems: string[] = [];
  const unchecked: string[] = [];
  const outdated: string[] = [];
  for (const { id, tier, citation } of cited) {
    if (!citation) problems.push(`${id} is of tier ${tier}, but cites nothing.`);
    else if (!isAudited(citation.document) && !isSameVersion(citation, project.dir)) unchecked.push(id);
    else if (!isAtItsLine(citation, readAudited(citation.document) ?? readOutside(citation.document) ?? ""))
      if (areKept && !isSameVersion(citation, join(root, project.prefix))) outdated.push(id);
      else problems.push(`${id} cites words that are not at ${citation.document}:${citation.line}.`);
  }
  const note = (ids: string[], why: string): GateCheck[] =>
    ids.length ? [{ status: "note", message: `${listSome(ids)}: ${why}` }] : [];
  return [
    ...checksFor(
      problems,
      `Each excerpt is in its document (${count(cited.length - unchecked.length - outdated.length, "requirement")}).`,
    ),
    ...note(unchecked, "the cited version of the document is neither in git nor in this clone."),
    ...note(outdated, "the document has changed since an earlier audit cited it."),
  ];
}
