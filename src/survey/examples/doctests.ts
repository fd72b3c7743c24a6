import type { Node } from "web-tree-sitter";
import { disclaims, namesIn, type Session, type Statement } from "./example.ts";

const PROMPT = /^(\s*)>>>(?: |$)/;
const MARKED_TO_SKIP = /\+SKIP|:skipif:|doctest-skip/;
const ENDS_OUTPUT = /^\s*($|>>>|```|~~~)/;

/** The `>>>` examples of a text. Prose between two of them starts a new block. */
export function doctestsIn(text: string, firstLine = 1): Statement[] {
  const lines = text.split("\n");
  const statements: Statement[] = [];
  let block = 0;
  let prose: string[] = [];
  let [isSkipped, isDisclaimed] = [false, false];
  // Sphinx runs code that the reader never sees, and that may change any result.
  const hasHiddenSetup = /\btest(setup|code)(::|\})/.test(text);
  for (let at = 0; at < lines.length; ) {
    const start = at;
    const indent = lines[at]?.match(PROMPT)?.[1];
    if (indent === undefined) {
      if (lines[at]?.trim()) prose.push(lines[at] ?? "");
      at++;
      continue;
    }
    if (prose.length > 0) {
      block++;
      const lead = prose.slice(-4).join("\n");
      [isSkipped, isDisclaimed] = [MARKED_TO_SKIP.test(lead), disclaims(lead)];
      prose = [];
    }
    do at++;
    while (/^\s*\.\.\.( |$)/.test(lines[at] ?? ""));
    const source = lines.slice(start, at).map((line) => line.trimStart().slice(4));
    const outputStart = at;
    while (lines[at]?.startsWith(indent) && !ENDS_OUTPUT.test(lines[at] ?? "")) at++;
    const output = lines.slice(outputStart, at).map((line) => line.slice(indent.length));
    const code = source.join("\n").trimEnd();
    const remarks = code.match(/#.*/g)?.join("\n") ?? "";
    statements.push({
      ...statementOf(code, output.join("\n").trimEnd()),
      line: firstLine + start,
      endLine: firstLine + at - 1,
      block,
      sketch: isSkipped || MARKED_TO_SKIP.test(remarks) ? "it is marked to be skipped" : undefined,
      isDisclaimed: hasHiddenSetup || isDisclaimed || disclaims(remarks),
    });
  }
  return statements;
}

function statementOf(code: string, output: string): Omit<Statement, "line" | "endLine" | "block"> {
  const [, from, imported] = code.match(/^(?:from (\S+) )?import ([^;]*)/) ?? [];
  const targets = code.match(
    /^(?:(?:async )?def|class) (\w+)|^for (.+?) in |^([\w, ()*]+?)(?::[^=\n]+)? ?=(?!=)/,
  );
  const defines = imported
    ? imported.split(",").flatMap((part) => part.match(/(?<= as )\w+/) ?? part.match(/\w+|\*/) ?? [])
    : namesIn(targets?.slice(1).find(Boolean) ?? "");
  const bare = code.replace(/(?<!\s)\s+#[^"'\n]{0,500}$/, "");
  return {
    code,
    defines,
    uses: imported ? [] : namesIn(code),
    imports: from ?? imported?.match(/[\w.]+/)?.[0],
    promise: output ? { text: output, expression: bare.replace(/^print\(/, "str(") } : undefined,
  };
}

/** A session for each docstring that has examples. */
export function docstringSessions(path: string, root: Node | undefined): Session[] {
  return (root?.descendantsOfType("string") ?? []).flatMap((node): Session[] => {
    if (!node.text.includes(">>>") || node.parent?.type !== "expression_statement") return [];
    const [, prefix = "", body = ""] = node.text.match(/^(\w*)(?:"""|''')(.*)...$/s) ?? [];
    const isRaw = /r/i.test(prefix);
    // Python would turn any other escape into a character, which its author may or may not have meant.
    const isAmbiguous = !isRaw && body.replaceAll("\\\\", "").includes("\\");
    const statements = doctestsIn(
      isRaw ? body : body.replaceAll("\\\\", "\\"),
      node.startPosition.row + 1,
    ).map((statement) => ({
      ...statement,
      block: 0,
      sketch:
        isAmbiguous && `${statement.code}${statement.promise?.text}`.includes("\\")
          ? "its backslashes can be read in two ways"
          : statement.sketch,
    }));
    const describes = node.parent.parent?.parent?.childForFieldName("name")?.text ?? "";
    return [{ language: "python", path, statements, describes }];
  });
}
