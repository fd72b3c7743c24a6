import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { version } from "../../../package.json";
import { readDispositions } from "../../audit/results/dispositions.ts";
import { peek, readRecord, writeOutput } from "../../audit/results/folder.ts";
import { writeGitSettings } from "../../audit/results/ignore.ts";
import { splitPrivate } from "../../audit/results/privacy.ts";
import { readDecidedResults } from "../../audit/results/read.ts";
import { OUTPUT, type Results } from "../../records/audit.ts";
import { badInput, KnownFailure } from "../../records/failure.ts";
import { writeAtomically } from "../../workspace/files.ts";
import type { Context } from "../context.ts";

/** `results` holds no private bug. `record.private` names those that were left out. */
type Render = (results: Results, context: Context, request: ReportRequest) => Promise<string>;

const FORMATS = {
  html: (results, context) => renderHtml(results, context, { isShared: true }),
  sarif: async (results, context) => (await import("./ci-reports.ts")).sarifReport(results, context),
  markdown: async (results, context) => (await import("./ci-reports.ts")).markdownReport(results, context),
} satisfies Record<string, Render>;

export interface ReportRequest {
  format: string;
  out?: string;
}

export interface Report {
  format: string;
  /** Where it was written, or else its text. */
  path?: string;
  text?: string;
  /** The private bugs that it leaves out. */
  withheld: string[];
}

/** Renders the audit's records. It needs no store, so it works on a fresh clone. */
export async function report(context: Context, request: ReportRequest): Promise<Report> {
  const { format, out } = request;
  const render: Render | undefined = new Map(Object.entries(FORMATS)).get(format);
  if (!render) throw badInput(`There is no format "${format}". Choose ${Object.keys(FORMATS).join(", ")}.`);
  const path = out === undefined ? undefined : resolve(out);
  const existing = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw badInput(`${path} is a folder. Give --out the name of a file.`);
  if (format === "html" && !path) return { format, path: await writeOwnReport(context), withheld: [] };

  const results = readDecidedResults(context.outputDir);
  const { open } = splitPrivate(results, readDispositions(context.outputDir));
  const text = await render({ ...results, ...open, dropped: [] }, context, request);
  // A pipe or a device must be written to, not replaced.
  if (path && existing && !existing.isFile()) await writeFile(path, text);
  else if (path) writeAtomically(path, text);
  return { format, ...(path ? { path } : { text }), withheld: results.record.private };
}

/** Writes the folder's own report, unless it already shows these results. */
export async function keepReportCurrent(context: Context): Promise<void> {
  const { outputDir } = context;
  if (peek(outputDir, OUTPUT.report)?.toString().endsWith(stampOf(outputDir))) return;
  await writeOwnReport(context).catch((error) => {
    // Damaged records are for the gate to name. They must not stop a run.
    if (!(error instanceof KnownFailure)) throw error;
  });
}

const stampOf = (outputDir: string): string =>
  `<!-- proofbook ${version} ${encodeURIComponent(readRecord(outputDir)?.seal ?? "")} -->\n`;

/** Git ignores this one, so it alone shows the private bugs. */
async function writeOwnReport(context: Context): Promise<string> {
  const { outputDir } = context;
  const stamp = stampOf(outputDir);
  const results = readDecidedResults(outputDir);
  const html = await renderHtml(results, context, { isShared: false });
  if (results.record.private.length) writeGitSettings(outputDir, results.record.ignored);
  writeOutput(outputDir, OUTPUT.report, `${html}${stamp}`);
  return join(outputDir, OUTPUT.report);
}

async function renderHtml(
  results: Results,
  context: Context,
  audience: { isShared: boolean },
): Promise<string> {
  const [{ gatherAuditPage }, { renderReport }] = await Promise.all([
    import("./audit-page.ts"),
    import("../../report/html/report.ts"),
  ]);
  return renderReport(await gatherAuditPage(context, results, audience));
}
