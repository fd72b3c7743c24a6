import picomatch from "picomatch";
import { badInput } from "../records/failure.ts";
import type { Scope } from "../records/settings.ts";
import type { Role, Survey } from "../records/survey.ts";
import { listSome } from "../records/text.ts";
import { languageOf } from "./languages.ts";

const MIGRATION = /(^|\/)(migrations?|db\/migrate|alembic\/versions)\//i;
const LEFT_OUT: Partial<Record<Role, string>> = {
  vendored: "vendored",
  generated: "generated",
  example: "an example",
};

/** A folder stands for all that is in it, and a bare name or glob matches at any depth, as in .gitignore. */
function matcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns
    .map((pattern) => pattern.replaceAll("\\", "/"))
    .map((pattern) => (/\/./.test(pattern) ? pattern : `**/${pattern}`).replace(/^\.?\/|\/$/g, ""))
    .map((glob) => (glob === "**/." ? "**" : glob));
  const matches = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return (path) => matches(path);
}

/** Why the user's settings leave a file out, if they do. */
export function scopeRule({ include, exclude }: Scope): (path: string) => string | undefined {
  const [isIncluded, isExcluded] = [matcher(include), matcher(exclude)];
  return (path) => {
    if (isExcluded(path)) return "excluded";
    return include.length > 0 && !isIncluded(path) ? "not included" : undefined;
  };
}

/** A mistyped pattern would otherwise give an audit of nothing, or of less than was asked. */
export function unmatchedPatterns({ include }: Scope, paths: string[]): Survey["skipped"] {
  const unmatched = include.filter((pattern) => !paths.some(matcher([pattern])));
  if (unmatched.length > 0 && unmatched.length === include.length)
    throw badInput(
      `No file matches ${listSome(unmatched)}. Correct --include, or \`include\` in your settings; each takes one folder, file or glob.`,
    );
  return unmatched.map((path) => ({ path, reason: "it is to be included, but no file matches it" }));
}

/** Why a source file is not read, if it isn't. Naming a folder of migrations in `include` brings it back. */
export function skipRule(scope: Scope): (path: string, role: Role) => string | undefined {
  const leftOut = scopeRule(scope);
  return (path, role) => {
    if (!languageOf(path) || !(role === "code" || role === "skill-tool" || role in LEFT_OUT))
      return undefined;
    const folder = path.match(MIGRATION)?.[2];
    const isMigration = folder && !scope.include.some((pattern) => pattern.includes(folder));
    return leftOut(path) ?? (isMigration ? "a migration" : LEFT_OUT[role]);
  };
}
