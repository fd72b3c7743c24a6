import { sectionOf } from "../../engine/template.ts";
import type { Config } from "../documents/config.ts";
import artifactLenses from "./artifact-lenses.md?raw";
import codeLenses from "./code-lenses.md?raw";

export interface Reviewer {
  name: string;
  /** What it looks for. */
  lens: string;
}

/** Tiers of reviewers. Those of a tier work at once, and a later tier only on what the one before has passed. */
export type Panel = Reviewer[][];

const from =
  (lenses: string) =>
  (...names: string[]): Reviewer[] =>
    names.map((name) => ({ name, lens: sectionOf(lenses, name) }));

export const artifactReviewers = from(artifactLenses);
const codeReviewers = from(codeLenses);

const CORRECTNESS = codeReviewers("code-quality", "silent-failure", "security");
const THOROUGHNESS = codeReviewers("goal-traceability", "test-coverage", "type-design", "simplification");

export const taskPanel = ({ reviewDepth }: Config): Panel => [
  codeReviewers("spec"),
  reviewDepth === "deep" ? [...CORRECTNESS, ...THOROUGHNESS] : CORRECTNESS,
];

export const batchPanel = (config: Config): Panel => [
  [...codeReviewers("implement-gate"), ...taskPanel(config).flat()],
];

export const WAVES_PANEL: Panel = [artifactReviewers("parallelize")];

export const INTEGRATION_PANEL: Panel = [codeReviewers("integration", "security-integration")];

export const ACCEPTANCE_PANEL: Panel = [codeReviewers("acceptance-tests", "code-quality")];
