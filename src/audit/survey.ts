import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { fingerprint } from "../records/hash.ts";
import { Survey, type Unit } from "../records/survey.ts";
import { count } from "../records/text.ts";
import { CODE_ONLY, misfits } from "../survey/fit.ts";
import { survey } from "../survey/survey.ts";
import { statsOf } from "../workspace/files.ts";
import { toRepositoryPath } from "../workspace/project.ts";
import type { Audit } from "./context.ts";

export function surveySnapshot(audit: Audit): Promise<Survey> {
  const runners = audit.runners.map(({ name }) => name);
  return audit.engine.step({
    key: {
      kind: "survey",
      version: 3,
      path: "",
      inputs: [audit.run.snapshot.tree, runners, audit.run.scope, audit.run.outside],
    },
    title: "Surveying the project",
    schema: Survey,
    work: async () =>
      survey(audit.project, await audit.files(), audit.runners, audit.run.scope, audit.run.outside),
    // Said now, before anything is spent.
    summarise: (found) =>
      [
        `Surveyed ${count(found.files.length, "file")}: ${count(found.units.length, "unit")} of code, ${count(found.documents.length, "document")}.`,
        ...(found.documents.some(({ tier }) => tier <= 2) ? [] : [CODE_ONLY]),
        ...misfits(found),
      ].join("\n"),
  });
}

/** Much code that much else relies on, and that no test is near, goes first. */
export function byRisk(units: Unit[]): Unit[] {
  const risk = ({ lines, importers, tests }: Unit): number =>
    lines * Math.log2(2 + importers.length) * (tests.length ? 1 : 1.5);
  return units.toSorted((a, b) => risk(b) - risk(a));
}

const Toolchain = z.object({
  /** `dir` is relative to the project. A runner with a problem can prove nothing. */
  runners: z.array(
    z.object({
      name: z.string(),
      dir: z.string(),
      version: z.string().optional(),
      problem: z.string().optional(),
    }),
  ),
  sandbox: z.string(),
  /** Stands for everything outside the snapshot that a proof depends on. */
  fingerprint: z.string(),
});
export type Toolchain = z.infer<typeof Toolchain>;

/** Tries each runner in the sandbox, so that no order is spent on tests that can't run. */
export function checkRunners(audit: Audit, { runners }: Survey): Promise<Toolchain> {
  return audit.engine.step({
    key: { kind: "runners", version: 1, path: "", inputs: [audit.run.id, audit.testSettings] },
    title: "Trying the test runner",
    schema: Toolchain,
    runsTests: true,
    async work() {
      const lab = await audit.lab();
      const probed = await Promise.all(
        runners.map(async ({ name, dir }) => {
          const runner = audit.runners.find((candidate) => candidate.name === name);
          if (!runner) throw new Error(`The survey names an unknown runner, ${name}`);
          const suite = { runner, dir: toRepositoryPath(audit.project, dir).replace(/^\.$/, "") };
          return { name, dir, ...(await lab.withBench((bench) => bench.probe(suite))) };
        }),
      );
      const installed = lab.confined.supplies.folders.map((folder) =>
        installedState(join(audit.project.root, folder)),
      );
      const sandbox = lab.settings.sandbox.name;
      return {
        runners: probed,
        sandbox,
        fingerprint: fingerprint([probed, sandbox, installed, audit.testSettings]),
      };
    },
    isFailure: (toolchain) => toolchain.runners.some(({ problem }) => problem),
    summarise: (toolchain) =>
      toolchain.runners
        .map(({ version, problem }) => problem ?? `Tests will run with ${version}.`)
        .join("\n"),
  });
}

/** The package manager's own record of what it installed. A project's lockfile is in the snapshot already. */
function installedState(folder: string): string {
  const record = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", "pyvenv.cfg"]
    .map((name) => join(folder, name))
    .find((path) => statsOf(path)?.isFile());
  return record ? fingerprint(readFileSync(record, "utf8")) : "";
}
