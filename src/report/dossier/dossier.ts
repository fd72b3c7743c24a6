import type { AuditResult } from "../../records/audit.ts";
import type { Bug, Candidate } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import type { Review, Search, Specification } from "../../records/dossier.ts";
import { blocks, bullets, prose } from "../../records/markdown.ts";
import type { Survey } from "../../records/survey.ts";
import { place } from "../bug.ts";

/** A run's result, with all that led to it. */
export interface Dossier extends Omit<AuditResult, "artifacts" | "events"> {
  survey: Survey;
  specification: Specification;
  review: Review;
  searches: Search[];
  isCodeOnly: boolean;
}

/** What became of each candidate, by fingerprint. */
export type Fates = Map<string, string>;

export const fatesOf = ({ bugs, unproven }: Dossier): Fates =>
  new Map([
    ...unproven.map(({ fingerprint, status }): [string, string] => [fingerprint, status]),
    ...bugs.flatMap(({ bug }) =>
      bug.duplicates.map(({ fingerprint }): [string, string] => [fingerprint, `the same as ${bug.id}`]),
    ),
    ...bugs.map(({ bug }): [string, string] => [bug.fingerprint, `${bug.id}, ${bug.verdict}`]),
  ]);

export const bugsByRequirement = ({ bugs }: Dossier): Map<string | null, Bug[]> =>
  groupBy(
    bugs.map(({ bug }) => bug),
    ({ req_id }) => req_id,
  );

export const listCandidates = (candidates: Candidate[], fates: Fates): string =>
  bullets(
    candidates.map(
      ({ title, location, fingerprint }) =>
        `${prose(title)} (${place(location)}): **${fates.get(fingerprint) ?? "a duplicate"}**`,
    ),
  ) || "Nothing was reported.";

/** One order's notes and candidates, under a heading of the given depth. */
export const renderSearch = (
  { place: where, notes, failure, candidates, dropped }: Search,
  fates: Fates,
  hashes = "###",
): string =>
  blocks(
    `${hashes} ${prose(where)}`,
    failure ? `Not done: ${prose(failure)}` : blocks(prose(notes), listCandidates(candidates, fates)),
    dropped.length > 0 && blocks("Dropped, because it did not match the files:", bullets(dropped.map(prose))),
  );

/** A heading with its content, or nothing if there is none. */
export const section = (heading: string, content: string): string | false =>
  content.trim() !== "" && blocks(heading, content);
