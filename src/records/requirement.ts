import { z } from "zod";
import { Quotation } from "./bug.ts";

/** 1 the project's own word, 2 an outside standard, 3 the code, 4 informal notes, 5 inferred. */
const Tier = z.int().min(1).max(5);

/** A place in a document of tier 1 or 2. The program extracts the excerpt; no model writes it. */
export const Citation = z.object({
  document: z.string(),
  document_sha256: z.string(),
  /** For a doc comment, which outlasts edits to the rest of its file. */
  comment_sha256: z.string().optional(),
  line: z.int(),
  citation_excerpt: z.string(),
  section: z.string().optional(),
  page: z.int().optional(),
  version: z.string().optional(),
  date: z.string().optional(),
  url: z.string().optional(),
  retrieved: z.string().optional(),
});
export type Citation = z.infer<typeof Citation>;

export const Category = z.enum([
  "input-validation",
  "security-propagation",
  "api-and-format",
  "resource-lifecycle",
  "data-integrity",
  "operations",
  "error-handling",
]);
export type Category = z.infer<typeof Category>;

export const GridPattern = z.enum(["whitelist", "parity", "compensation"]);

/** A record of `requirements_manifest.json`. */
export const Requirement = z.object({
  id: z.string().regex(/^REQ-\d{3,}$/),
  /** The summary. With the six fields after it, the playbook's template. */
  title: z.string(),
  /** The user story, with its "so that". */
  description: z.string(),
  implementation_note: z.string(),
  conditions: z.array(z.string()),
  alternative_paths: z.array(z.string()),
  references: z.array(Quotation),
  specificity: z.enum(["specific", "directional"]),
  category: Category.nullable(),
  tier: Tier,
  citation: Citation.optional(),
  source_type: z.enum([
    "code-derived",
    "docs-derived",
    "skill-section",
    "reference-file",
    "execution-observation",
  ]),
  skill_section: z.string().optional(),
  functional_section: z.string(),
  use_cases: z.array(z.string()),
  /** Fields, limits and policies that it shares with other requirements. */
  constraints: z.array(z.string()),
  /** Set, with `grid`, where each of some items must be handled at each of some sites in the code. */
  pattern: GridPattern.optional(),
  grid: z.object({ items: z.array(z.string()), sites: z.array(z.string()) }).optional(),
  fingerprint: z.string(),
});
export type Requirement = z.infer<typeof Requirement>;

/** A requirement before it has an id and a place among the others. */
export type Draft = Omit<Requirement, "id" | "functional_section" | "use_cases">;

export const UseCase = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  actors: z.array(z.string()),
  steps: z.array(z.string()),
  formal_doc_refs: z.array(z.string()),
});
export type UseCase = z.infer<typeof UseCase>;
