import { z } from "zod";
import type { Candidate, Pattern, Quotation, Source } from "./bug.ts";
import type { Category, Requirement, UseCase } from "./requirement.ts";

/** What came of one order that could report bugs. */
export interface Search {
  source: Source;
  /** The unit or area. */
  place: string;
  /** Its place among the iterations, from 1. */
  round?: number;
  notes: string;
  candidates: Candidate[];
  /** Items of the answer that the checker dropped, with the reason. */
  dropped: string[];
  /** Why there is no answer. */
  failure?: string;
  risks?: string[];
  patterns?: Pattern[];
}

/** Something that the code promises to do, and the requirements that cover it. */
export interface Contract {
  statement: string;
  location: Quotation;
  requirements: string[];
}

export const CheckVerdict = z.enum([
  "sound",
  "incomplete",
  "unclear",
  "untestable",
  "redundant",
  "conflicting",
]);

export interface RequirementCheck {
  requirement: string;
  /** From 1. Only what a round changed or faulted is checked in the next. */
  round: number;
  verdict: z.infer<typeof CheckVerdict>;
  note: string;
}

/** A way in which the project could fail its users. */
interface Scenario {
  title: string;
  failure: string;
  consequence: string;
  verification: string;
  requirement: string;
}

/** What some code should do. Those of several areas add up field by field. */
export interface Specification {
  overviews: string[];
  contracts: Contract[];
  requirements: Requirement[];
  checks: RequirementCheck[];
  sections: { title: string; introduction: string }[];
  useCases: UseCase[];
  scenarios: Scenario[];
  /** The project's own tests that would pass on broken code. */
  theatre: { location: Quotation; why: string }[];
  inapplicable: { unit: string; category: Category; why: string }[];
  dropped: string[];
  gaps: string[];
}

export interface RequirementVerdict {
  requirement: string;
  /** `UNVERIFIED` is the program's word for a verdict whose quote is not in the code. */
  verdict: "SATISFIED" | "VIOLATED" | "NOT_ASSESSABLE" | "UNVERIFIED";
  location: Quotation | null;
  reason: string;
}

export const CellState = z.enum(["present", "absent", "excused"]);

/** Whether one site in the code handles one item of a requirement's grid. */
export interface Cell {
  id: string;
  req_id: string;
  item: string;
  site: string;
  state: z.infer<typeof CellState>;
  location: Quotation;
  reason: string;
  /** The fingerprint of the report that accounts for an absent cell. */
  finding: string | null;
}

interface ConsistencyVerdict {
  constraint: string;
  requirements: string[];
  consistent: boolean;
  reason: string;
}

export interface CitationReview {
  req_id: string;
  reviewer: string;
  verdict: "supports" | "overreaches" | "unclear";
  notes: string;
}

export type TestKind = "functional" | "integration";

/** Tests that a model wrote from the requirements, and what the program saw when it ran them. */
export interface WrittenTests {
  kind: TestKind;
  patch: string;
  command: string;
  results: { name: string; requirement: string; status: "passed" | "failed" | "skipped"; message: string }[];
}

/** What was found by holding code against its requirements. Those of several orders add up field by field. */
export interface Review {
  searches: Search[];
  verdicts: RequirementVerdict[];
  cells: Cell[];
  consistency: ConsistencyVerdict[];
  citations: CitationReview[];
  tests: WrittenTests[];
  /** A candidate, by fingerprint, that was reported before and turned out to break a requirement. */
  links: { fingerprint: string; requirement: string }[];
}
