import { z } from "zod";
import { type Candidate, Pattern, type Quotation, Severity, type Source } from "../../records/bug.ts";
import { fingerprint } from "../../records/hash.ts";
import { locate } from "../../records/quotes.ts";
import type { Role, Survey } from "../../records/survey.ts";
import { oneLine } from "../../records/text.ts";
import type { Library } from "../intent/library.ts";

export const Text = z.string().trim().min(1).max(4000);
export const Name = z.string().trim().max(40);

export const Quoted = z.object({
  path: z.string().max(1000),
  line: z.int().min(1).max(10_000_000).describe("Where the quote starts"),
  quote: Text,
});

export const Reported = z.object({
  title: Text.max(200).describe("The wrong behaviour, in one line"),
  severity: Severity,
  location: Quoted.describe("The faulty code"),
  intent: Quoted.nullable().describe(
    "The promise that it breaks, in whole sentences from a document, comment or type; null if none is written down",
  ),
  expected: Text.describe("What should happen, and on whose authority"),
  actual: Text.describe("What happens instead, and why"),
  reproduction: Text.describe("A call that shows it, with the result that you saw"),
  security: z.boolean().default(false).describe("Whether an attacker could use it"),
});

/** What some orders add to a report. */
export const Extras = z.object({
  pattern: Pattern.nullish(),
  requirement: Name.nullish().describe(
    "The id of the requirement that it breaks. Give no id elsewhere: whoever proves it sees no requirements",
  ),
  revives: Name.nullish().describe("The name of the demoted candidate that it brings back"),
});
export type Reported = z.infer<typeof Reported> & z.infer<typeof Extras>;

export interface Problem {
  problem: string;
}

const PRODUCT: Role[] = ["code", "skill-tool"];

/** No line number: a candidate keeps its identity when the code above it changes. */
export const fingerprintOf = (location: Quotation, title: string): string =>
  fingerprint([location.path, oneLine(location.quote), title]).slice(0, 16);

/** Matches what a model says about the project to the snapshot. */
export class Checker {
  private readonly roles: Map<string, Role>;
  private readonly privatePaths: Set<string>;

  constructor(
    { files }: Survey,
    private readonly library: Library,
  ) {
    const documents = library.documents.map(({ path }): [string, Role] => [path, "docs"]);
    this.roles = new Map([...documents, ...files.map(({ path, role }): [string, Role] => [path, role])]);
    this.privatePaths = new Set(library.documents.flatMap((notes) => (notes.private ? notes.path : [])));
  }

  roleOf(path: string): Role | undefined {
    return this.roles.get(path);
  }

  /** `reused` is for an answer that was given on another snapshot, where lines may have moved. */
  quote(given: Quotation, reused: boolean): Quotation | Problem {
    const path = given.path.replaceAll("\\", "/").replace(/^\.\//, "");
    return locate({ ...given, path }, this.roles.has(path) ? this.library.read(path) : undefined, reused);
  }

  code(given: Quotation, reused: boolean): Quotation | Problem {
    const found = this.quote(given, reused);
    return "problem" in found || PRODUCT.includes(this.roleOf(found.path) ?? "other")
      ? found
      : { problem: `${found.path} is not product code. Point at the faulty line itself` };
  }

  /** Drops a bad report singly, and keeps the reason. */
  candidates(
    reports: Reported[],
    source: Source,
    reused: boolean,
  ): { candidates: Candidate[]; dropped: string[] } {
    const kept = new Map<string, Candidate>();
    const dropped: string[] = [];
    for (const reported of reports) {
      const candidate = this.candidate(reported, source, reused);
      if ("problem" in candidate) dropped.push(`"${oneLine(reported.title)}": ${candidate.problem}.`);
      else kept.set(candidate.fingerprint, candidate);
    }
    return { candidates: [...kept.values()], dropped };
  }

  private candidate(reported: Reported, source: Source, reused: boolean): Candidate | Problem {
    const location = this.code(reported.location, reused);
    if ("problem" in location) return location;
    const intent = reported.intent && this.quote(reported.intent, reused);
    if (intent && "problem" in intent) return intent;
    const { pattern, requirement = null, revives, ...words } = this.library.withoutPrivate(reported);
    const title = oneLine(words.title);
    return {
      ...words,
      title,
      location,
      intent: intent && !this.privatePaths.has(intent.path) ? intent : null,
      source,
      requirement,
      ...(pattern && { pattern }),
      ...(revives && { revives }),
      fingerprint: fingerprintOf(location, title),
    };
  }
}
