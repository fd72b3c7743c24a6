import type { Lab } from "../proof/lab.ts";
import { SuiteChecker } from "../proof/suite-check.ts";
import { describeFailure, failedIn, passedIn } from "../proof/witnesses.ts";
import { KnownFailure } from "../records/failure.ts";
import { clip, count, oneLine } from "../records/text.ts";
import { installHint } from "../runners/execute.ts";
import { type Suite, suiteId } from "../runners/suites.ts";
import { isUnder } from "../workspace/files.ts";
import { Git } from "../workspace/git/git.ts";
import { findSandbox } from "../workspace/sandbox/sandbox.ts";
import { openContext, openLab } from "./context.ts";
import { type Overrides, PROJECT_SETTINGS_FILE } from "./settings.ts";

interface Diagnosis {
  name: string;
  /** A warning does not stop an audit or a proof. */
  status: "ok" | "warning" | "problem";
  detail: string;
  remedy?: string;
}

const OLDEST_GIT = [2, 32];

/** Tries everything that a proof needs, in the order in which one depends on the other. */
export async function doctor(dir: string, overrides: Overrides): Promise<Diagnosis[]> {
  const git = await checkGit();
  if (git.status === "problem") return [git];
  const context = await openContext(dir, overrides);
  const sandbox = await checkSandbox(context.settings.sandbox === "off");
  if (sandbox.status === "problem") return [git, sandbox];

  const lab = await openLab(context, await context.snapshots.take());
  const checker = new SuiteChecker(lab);
  const { files } = await context.snapshots.listing();
  const own = files.filter((path) => isUnder(context.project.prefix, path));
  const suites = await checker.suitesAffectedBy(own);
  const none: Diagnosis = {
    name: "runner",
    status: "problem",
    detail: "No test runner that proofbook knows fits this project.",
    remedy: `Set testCommand in ${PROJECT_SETTINGS_FILE} to a command that writes JUnit XML or TAP.`,
  };
  const runners = await Promise.all(suites.map((suite) => checkSuite(lab, checker, suite)));
  return [git, sandbox, ...(suites.length ? runners.flat() : [none])];
}

async function checkGit(): Promise<Diagnosis> {
  const remedy = `Install git ${OLDEST_GIT.join(".")} or later.`;
  try {
    const detail = await Git.inFolder(process.cwd()).text(["--version"]);
    const [major = 0, minor = 0] = (detail.match(/\d+/g) ?? []).map(Number);
    const [oldestMajor = 0, oldestMinor = 0] = OLDEST_GIT;
    return (major - oldestMajor || minor - oldestMinor) >= 0
      ? { name: "git", status: "ok", detail }
      : { name: "git", status: "problem", detail, remedy };
  } catch (error) {
    if (error instanceof KnownFailure)
      return { name: "git", status: "problem", detail: "git is not installed.", remedy };
    throw error;
  }
}

async function checkSandbox(isOff: boolean): Promise<Diagnosis> {
  const name = "sandbox";
  if (isOff)
    return {
      name,
      status: "warning",
      detail: "It is off, so tests run unconfined.",
      remedy: "Drop --sandbox off, or the setting.",
    };
  const sandbox = await findSandbox();
  if ("problem" in sandbox)
    return {
      name,
      status: "problem",
      detail: "There is none.",
      remedy: `${sandbox.problem}, or pass --sandbox off to run tests unconfined.`,
    };
  return {
    name,
    status: "ok",
    detail: `${sandbox.name}; dependencies are ${sandbox.overlays ? "mounted" : "copied"}`,
  };
}

async function checkSuite(lab: Lab, checker: SuiteChecker, suite: Suite): Promise<Diagnosis[]> {
  const { probe, install } = await lab.withBench(async (bench) => {
    const probed = await bench.probe(suite);
    return { probe: probed, install: installHint((await bench.suitesAt(lab.base)).files, suite) };
  });
  const name = `runner (${suiteId(suite)})`;
  if ("problem" in probe)
    return [{ name, status: "problem", detail: probe.problem.replace(` ${install}`, ""), remedy: install }];
  const runner: Diagnosis = { name, status: "ok", detail: probe.version };
  const baseline = (status: Diagnosis["status"], detail: string, remedy?: string): Diagnosis[] => [
    runner,
    { name: `baseline (${suiteId(suite)})`, status, detail, remedy },
  ];

  const run = await checker.baseline(suite);
  if ("problem" in run) return baseline("problem", run.problem);
  if (run.timedOut)
    return baseline(
      "problem",
      "The suite ran past its deadline.",
      `Raise suiteTimeoutSeconds in ${PROJECT_SETTINGS_FILE}.`,
    );
  const [passed, failed] = [passedIn(run), failedIn(run)];
  const tally = `${count(passed.length, "test")} passed, ${failed.length} failed, in ${(run.durationMs / 1000).toFixed(1)} s`;
  if (failed[0]) {
    const remedy = `Failing tests guard nothing. If they pass outside the sandbox, grant what they need with the --allow options. If a dependency is missing: ${install}`;
    return baseline("warning", `${tally}. The first: ${describeFailure(failed[0])}`, remedy);
  }
  if (passed.length) return baseline("ok", tally);
  return baseline(
    "warning",
    `No test ran. ${clip(oneLine(run.output), 300)}`.trim(),
    "Proofs still work, but no suite will catch a fix that breaks something else.",
  );
}
