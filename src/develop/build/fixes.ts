import { unique } from "../../records/collections.ts";
import type { Finding, Route } from "../../records/develop.ts";
import { blocks, code, fence } from "../../records/markdown.ts";
import { twoDigits } from "../documents/ids.ts";
import type { Task } from "../documents/plan.ts";
import type { Job } from "../job.ts";
import { merged, showFindings } from "../review/findings.ts";
import { buildBatch } from "./batch.ts";
import type { Built } from "./built.ts";
import { plannedTasks } from "./schedule.ts";
import { type Outcome, showFailures } from "./suite.ts";

/** What a fix task is made from. */
export interface Fix {
  title: string;
  /** Markdown. */
  description: string;
  /** Without these, all that the phase's tasks may change. */
  files?: string[];
  mustPass?: Task["mustPass"];
  /** Whether it goes through the integration reviews. */
  pipeline?: Route;
}

export const isFix = ({ task }: Built): boolean => task.path.startsWith("fixes/");

export const fixForFindings = (findings: Finding[]): Fix => ({
  title: findings.length ? "Fix what the reviews found" : "Make the changes asked for in review",
  description: showFindings(findings),
});

export const fixForFailures = (title: string, failures: Outcome[]): Fix => ({
  title,
  description: blocks("These tests fail, and must pass:", showFailures(failures)),
  mustPass: failures.map(({ file, name }) => ({ file, name })),
});

/** Fixes are tasks like any other: tested, checked and reviewed. Returns what their reviews left open. */
export async function buildFixes(
  job: Job,
  source: string,
  round: number,
  fixes: Fix[],
  comment: string,
): Promise<Finding[]> {
  const { phase } = job;
  const phaseFiles = unique([
    ...plannedTasks(job).flatMap(({ files }) => files),
    ...phase.built.flatMap(({ proof }) => proof.strays),
  ]);
  const tasks = fixes.map(({ title, description, files = phaseFiles, mustPass, pipeline }, at): Task => {
    const path = `fixes/${source}-round-${twoDigits(round)}/task-${twoDigits(at + 1)}.md`;
    const text = blocks(
      `---\ntask: ${at + 1}\npipeline: ${pipeline ?? job.config.route}\n---`,
      `# Task ${at + 1}: ${title}`,
      `- **Target files:** ${files.map(code).join(", ")}`,
      "## Description",
      description,
      comment && `The user says:\n\n${fence(comment)}`,
    );
    phase.records[path] = text;
    const name = `fix-${source}-${round}-${at + 1}`;
    return {
      name,
      path,
      text,
      title,
      files,
      mustPass,
      needsTests: true,
      dependsOn: [],
      goals: [],
      bugs: [],
      criteria: [],
    };
  });
  return merged((await buildBatch(job, tasks)).flatMap(({ findings }) => findings));
}
