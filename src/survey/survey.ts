import { join, posix } from "node:path";
import { uniqueBy } from "../records/collections.ts";
import { fingerprint } from "../records/hash.ts";
import type { Scope } from "../records/settings.ts";
import type { OutsideFile, Role, Survey } from "../records/survey.ts";
import type { Files } from "../runners/package.ts";
import type { Runner } from "../runners/runner.ts";
import { distinctSuites, SuiteMap } from "../runners/suites.ts";
import { type Project, toProjectPath, toRepositoryPath } from "../workspace/project.ts";
import { type Code, surveyCode } from "./code.ts";
import { catalogue, sourcesOf } from "./documents/catalogue.ts";
import { isShellScript } from "./languages.ts";
import { Memory, stampOf } from "./memory.ts";
import { roleOf, withSkillRoles } from "./roles.ts";
import { unmatchedPatterns } from "./scope.ts";

/** What a project is made of. It reads files and runs none of them. */
export async function survey(
  project: Project,
  repository: Files,
  runners: readonly Runner[],
  scope: Scope,
  outside: OutsideFile[] = [],
): Promise<Survey> {
  const folder = join(repository.folder, project.prefix);
  const paths = repository.packageAt(project.prefix).files;
  const stamps = paths.map((path) => stampOf(`${folder}/${path}`));

  const read = async (): Promise<Code & Pick<Survey, "classification" | "files" | "documents">> => {
    const unmatched = unmatchedPatterns(scope, paths);
    const files = withSkillRoles(paths.map((path) => ({ path, role: roleOf(path) }))).map((file, at) => ({
      ...file,
      size_bytes: stamps[at]?.size ?? 0,
    }));
    const classification = classify(files);
    const { documents, skipped } = await catalogue(project, sourcesOf(project, folder, files, outside));
    const code = await surveyCode(project, folder, files, scope);
    const leftOut = outside.flatMap((file) =>
      "skipped" in file ? { path: file.path, reason: file.skipped } : [],
    );
    const unread = uniqueBy([...unmatched, ...skipped, ...code.skipped, ...leftOut], ({ path }) => path);
    return { classification, files, documents, ...code, skipped: unread };
  };
  // While no file has been touched, none needs to be opened. A snapshot is surveyed only once anyway.
  const isUsersFolder = repository.folder === repository.origin;
  const memory =
    isUsersFolder && stamps.every(({ isSettled }) => isSettled) ? new Memory(project, "tree") : undefined;
  const state = [
    fingerprint([scope.include, scope.exclude, outside]),
    paths.join("\0"),
    stamps.map(({ state }) => state).join(),
  ];
  const { sources, tests, ...found } = await (memory?.recall(state, read) ?? read());
  memory?.save();

  // Never remembered: a runner is also told by what is installed, which no listing holds.
  const suites = new SuiteMap(runners, repository, project.prefix);
  const oneOfEachKind = uniqueBy(
    [...tests, ...sources],
    (path) => `${posix.dirname(path)} ${posix.extname(path)}`,
  );
  const used = oneOfEachKind.flatMap((path) => suites.suiteFor(toRepositoryPath(project, path)) ?? []);
  // Node is always there.
  const forScripts = sources.some(isShellScript) && suites.suiteFor(toRepositoryPath(project, "a.mjs"));
  return {
    ...found,
    runners: distinctSuites(used.length === 0 && forScripts ? [forScripts] : used).map(({ runner, dir }) => ({
      name: runner.name,
      dir: toProjectPath(project, dir) || ".",
    })),
  };
}

function classify(files: { role: Role }[]): Survey["classification"] {
  const has = (wanted: Role): boolean => files.some(({ role }) => role === wanted);
  if (!has("skill-prose")) return "Code";
  return has("code") ? "Hybrid" : "Skill";
}
