import { GateReport } from "../../records/gate.ts";
import { compactTime } from "../../records/text.ts";
import { renderGate } from "../../report/gate.ts";
import { toJson } from "../../workspace/files.ts";
import { readOptional, writeOutput } from "./folder.ts";
import type { Inspection } from "./gate.ts";
import { logEvents } from "./journal.ts";

const LATEST = "results/gate-report-latest.json";

/** What `--rerun` gave. `notRun` is set where any of it could not be done. */
export interface Reruns {
  reruns: GateReport["reruns"];
  notRun?: boolean;
}

export function reportOn(
  { checks, record }: Inspection,
  { reruns, notRun = false }: Reruns = { reruns: [] },
): GateReport {
  const having = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
  const verdicts: [GateReport["verdict"], number | boolean][] = [
    ["fail", having("fail")],
    ["not-run", notRun],
    ["unfinished", having("unfinished")],
    ["pass-with-cleanup", having("warn")],
  ];
  return {
    schema_version: "1",
    date: new Date().toISOString(),
    run: record?.run.id ?? null,
    seal: record?.seal ?? null,
    verdict: verdicts.find(([, applies]) => applies)?.[0] ?? "pass",
    failures: having("fail") + having("unfinished"),
    warnings: having("warn"),
    checks,
    reruns,
  };
}

export const latestGateReport = (outputDir: string): GateReport | undefined =>
  readOptional(outputDir, LATEST, GateReport, "Delete it.");

export function saveGateReport(outputDir: string, report: GateReport): void {
  const { run, date, verdict, failures, warnings } = report;
  if (run === null) return;
  const path = `results/gate-report-${compactTime(new Date(date))}.json`;
  logEvents(outputDir, run, [{ event: "gate_check", verdict, failures, warnings, report: path }]);
  writeOutput(outputDir, "results/quality-gate.log", `${renderGate(report).join("\n")}\n`);
  for (const name of [path, LATEST]) writeOutput(outputDir, name, toJson(report));
}
