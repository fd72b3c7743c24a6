import type { Execution, Trial } from "../records/receipt.ts";
import { clip, listSome, oneLine } from "../records/text.ts";
import type { TestResult, TestRun } from "../runners/execute.ts";
import { exists, type Tree } from "../workspace/snapshots.ts";
import { blockage, type Surroundings } from "./blockage.ts";
import type { Claim } from "./claim.ts";
import { deadlineFor, hangDeadline } from "./deadlines.ts";
import type { Edit } from "./edits.ts";
import type { Bench, Lab, Selection } from "./lab.ts";
import { failedIn, freshFailures, idsOf, newIn, passedIn, type Witnesses } from "./witnesses.ts";

/** Ends a trial early. */
export class Ruling extends Error {
  constructor(
    readonly outcome: Trial["outcome"],
    reason: string,
    readonly flaky = false,
  ) {
    super(reason);
  }
}

/** The runs of one trial, and the record of them. */
export class Proceedings {
  isFeature = false;
  unshown: Trial["unshown"];
  private selections: Selection[] = [];
  private deadlineMs = 0;
  private readonly executions: Execution[] = [];
  private readonly versions: string[] = [];
  private turnedRed: TestResult[] = [];
  private witnesses?: Witnesses;
  private readonly runs: TestRun[] = [];

  constructor(
    readonly lab: Lab,
    private readonly bench: Bench,
    readonly claim: Claim,
  ) {}

  async open(selections: Selection[]): Promise<void> {
    this.selections = selections;
    this.deadlineMs = deadlineFor(this.lab, selections);
    for (const { suite } of selections) {
      const probe = await this.bench.probe(suite);
      if ("problem" in probe) throw new Ruling("not-run", probe.problem);
      this.versions.push(probe.version);
    }
  }

  /** Runs those of the selected files that the base already has, to tell the claim's tests from the old ones. */
  async runBefore(test: Edit[]): Promise<TestRun> {
    const added = new Set(test.filter(({ before }) => !exists(before)).map(({ path }) => path));
    const selections = this.selections
      .map(({ suite, files }) => ({
        suite,
        files: suite.runner.runsWholeFolders ? files : files?.filter((path) => !added.has(path)),
      }))
      .filter(({ files }) => files?.length !== 0);
    const run = await this.bench.run(this.lab.base, selections, 1000 * this.lab.settings.suiteTimeoutSeconds);
    this.deadlineMs = deadlineFor(this.lab, this.selections, run.durationMs);
    return run;
  }

  /** An intermittent failure may need a few runs to show at all. */
  async firstRed(before: TestRun, tries = this.claim.symptom === "intermittent" ? 18 : 1): Promise<TestRun> {
    const run = await this.run("red", this.claim.red);
    return tries > 1 && freshFailures(before, run).length === 0 ? this.firstRed(before, tries - 1) : run;
  }

  async run(phase: Execution["phase"], tree: Tree): Promise<TestRun> {
    const healthy = this.executions.find((execution) => execution.phase === "green")?.duration_ms;
    const expectsHang = this.claim.symptom === "hang" && phase.startsWith("red") && healthy !== undefined;
    const deadlineMs = expectsHang ? hangDeadline(healthy) : this.deadlineMs;
    const run = await this.bench.run(tree, this.selections, deadlineMs);
    const output = run.timedOut
      ? `${run.output}\n(stopped after ${Math.round(deadlineMs / 1000)} s)`
      : run.output;
    this.runs.push(run);
    this.executions.push({
      phase,
      command: run.command,
      exit_code: run.exitCode,
      passed: false,
      duration_ms: run.durationMs,
      output,
    });
    return run;
  }

  timesRun(phase: Execution["phase"]): number {
    return this.executions.filter((execution) => execution.phase === phase).length;
  }

  witnessedBy(witnesses: Witnesses, before: TestRun, red: TestRun): void {
    this.witnesses = witnesses;
    const passedBefore = idsOf(passedIn(before));
    this.turnedRed = failedIn(red).filter(({ id }) => passedBefore.has(id));
  }

