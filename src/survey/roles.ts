import type { Role } from "../records/survey.ts";
import { ancestorsOf } from "../workspace/files.ts";
import { CITABLE, SUPPLIED } from "./documents/places.ts";
import { languageOf } from "./languages.ts";

const DOCUMENT = /\.(md|markdown|mdx|rst|adoc|txt)$|(^|\/)(readme|changelog|changes|news|license|copying)$/i;
// Elsewhere these formats are the product's own pages and assets, as are a documentation site's templates.
const FORMATTED_DOCUMENT =
  /^(?!(.*\/)?_?(src|app|public|templates?|layouts|includes|overrides|themes?|static|assets|images|img|figures|demos?|coverage)\/)((.*\/)?(docs?|documentation|specs?|specifications?)\/.*|readme|spec(ification)?)\.(x?html|htm|pdf|docx)$/i;
const VENDORED = /(^|\/)(node_modules|vendor|vendored|_vendor|third[_-]party|bower_components)\//i;
const GENERATED =
  /^dist\/|(^|\/)_*generated_*\/|\.min\.[cm]?js$|\.pb\.(go|cc|h)$|_pb2(_grpc)?\.py$|[._](generated|gen)\.\w+$/;
const FIXTURE_FOLDER =
  /(^|\/)(_*fixtures?_*|testdata|test[_-]data|__snapshots__|tap-snapshots|__mocks__)\/|\.snap$/i;
const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|e2e|unittests?|testFixtures|(integration|unit)[_-]?tests?|test[_-]?(utils|helpers))\/|^(spec|t|testing)\//i;
const TEST_FILE =
  /(^|\/)(test_[^/]*\.(py|c|cc|cpp|sh)|tests?\.(py|rs|c|cc|cpp|[cm]?[jt]s)|conftest\.py|test-[^/]*\.[cm]?js|[^/]*([._-]test|[._]spec)\.[cm]?[jt]sx?|[^/]*\.test-d\.ts|[^/]*_(unit)?tests?\.(go|py|rs|c|cc|cpp|rb|exs|sh)|[^/]*_spec\.rb)$/;
// `xmltest.cpp` and `ParserTest.cc`, but not `latest.c`.
const C_TEST_FILE = /\w(?<!la|con|at|pro|de|fas|shor|grea|smar|back)[tT]ests?\.(c|cc|cpp|cxx)$/;
const RUNNER_CONFIG =
  /(^|\/)((vite|vitest|jest|babel|karma)([.-]\w+)*[.-](config|workspace|projects|setup|preset)(\.\w+)+|setupTests\.\w+|\.(taprc|mocharc|babelrc|nycrc|c8rc|swcrc)(\.\w+)?|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(site|user)customize\.py|[^/]*\.pth|junit-platform\.properties|CTest\w*\.cmake|\.cargo\/config(\.toml)?|\.mvn\/\w+\.config|proofbook\.json)$/;
const TOOL_CONFIG =
  /(^|\/)(\.[^/]*|[^/]*\.config\.[cm]?[jt]s|setup\.py|gulpfile\.js|Gruntfile\.js|mvnw|gradlew)$|^\.[^/]*\/|^docs?\/conf\.py$/;
const DATA_CONFIG =
  /\.(json|jsonc|ya?ml|toml|ini|cfg|lock|xml|properties|gradle|kts|cmake|mod|sum)$|(^|\/)(Makefile|Dockerfile|CMakeLists\.txt|requirements[^/]*\.txt)$/;
const EXAMPLE = /^(examples?|samples?|demos?|bench(es|marks?)?|docs?)\/|(^|\/)bench(marks?)?\.\w+$/i;
const ABOUT_A_SKILL = /^((readme|changelog|contributing|licen[sc]e|notice)\b[^/]*$|docs?\/)|\.txt$/i;

/** Configuration that decides which tests run and how. */
export const isRunnerConfig = (path: string): boolean => RUNNER_CONFIG.test(path);

/** A file's role, from its path within the project. */
export function roleOf(path: string): Role {
  const isCode = languageOf(path) !== undefined;
  // Under src/main, a JVM package may well be called `test`.
  const folders = path.replace(/(^|\/)src\/main\/.*\//, "$1");
  if (SUPPLIED.test(path)) return CITABLE.test(path) ? "formal-spec" : "docs";
  if (VENDORED.test(folders)) return "vendored";
  if (FIXTURE_FOLDER.test(folders)) return "fixture";
  if (TEST_FOLDER.test(folders) && (isCode || !/^spec\/.*\.(md|rst|pdf|docx)$/.test(path)))
    return isCode ? "test" : "fixture";
  if (TEST_FILE.test(path) || C_TEST_FILE.test(path)) return "test";
  if (isRunnerConfig(path) || TOOL_CONFIG.test(path) || DATA_CONFIG.test(path)) return "config";
  if (DOCUMENT.test(path) || FORMATTED_DOCUMENT.test(path)) return "docs";
  if (GENERATED.test(path)) return "generated";
  if (!isCode) return "other";
  return EXAMPLE.test(path) ? "example" : "code";
}

/** Finds the folder of the nearest skill that holds a path, given each skill's SKILL.md. */
export function skillFolderFinder(skills: string[]): (path: string) => string | undefined {
  const folders = new Set(skills.map((path) => ancestorsOf(path)[0]));
  return (path) => ancestorsOf(path).find((folder) => folders.has(folder));
}

/** Beside a SKILL.md, prose and scripts are the skill's own. Skills installed for an agent are configuration. */
export function withSkillRoles(files: { path: string; role: Role }[]): { path: string; role: Role }[] {
  const folderOf = skillFolderFinder(
    files
      .filter(({ path, role }) => role === "docs" && /(^|\/)SKILL\.md$/i.test(path))
      .map(({ path }) => path),
  );
  return files.map(({ path, role }) => {
    const folder = folderOf(path);
    if (folder === undefined) return { path, role };
    const rest = path.slice(folder ? folder.length + 1 : 0);
    if (/^SKILL\.md$/i.test(rest)) return { path, role: "skill-prose" };
    // A skill in the project's own folder shares it with the project's other documents.
    const isReference = /^references?\//i.test(rest) || (folder !== "" && !ABOUT_A_SKILL.test(rest));
    if (role === "docs" && isReference) return { path, role: "skill-reference" };
    return { path, role: role === "code" && rest.startsWith("scripts/") ? "skill-tool" : role };
  });
}
