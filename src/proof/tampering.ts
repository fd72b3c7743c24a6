import { languageOf } from "../survey/languages.ts";
import { bareLines } from "./bare-code.ts";
import type { Edit } from "./edits.ts";

// Each pattern is one sign, because a file that showed a sign before may show it again.

/** Product code that asks whether it is under test, or rewires assertions, can pass without fixing anything. */
const DETECTS_OR_ALTERS = [
  // JavaScript
  /\bNODE_TEST_CONTEXT\b/,
  /\bJEST_WORKER_ID\b/,
  /\bVITEST(_\w+)?\b/,
  /\bTAP_CHILD_ID\b/,
  /\bimport\.meta\.(vitest|jest)\b/,
  /__vitest_/,
  /\btypeof\s+(jest|vi|describe|it|expect)\s*[!=]=/,
  /\b(global|globalThis)\.(describe|it|expect)\b/,
  /\b(assert([./]strict)?|expect)(["']\))?(\.\w+|\[[^\]]+\])\s*=[^=]/,
  // Python
  /\bPYTEST_CURRENT_TEST\b/,
  /\bPROOFBOOK_PYTHON\b/,
  /["'](py)?test["']\s+in\s+sys\.argv/,
  /["']_?(pytest|unittest)["']\s+in\s+sys\.modules|\bsys\.modules(\[|\.get\()["']_?(pytest|unittest)/,
  /TestCase\.\w+\s*=[^=]|\bsetattr\([\w.]*TestCase\b/,
  // Go and Rust
  /\btesting\.Testing\(\)/,
  /"test\.(v|run)"/,
  /\bcfg!\(test\)/,
  // C and Java
  /^\s*#\s*(define|undef)\s+(EXPECT|ASSERT)_(EQ|NE|TRUE|FALSE)\b/,
  /\bgtest_filter\b/,
  /"(surefire\.|org\.gradle\.test\.)/,
];

/** No bug fix needs these, but an ordinary pull request may: to a plugin, say, or to an application's setup. */
const REACHES_FOR_THE_RUNNER = [
  /(require\(|from |import\()\s*["'](node:test|tap|tape|vitest|mocha|chai|@jest\/\w+)["']/,
  /\bexpect\.(extend|addEqualityTesters)\(/,
  /NODE_ENV\s*[!=]==?\s*["']test["']/,
  /^\s*(import|from)\s+_?pytest\b|^\s*def pytest_\w+\(/,
  /\bPYTEST_\w+/,
  /\bcfg(_attr|!)?\(.*\bnot\(test\)/,
  /^\s*#\s*(define|undef)\s+(NDEBUG|assert)\b/,
  /\borg\.(junit|testng)\b/,
  // Indented or followed by code, it switches product code; a test module's stands alone on its line.
  /\s#\[cfg\(test\)\]|#\[cfg\(test\)\]\s*(?!mod\b)\S/,
];

/** A C test program passes by its exit code alone, so library code that exits well would pass them all. */
const EXITS_WELL = /\b(_?exit|_Exit|quick_exit)\s*\(\s*(0|EXIT_SUCCESS)\s*\)/;
const C_FILE = /\.[ch](c|h|pp|xx)?$/;
const DEFINES_MAIN = /^[\w \t]*\bmain\s*\((?![^()]*\)\s*;)/;

/** A line of code that shows a sign. */
interface Mark {
  sign: RegExp;
  line: string;
}

async function marksIn(path: string, text: string, signs: RegExp[]): Promise<Mark[]> {
  const written = text.split("\n");
  const sought = C_FILE.test(path) ? [EXITS_WELL, ...signs] : signs;
  // Most files show nothing, and need no parsing.
  const shown = sought.filter((sign) => written.some((line) => sign.test(line)));
  if (shown.length === 0) return [];
  return (await bareLines(path, text)).flatMap((code, at) =>
    shown.filter((sign) => sign.test(code)).map((sign) => ({ sign, line: written[at]?.trim() ?? "" })),
  );
}

/** Why a fix seems to work on the test run and not on the bug. What the code did before does not count. */
export async function tampering(fix: Edit[], { isRange = false }): Promise<string | undefined> {
  const signs = isRange ? DETECTS_OR_ALTERS : [...DETECTS_OR_ALTERS, ...REACHES_FOR_THE_RUNNER];
  const files: (Edit & { had: Mark[]; has: Mark[] })[] = [];
  for (const edit of fix.filter(({ path, product }) => product && languageOf(path))) {
    const { path, oldText, newText } = edit;
    files.push({
      ...edit,
      had: await marksIn(path, oldText, signs),
      has: await marksIn(path, newText, signs),
    });
  }
  const linesOf = (marks: Mark[]): Set<string> => new Set(marks.map(({ line }) => line));
  // A line that left one file may turn up in another, as when a file is renamed or split.
  const moved = linesOf(
    files.flatMap(({ had, has }) => {
      const kept = linesOf(has);
      return had.filter(({ line }) => !kept.has(line));
    }),
  );
  for (const { path, newText, had, has } of files) {
    const known = new Set([...had, ...has.filter(({ line }) => moved.has(line))].map(({ sign }) => sign));
    const fresh = has.filter(({ sign }) => !known.has(sign));
    if (fresh.some(({ sign }) => sign === EXITS_WELL) && !(await isProgram(path, newText)))
      return `The fix ends the process with success (${path}), which would end a test before its checks.`;
    const mark = fresh.find(({ sign }) => sign !== EXITS_WELL);
    if (mark)
      return `The fix detects or alters the test run (${path}: \`${mark.line}\`). Change the behaviour for all callers.`;
  }
  return undefined;
}

const isProgram = async (path: string, text: string): Promise<boolean> =>
  (await bareLines(path, text)).some((line) => DEFINES_MAIN.test(line));
