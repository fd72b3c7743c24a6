import { posix } from "node:path";
import { languageOf } from "../../survey/languages.ts";
import { isRunnerConfig, roleOf } from "../../survey/roles.ts";
import { isUnder } from "../../workspace/files.ts";
import { DEPENDENCY_FOLDERS } from "../../workspace/git/listing.ts";
import type { PlaybookFolder } from "./folder.ts";

const TEST_NAME = /^test_|^(functional|regression|integration)|[._-](test|spec)s?\./i;
const MANIFEST =
  /^(package(-lock)?\.json|tsconfig.*\.json|go\.(mod|sum)|Cargo\.\w+|pom\.xml|pyproject\.toml|requirements[\w-]*\.txt|Makefile)$/;
/** What the playbook wrote to be read, and an audit writes anew. */
const REPORTS =
  /^(workspace\/)?([A-Z_\d]+\.md|\w+_manifest\.json|run_state\.jsonl|(patches|writeups|results)\/.*)$/;
const WORKING_FOLDER =
  /^(workspace\/)?(previous_runs|control_prompts|mechanical|spec_audits|code_reviews|challenge|phase\d|logs)\//;

/**
 * The files that must stay where they are for the project's tests and CI to go on as before. Runners find tests
 * by their names alone, so every test stays, with the code and data beside it that it may load.
 * `commands` is the text of the project's CI, scripts and settings, and `name` what they call the folder.
 */
export function filesInUse(folder: PlaybookFolder, name: string, commands: string): string[] {
  const candidates = folder.paths.filter((path) => !isUnder("runs", path) && !REPORTS.test(path));
  const isCode = (path: string): boolean => languageOf(path) !== undefined;
  const called = candidates.filter((path) => isCode(path) && commands.includes(`${name}/${path}`));
  const calledFolders = called.map((path) => posix.dirname(path)).filter((parent) => parent !== ".");
  const tests = candidates.filter(
    (path) => isCode(path) && (roleOf(path) === "test" || TEST_NAME.test(posix.basename(path))),
  );
  if (tests.length + called.length === 0) return [];

  const sources = [...tests, ...called].map((path) => folder.read(path) ?? "").join("\n");
  const words = new Set(sources.match(/[\w-]+/g));
  const isNeeded = (path: string): boolean => {
    const { base, name: stem } = posix.parse(path);
    if (calledFolders.some((parent) => isUnder(parent, path))) return true;
    if (WORKING_FOLDER.test(path)) return base === "__init__.py";
    return (
      roleOf(path) === "fixture" ||
      isRunnerConfig(path) ||
      MANIFEST.test(base) ||
      DEPENDENCY_FOLDERS.includes(base) ||
      // A helper in the same package needs no import.
      (isCode(path) && languageOf(path)?.name !== "bash") ||
      (!/\.(md|log)$|(^|\/)\./.test(path) &&
        (words.has(stem) || words.has(posix.basename(posix.dirname(path)))))
    );
  };
  const certain = new Set([...tests, ...called]);
  return candidates.filter((path) => certain.has(path) || isNeeded(path));
}