  /** Those that were red in every run without the fix, or in some if that was declared, and green in every one with it. */
  private steady(tests: TestResult[]): TestResult[] {
    const idsIn = (phase: Execution["phase"], having: (run: TestRun) => TestResult[]): Set<string>[] =>
      this.runs.filter((_, at) => this.executions[at]?.phase === phase).map((run) => idsOf(having(run)));
    const reds = this.claim.symptom === "intermittent" ? [] : idsIn("red", failedIn);
    const required = [...reds, ...idsIn("green", passedIn)];
    return tests.filter(({ id }) => required.every((ids) => ids.has(id)));
  }

  get selectedFiles(): string[] {
    return this.selections.flatMap(({ files }) => files ?? []);
  }

  whyNothingFailed(before: TestRun, red: TestRun, surroundings: Surroundings): string {
    const blocked = failedIn(red)
      .map((result) => blockage(result, surroundings))
      .find(Boolean);
    const added = newIn(red, before);
    if (blocked && added.length === 0) throw new Ruling("not-run", blocked);
    if (added.some(({ status }) => status === "passed"))
      return "The test passes without the fix. Make it assert the correct behaviour, on an input where the code is wrong today.";
    if (added.length)
      return `The test is skipped (${listSome(added.map(({ id }) => id))}), which is not red. Remove the skip.`;
    if (failedIn(red).length)
      return `${listSome(failedIn(red).map(({ id }) => id))} failed before the test patch too, and no other test fails. Add a test of your own.`;
    if (passedIn(red).length)
      return "The test patch adds no test that the runner collects, and the existing ones pass without the fix.";
    return `The runner reported no test (${clip(oneLine(red.output), 300) || "no output"}). Name and place the test as the project's others are.`;
  }

  close(outcome: Trial["outcome"], reason: string, flaky = false): Trial {
    const { tests: own = [], signs = [], bystanders = [] } = this.witnesses ?? {};
    const tests = [...this.steady(bystanders), ...own];
    const ids = tests.map(({ id }) => id);
    const concerned = new Set([...ids, ...signs.map(({ id }) => id)]);
    const seen = new Set<string>();
    const executions = this.executions.map(({ output, ...execution }, at) => {
      const run = this.runs[at] as TestRun;
      const passing = idsOf(passedIn(run));
      const passed =
        !run.timedOut &&
        (ids.length ? ids.every((id) => passing.has(id)) : passing.size > 0 && failedIn(run).length === 0);
      const pattern = `${execution.phase} ${passed}`;
      const isFirst = !seen.has(pattern);
      seen.add(pattern);
      return {
        ...execution,
        passed,
        ...(isFirst ? { output: `${accountOf(run, concerned)}${output}` } : {}),
      };
    });
    return {
      outcome,
      reason,
      flaky,
      feature: this.isFeature,
      unshown: this.unshown,
      tests: tests.map(({ file, name }) => ({ file, name })),
      revised_tests: this.claim.green ? this.steady(this.turnedRed).map(({ id }) => id) : [],
      versions: this.versions,
      executions,
    };
  }
}

const LONGEST_ACCOUNT = 1400;

/** What a runner's report says of the claim's own tests. Its output may bury that among others, or be cut there. */
function accountOf({ results }: TestRun, ids: Set<string>): string {
  const lines = results
    .filter(({ id }) => ids.has(id))
    .map(({ id, status, failure }) => `${status}: ${id}\n${failure ? `${failure.message}\n` : ""}`);
  return lines.length > 0 ? `${clip(lines.join(""), LONGEST_ACCOUNT)}\n` : "";
}

/** A trial that ended before anything ran. */
export const untried = (outcome: Trial["outcome"], reason: string): Trial => ({
  outcome,
  reason,
  flaky: false,
  feature: false,
  tests: [],
  revised_tests: [],
  versions: [],
  executions: [],
});
