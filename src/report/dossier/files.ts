import type { Artifact } from "../../records/audit.ts";
import { blocks } from "../../records/markdown.ts";
import { runsPhase } from "../../records/plan.ts";
import { toJson } from "../../workspace/files.ts";
import { filesFrom } from "../audit-files.ts";
import { renderConstitution } from "./constitution.ts";
import { renderCompleteness, renderCoverageMatrix } from "./coverage.ts";
import { type Dossier, fatesOf } from "./dossier.ts";
import { renderExploration, renderIterations } from "./exploration.ts";
import { downgrades, gridRecords } from "./grid.ts";
import { renderContracts, renderRequirements } from "./requirements.ts";
import { renderCodeReview, renderCouncil } from "./reviews.ts";
import { roleMap } from "./role-map.ts";
import { renderWrittenTests } from "./written-tests.ts";

const RUN_MODE = blocks(
  "# Run mode: benchmark",
  "One model did all the work of this run, and there was no council. Compare it only with other such runs.",
);

/** What phases 1 to 4 and the iterations wrote. A phase that did not run leaves no file. */
export function renderDossier(dossier: Dossier): Record<string, Artifact> {
  const { run, specification, review } = dossier;
  const fates = fatesOf(dossier);
  const manifest = (content: object): string =>
    toJson({ schema_version: "1", generated_at: dossier.finishedAt, ...content });
  const readings = {
    "exploration_role_map.json": toJson(roleMap(dossier.survey)),
    ...(run.with_model && {
      "EXPLORATION.md": renderExploration(dossier, fates),
      "EXPLORATION_MERGED.md": renderIterations(dossier, fates),
    }),
  };
  const reviews = {
    ...(review.searches.length > 0 &&
      runsPhase(run, "review") && {
        "code_reviews/review.md": renderCodeReview(dossier, fates),
        "compensation_grid.json": manifest({ records: gridRecords(dossier, fates) }),
        "compensation_grid_downgrades.json": manifest({ records: downgrades(dossier) }),
      }),
    ...(review.searches.length > 0 &&
      runsPhase(run, "audit") && {
        ...renderCouncil(dossier, fates),
        "citation_semantic_check.json": manifest({ reviews: review.citations }),
      }),
  };
  const specified = specification.requirements.length > 0 && {
    ...filesFrom(
      {
        "REQUIREMENTS.md": renderRequirements(specification),
        "requirements_manifest.json": manifest({ records: specification.requirements }),
        "use_cases_manifest.json": manifest({ records: specification.useCases }),
        ...renderConstitution(dossier),
      },
      true,
    ),
    ...filesFrom(
      {
        "CONTRACTS.md": renderContracts(specification),
        "COVERAGE_MATRIX.md": renderCoverageMatrix(dossier),
        "COMPLETENESS_REPORT.md": renderCompleteness(dossier),
      },
      false,
    ),
  };
  const resting = Object.entries({
    ...specified,
    ...filesFrom(reviews, false),
    ...renderWrittenTests(dossier, "functional"),
    ...renderWrittenTests(dossier, "integration"),
  });
  return {
    ...filesFrom({ "RUN_MODE.md": run.benchmark_mode && RUN_MODE }, true),
    ...filesFrom(readings, false),
    ...Object.fromEntries(
      resting.map(([path, file]) => [path, { ...file, restsOnRequirements: Boolean(specified) }]),
    ),
  };
}
