import { type Estimate, estimate } from "../../audit/estimate.ts";
import { findBase, readChange } from "../../audit/since/change.ts";
import { selectUnits } from "../../audit/since/select.ts";
import { sum } from "../../records/collections.ts";
import { Effort } from "../../records/plan.ts";
import type { Budget } from "../../records/spending.ts";
import type { Survey } from "../../records/survey.ts";
import { misfits } from "../../survey/fit.ts";
import { readTextInside } from "../../workspace/files.ts";
import type { Context } from "../context.ts";
import { budgetOf } from "../settings.ts";
import { surveyProject } from "../survey.ts";
import { type PlanRequest, planFor } from "./plan.ts";

interface DryRun {
  units: number;
  lines: number;
  skipped: Survey["skipped"];
  /** Why an audit would add little here. */
  misfits: string[];
  /** One for each effort. */
  estimates: Estimate[];
  /** The one that an audit with these flags and settings would take. */
  effort: Effort;
  budget: Budget | null;
}

/** What a first audit would take. It runs nothing and writes nothing in the project. */
export async function dryRun(context: Context, request: PlanRequest = {}): Promise<DryRun> {
  const whole = await surveyProject(context);
  const survey = request.since === undefined ? whole : await narrowed(context, whole, request.since);
  const { units, skipped } = survey;
  const lines = sum(units.map((unit) => unit.lines));
  return {
    units: units.length,
    lines,
    skipped,
    misfits: misfits(whole),
    estimates: Effort.options.map((effort) =>
      estimate(survey, planFor({ ...request, effort }, effort), context.settings.jobs),
    ),
    effort: planFor(request, context.settings.effort).effort,
    budget: budgetOf(context.settings) ?? null,
  };
}

async function narrowed({ project, snapshots }: Context, survey: Survey, ref: string): Promise<Survey> {
  const change = await readChange(snapshots, await findBase(project, ref), await snapshots.take());
  const read = (path: string): string | undefined => readTextInside(project.dir, path);
  return { ...survey, units: selectUnits(survey, change, { read, readDocument: read }) };
}
