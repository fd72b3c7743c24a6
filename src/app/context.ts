import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { holdsPlaybook } from "../audit/playbook/folder.ts";
import { peek } from "../audit/results/folder.ts";
import { Lab } from "../proof/lab.ts";
import { OUTPUT } from "../records/audit.ts";
import { RUNS_FOLDER } from "../records/develop.ts";
import { badInput } from "../records/failure.ts";
import { commandRunner } from "../runners/command/command.ts";
import { RUNNERS } from "../runners/registry.ts";
import type { Runner } from "../runners/runner.ts";
import { Git } from "../workspace/git/git.ts";
import { locateProject, noteUse, type Project, toRepositoryPath } from "../workspace/project.ts";
import { openSandbox } from "../workspace/sandbox/sandbox.ts";
import { Snapshots, type Tree } from "../workspace/snapshots.ts";
import { type Overrides, resolveSettings, type Settings } from "./settings.ts";

/** What every verb starts from. */
export interface Context {
  project: Project;
  settings: Settings;
  snapshots: Snapshots;
  runners: readonly Runner[];
  /** The absolute folder of an audit's results. */
  outputDir: string;
}

export async function openContext(dir: string, overrides: Overrides): Promise<Context> {
  const project = await locateProject(dir);
  const settings = resolveSettings(project, overrides);
  noteUse(project);
  const outputDir = join(project.dir, settings.output);
  // A folder of that name which the project uses for something else is part of the project.
  const omitted = [...(isForeign(outputDir) ? [] : [settings.output]), RUNS_FOLDER];
  const snapshots = await Snapshots.open(
    project,
    omitted.map((folder) => toRepositoryPath(project, folder)),
  );
  const runners = settings.testCommand ? [commandRunner(settings.testCommand), ...RUNNERS] : RUNNERS;
  return { project, settings, snapshots, runners, outputDir };
}

/** Whether the output folder holds something that neither proofbook nor the original playbook put there. */
export function isForeign(outputDir: string): boolean {
  if (!existsSync(outputDir) || existsSync(join(outputDir, OUTPUT.store))) return false;
  // Other tools write an audit.json too. Ours has a seal, and even a damaged one has our other files beside it.
  const record = peek(outputDir, OUTPUT.record);
  if (record && (record.includes('"seal":') || existsSync(join(outputDir, OUTPUT.manifest)))) return false;
  try {
    return readdirSync(outputDir).length > 0 && !holdsPlaybook(outputDir);
  } catch {
    return true;
  }
}

/** `checkout` is the tree that the user has on disk, where that is not the base. */
export async function openLab(
  { snapshots, settings, runners }: Context,
  base: Tree,
  checkout?: Tree,
): Promise<Lab> {
  const { grants, testTimeoutSeconds, suiteTimeoutSeconds } = settings;
  const sandbox = await openSandbox(settings.sandbox);
  return Lab.open(
    snapshots,
    base,
    { runners, sandbox, grants, testTimeoutSeconds, suiteTimeoutSeconds },
    checkout,
  );
}

/** A store that came with the repository could hold proofs that never happened. */
export async function requireOwnStore(project: Project, store: string): Promise<void> {
  if (
    project.inGit &&
    (await Git.inFolder(project.dir).ask([
      "--literal-pathspecs",
      "ls-files",
      "--recurse-submodules",
      "--",
      store,
    ]))
  ) {
    throw badInput(
      `${store} is committed, so its results can't be trusted. Run \`git rm -r --cached ${store}\`, and delete the folder unless you made it yourself.`,
    );
  }
}
