import { addCase } from "../app/bench/add.ts";
import { type BenchRequest, openReferee, scoreFolder, showing } from "../app/bench/bench.ts";
import { advanceCycle, type CycleRequest } from "../app/bench/cycle.ts";
import { type Attempted, runCase, type TrialRequest } from "../app/bench/run.ts";
import { standingData } from "../app/status.ts";
import { type Case, readCase, readCases } from "../bench/case.ts";
import { writeCharts } from "../bench/charts.ts";
import { alignedTable, outcomeLines, scoreLines, summaryLines } from "../bench/score-report.ts";
import { EXIT } from "../records/failure.ts";
import { count } from "../records/text.ts";
import { type AgentFlags, overridesWithAgent } from "./agent-options.ts";
import { withProgress } from "./progress.ts";
import type { Response } from "./respond.ts";
import { standingLines } from "./standing.ts";
import { exitOnStop } from "./stop.ts";

type BenchFlags = AgentFlags & { cases: string; wait?: boolean };

const requesting = <T>(flags: BenchFlags, work: (request: BenchRequest) => Promise<T>): Promise<T> =>
  withProgress((onProgress) => work({ overrides: overridesWithAgent(flags), wait: flags.wait, onProgress }));

export async function listCommand(flags: BenchFlags): Promise<Response> {
  const cases = readCases(flags.cases);
  const row = ({ name, buggy, fixed, bugs, labelledBy, setAside }: Case): string[] => [
    name,
    buggy.slice(0, 12),
    fixed.slice(0, 12),
    bugs.length ? `${bugs.length}, ${labelledBy}-labelled` : "none",
    setAside ? "yes" : "",
  ];
  const lines = [alignedTable(["Case", "Old", "Later", "Known bugs", "Set aside"], cases.map(row))];
  return { data: { cases }, lines, exitCode: EXIT.done };
}

export async function checkCommand(name: string, flags: BenchFlags): Promise<Response> {
  const bench = readCase(flags.cases, name);
  const faults = await requesting(flags, async (request) => {
    const referee = await openReferee(bench, request);
    return showing(request, "Running the oracles", () => referee.faultyOracles());
  });
  const sound = `${bench.bugs.length - faults.length} of ${count(bench.bugs.length, "oracle")}`;
  return {
    data: { oracles: bench.bugs.length, faults },
    lines: [...faults, `Red on ${bench.buggy} and green on ${bench.fixed}: ${sound}.`],
    exitCode: faults.length ? EXIT.refused : EXIT.done,
  };
}

export async function scoreCommand(name: string, dir: string, flags: BenchFlags): Promise<Response> {
  const bench = readCase(flags.cases, name);
  const score = await requesting(flags, (request) => scoreFolder(bench, dir, request));
  return { data: score, lines: scoreLines(score), exitCode: EXIT.done };
}

const attemptData = ({ bench, dir, standing, score }: Attempted): object => ({
  case: bench.name,
  dir,
  ...(score ? { state: "done", score } : standingData(standing)),
});

const attemptLines = ({ bench, standing, score }: Attempted): string[] => [
  ...(score ? scoreLines(score) : [`== ${bench.name}`, ...standingLines(standing)]),
  ...(standing.paused ? [`Paused. ${standing.paused.agent}: ${standing.paused.message}`] : []),
  "",
];

const REPEAT = "Repeat this command to go on. It scores each run that has finished.";

export async function runCommand(
  names: string[],
  flags: BenchFlags & Pick<TrialRequest, "control" | "effort" | "strategy"> & { label: string },
): Promise<Response> {
  const cases = names.length
    ? names.map((name) => readCase(flags.cases, name))
    : readCases(flags.cases).filter(({ setAside }) => !setAside);
  const { control, effort, strategy, label } = flags;
  const onStop = exitOnStop("proofbook bench run", flags);
  const attempts: Attempted[] = [];
  await requesting(flags, async (request) => {
    for (const bench of cases)
      attempts.push(await runCase(bench, { ...request, label, control, effort, strategy, onStop }));
  });
  const scores = attempts.flatMap(({ score }) => score ?? []);
  const isDone = scores.length === attempts.length;
  return {
    data: { runs: attempts.map(attemptData) },
    lines: [...attempts.flatMap(attemptLines), ...(isDone ? summaryLines(scores) : [REPEAT])],
    exitCode: isDone ? EXIT.done : EXIT.incomplete,
  };
}

export async function addCommand(
  name: string,
  flags: BenchFlags & { repo: string; fix: string[]; requirement?: string[] },
): Promise<Response> {
  const { repo: repository, fix: fixes, requirement: requirements } = flags;
  const bench = await requesting(flags, (request) =>
    addCase(flags.cases, name, { ...request, repository, fixes, requirements }),
  );
  const lines = [
    `Added ${bench.folder}, with ${count(bench.bugs.length, "known bug")}:`,
    ...bench.bugs.map(({ id, summary }) => `  ${id}  ${summary}`),
    `Next: proofbook bench run ${name}`,
  ];
  return { data: bench, lines, exitCode: EXIT.done };
}

export async function cycleCommand(
  name: string,
  flags: BenchFlags & Omit<CycleRequest, "casesDir" | "metricsDir" | "overrides"> & { metrics: string },
): Promise<Response> {
  const { lever, target, against, noiseFloor, pulled, extend, redo, label, effort, strategy } = flags;
  const { cycle, open, outcome } = await requesting(flags, (request) =>
    advanceCycle(name, {
      ...request,
      ...{ lever, target, against, noiseFloor, pulled, extend, redo, label, effort, strategy },
      casesDir: flags.cases,
      metricsDir: flags.metrics,
      onStop: exitOnStop("proofbook bench cycle", flags),
    }),
  );
  if (outcome) {
    return {
      data: { state: "done", ...outcome },
      lines: [...outcomeLines(outcome), `The cells and charts are in ${flags.metrics}.`],
      exitCode: outcome.regressed.length ? EXIT.refused : EXIT.done,
    };
  }
  const baseline = Object.values(cycle.before.measured).map(({ score }) => score);
  const pull = `Change one thing, then run \`proofbook bench cycle ${name} --pulled "WHAT YOU CHANGED"\`.`;
  return {
    data: { state: open.length ? "runs" : "lever", runs: open.map(attemptData), baseline },
    lines: open.length
      ? [...open.flatMap(attemptLines), REPEAT]
      : [...baseline.flatMap((score) => [...scoreLines(score), ""]), `The baseline is measured. ${pull}`],
    exitCode: EXIT.incomplete,
  };
}

export async function chartsCommand({ metrics }: { metrics: string }): Promise<Response> {
  const charts = writeCharts(metrics);
  return { data: { charts }, lines: charts, exitCode: EXIT.done };
}
