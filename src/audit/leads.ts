import { join, posix } from "node:path";
import { z } from "zod";
import type { Lab } from "../proof/lab.ts";
import type { Artifact } from "../records/audit.ts";
import { groupBy, unique, uniqueBy } from "../records/collections.ts";
import { bullets, code, prose } from "../records/markdown.ts";
import { Lead, type Span, type Survey } from "../records/survey.ts";
import { clip, count, oneLine } from "../records/text.ts";
import { describeLead, leadFiles } from "../report/mechanical.ts";
import { type ProjectCheck, projectChecks } from "../runners/project-checks.ts";
import { diagnosticsIn } from "../survey/leads/diagnostics.ts";
import { toProjectPath, toRepositoryPath } from "../workspace/project.ts";
import { ServiceDown } from "../workspace/sandbox/endpoints.ts";
import type { Audit } from "./context.ts";

/** What the program noticed by itself, for prompts and for the record. */
export interface Leads {
  /** A short list of the leads within some lines, the best first. Empty if there are none. */
  about(spans: Span[], kinds?: Lead["kind"][]): string;
  artifacts(): Record<string, Artifact>;
}

const Analysis = z.object({
  name: z.string(),
  leads: z.array(Lead),
  /** Why it gave no verdict on the code. */
  problem: z.string().optional(),
});
type Analysis = z.infer<typeof Analysis>;

const CHARACTERS_PER_PROMPT = 1500;
const DEADLINE_MS = 180_000;
const MOST_PER_FILE = 10;
/** Layout says nothing about behaviour. */
const ABOUT_LAYOUT = /format|fmt|prettier/;

export const gatherLeads = async (audit: Audit, survey: Survey): Promise<Leads> =>
  indexLeads(survey.leads, await runAnalysers(audit, survey));

export function indexLeads(surveyed: Lead[], analyses: Analysis[]): Leads {
  const leads = [...surveyed, ...analyses.flatMap((analysis) => analysis.leads)];
  const byPath = groupBy(leads.entries(), ([, { path }]) => path);
  return {
    about(spans, kinds) {
      const within = spans.flatMap(({ path, start, end }) =>
        (byPath.get(path) ?? []).filter(([, { line }]) => line >= start && line <= end),
      );
      const ranked = within.sort(([a], [b]) => a - b).map(([, lead]) => lead);
      return shortlist(ranked.filter(({ kind }) => kinds?.includes(kind) ?? true));
    },
    artifacts: () => leadFiles(leads, analyses),
  };
}

/** Kinds take turns, so that a noisy linter can't crowd out the others. */
function shortlist(ranked: Lead[]): string {
  // Siblings in two files have one text.
  const distinct = uniqueBy(ranked, ({ text }) => text);
  const turns = [...groupBy(distinct, ({ kind }) => kind).values()].flatMap((leads) => [...leads.entries()]);
  let room = CHARACTERS_PER_PROMPT;
  const lines = turns.sort(([a], [b]) => a - b).map(([, lead]) => describeLead(lead));
  return bullets(
    lines.filter((line) => {
      const size = `- ${line}\n`.length;
      if (size > room) return false;
      room -= size;
      return true;
    }),
  );
}

function runAnalysers(audit: Audit, survey: Survey): Promise<Analysis[]> {
  const { run, project } = audit;
  return audit.engine.step({
    key: {
      kind: "analysers",
      version: 1,
      path: "",
      inputs: [run.snapshot.tree, run.scope, audit.testSettings],
    },
    title: "Running the project's static analysers",
    schema: z.array(Analysis),
    runsTests: true,
    async work() {
      const lab = await audit.lab();
      const files = await audit.files();
      const product = new Set(survey.units.flatMap((unit) => unit.files));
      const dirs = unique([".", ...survey.runners.map(({ dir }) => dir)]).map((dir) =>
        toRepositoryPath(project, dir).replace(/^\.$/, ""),
      );
      const analyses: Analysis[] = [];
      for (const dir of dirs) {
        const checksFor = (cwd: string, cache: string): ProjectCheck[] =>
          projectChecks({ pkg: files.packageAt(dir), cwd, cache }).filter(
            ({ name, formats }) => !formats && !ABOUT_LAYOUT.test(name),
          );
        if (checksFor("", "").length > 0) analyses.push(...(await analyse(lab, dir, checksFor, product)));
      }
      return analyses;
    },
    isFailure: (analyses) => analyses.some(({ problem }) => problem),
    summarise: (analyses) =>
      analyses
        .map(
          ({ name, leads, problem }) =>
            `${name}: ${problem ? "gave no result" : count(leads.length, "lead")}.`,
        )
        .join("\n") || undefined,
  });
}

function analyse(
  lab: Lab,
  dir: string,
  checksFor: (cwd: string, cache: string) => ProjectCheck[],
  product: Set<string>,
): Promise<Analysis[]> {
  const { confined, snapshots } = lab;
  return lab.withBench(async ({ workspace }) => {
    const analyses: Analysis[] = [];
    for (const check of checksFor(join(confined.rootFor(workspace), dir), workspace.cache)) {
      const name = dir ? `${check.name} in ${dir}` : check.name;
      // A lint script may rewrite files, which would move the next tool's line numbers.
      await confined.checkOut(workspace, lab.base);
      const result = await confined.run(workspace, check, { dir, deadlineMs: DEADLINE_MS }).catch((error) => {
        if (error instanceof ServiceDown) return error;
        throw error;
      });
      if (result instanceof ServiceDown) {
        analyses.push({ name, leads: [], problem: result.message });
        continue;
      }
      const output = confined.clean(workspace, `${result.stdout}\n${result.stderr}`);
      const diagnostics = diagnosticsIn(output);
      const leads = diagnostics.flatMap(({ path: written, line, message }): Lead[] => {
        // An absolute path has become one from the repository's root.
        const path = [posix.join(dir, written), written]
          .map((candidate) => toProjectPath(snapshots.project, candidate))
          .find((candidate) => product.has(candidate));
        return path
          ? [{ kind: "analyser", path, line, text: `${code(check.name)} says: ${prose(message)}` }]
          : [];
      });
      const problem =
        result.ending === "timed-out"
          ? `It was stopped after ${DEADLINE_MS / 1000} seconds.`
          : result.exitCode !== 0 && diagnostics.length === 0
            ? `It failed and named no line: ${clip(oneLine(output), 300)}`
            : undefined;
      const byFile = [...groupBy(leads, ({ path }) => path).values()];
      analyses.push({ name, leads: byFile.flatMap((inFile) => inFile.slice(0, MOST_PER_FILE)), problem });
    }
    return analyses;
  });
}
