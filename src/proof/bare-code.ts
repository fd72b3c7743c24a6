import type { Node } from "web-tree-sitter";
import { languageOf } from "../survey/languages.ts";
import { nodesOf, withParser } from "../survey/syntax.ts";

const LISTS_NAMES = /^(formal_parameters|array_pattern)$/;
const STARTS_WITH_A_NAME =
  /^((required|optional)_parameter|arrow_function|variable_declarator|for_in_statement|assignment_pattern)$/;

/** A file's lines, blank where they only seem to look at the outside: in comments, and in `typeof` of a local name. */
export function bareLines(path: string, text: string): Promise<string[]> {
  return withParser(path, (parse) => {
    const root = parse(text);
    const marker = languageOf(path)?.lineComment ?? "//";
    if (!root) return text.split("\n").map((line) => (line.trimStart().startsWith(marker) ? "" : line));

    const inert = nodesOf(root, ["comment", "line_comment", "block_comment"]).map(({ node }) => node);
    const characters = text.split("");
    for (const { startIndex, endIndex } of [...inert, ...docstrings(root), ...localTypeChecks(root)])
      for (let at = startIndex; at < endIndex; at++) if (characters[at] !== "\n") characters[at] = " ";
    return characters.join("").split("\n");
  });
}

const docstrings = (root: Node): Node[] =>
  root
    .descendantsOfType("string")
    .filter((node) => node.parent?.type === "expression_statement" && /^r?["']/i.test(node.text));

function localTypeChecks(root: Node): Node[] {
  const checks = root
    .descendantsOfType("unary_expression")
    .filter((node) => node.firstChild?.type === "typeof");
  if (checks.length === 0) return [];
  const bound = root.descendantsOfType("identifier").filter(isBinding);
  const locals = new Set(bound.map(({ text }) => text));
  return checks.filter((check) => locals.has(check.lastChild?.text ?? ""));
}

function isBinding({ id, parent }: Node): boolean {
  if (!parent) return false;
  if (LISTS_NAMES.test(parent.type)) return true;
  return (
    STARTS_WITH_A_NAME.test(parent.type) &&
    parent.firstNamedChild?.id === id &&
    // `declare const it` names a global.
    parent.parent?.parent?.type !== "ambient_declaration"
  );
}
