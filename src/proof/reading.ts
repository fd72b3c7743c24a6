import { posix } from "node:path";
import { languageOf } from "../survey/languages.ts";
import { addedLines, type Edit } from "./edits.ts";

const READS_A_FILE =
  /readFile|\bf?open\(|read_(text|bytes|to_string)|include_(str|bytes)!|Read(File|AllText)|read(String|AllLines|AllBytes)|ifstream/;
const READS_SOURCE = /\binspect\.getsource|\bgetsource(lines)?\(|Function\.prototype\.toString/;
const FINDS_FILES =
  /exists|read_?dir|(list|iter|scan)dir|glob|walk|\bl?stat(Sync)?\(|\bis_?(file|dir)|\bgrep\b/i;
const STRING = /(["'`])(?:(?!\1)[^\\\n]|\\.)*\1/g;
/** What a test has the code write may be named like a source file. */
const WRITTEN_PLACE = /\b(te?mp|out(put)?(\b|_|Dir|Path|Folder))/;
const LONGEST_CALL_LINES = 8;

/** Whether a test could see a file's presence or its text by itself, and not through the product. */
export const mayLookAt = (test: Edit[], path: string): boolean =>
  test.some(
    ({ newText }) =>
      newText.includes(posix.basename(path)) || READS_A_FILE.test(newText) || FINDS_FILES.test(newText),
  );

/** The statement with which a test plainly reads product source. Comments can't catch one that strips them first. */
export function readsSource(test: Edit[], productFiles: string[]): string | undefined {
  // Beside code, a data file is as likely to be the test's input.
  const code = productFiles.filter(languageOf);
  const names = new Set((code.length ? code : productFiles).map((path) => posix.basename(path)));
  return test.flatMap(addedStatements).find((statement) => {
    const calls = statement.replace(STRING, '""');
    if (READS_SOURCE.test(calls)) return true;
    const reads = READS_A_FILE.test(calls) || /\bgrep\b/.test(statement);
    return reads && !WRITTEN_PLACE.test(calls) && statement.split(/["'`/\s]/).some((word) => names.has(word));
  });
}

/** Each added line of code, with the arguments that a formatter has wrapped onto the next ones. */
function addedStatements(edit: Edit): string[] {
  const marker = languageOf(edit.path)?.lineComment;
  if (!marker) return [];
  const lines = addedLines(edit)
    .map((line) => line.trim())
    .filter((line) => !line.startsWith(marker) && !/^(\/\*|\* )/.test(line));
  return lines.map((line, at) => {
    if (!line.endsWith("(") || !READS_A_FILE.test(line)) return line;
    const following = lines.slice(at, at + LONGEST_CALL_LINES);
    return following.slice(0, following.findIndex((next) => next.startsWith(")")) + 1 || 2).join(" ");
  });
}
