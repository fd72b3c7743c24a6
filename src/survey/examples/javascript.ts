import MarkdownIt from "markdown-it";
import type { Node } from "web-tree-sitter";
import { lineFinder } from "../../records/text.ts";
import type { Parse } from "../../runners/runner.ts";
import { disclaims, namesIn, type Session, type Statement } from "./example.ts";
import { ARROW, promiseAfter, subjectOf } from "./result-comments.ts";

const JAVASCRIPT = /^([cm]?[jt]s|javascript|typescript|node)\b/i;
const DOC_COMMENT = /^[ \t]*\/\*\*.*?(?:\*\/|$(?!\n))/gms;
const DEFINED_NAME =
  /^\s*(?:(?:export|default|async|static|function\*?|class|const|let|var)\s+|[\w$]+\.)*([\w$]+)/;
/** Characters. The parser's recovery from broken code takes time that grows with the square of its length. */
const LONGEST_EXAMPLE = 10_000;
const TYPES = ["type_annotation", "type_arguments", "type_parameters"];

/** The statements of a Markdown text's JavaScript and TypeScript blocks. */
export function fencedStatements(markdown: string, parse: Parse, firstLine = 1): Statement[] {
  const tokens = new MarkdownIt({ html: true }).disable("inline").parse(markdown, {});
  // What a section says holds for all its examples from there on.
  let isDisclaimed = false;
  return tokens.flatMap(({ type, info, content, map }) => {
    if (type === "heading_open") isDisclaimed = false;
    if (type === "inline") isDisclaimed ||= disclaims(content);
    if (type !== "fence" || !map || !JAVASCRIPT.test(info.trim())) return [];
    const statements = statementsIn(content, firstLine + map[0] + 1, parse);
    return isDisclaimed ? statements.map((statement) => ({ ...statement, isDisclaimed })) : statements;
  });
}

/** A session for each doc comment that has an `@example` or a code block. */
export function commentSessions(path: string, text: string, parse: Parse): Session[] {
  const lineOfComment = lineFinder(text);
  return [...text.matchAll(DOC_COMMENT)].flatMap(({ 0: comment, index }): Session[] => {
    const line = lineOfComment(index);
    const body = comment.replace(/\*\/$/, "").replace(/^[ \t]*(\/\*\*|\* ?)/gm, "");
    const lineOfTag = lineFinder(body, line);
    const statements = body.includes("```")
      ? fencedStatements(body, parse, line)
      : [...body.matchAll(/@example(?: *<caption>.*)?((?:.|\n(?![ \t]*@))*)/g)].flatMap((tag) =>
          statementsIn(tag[1] ?? "", lineOfTag(tag.index), parse),
        );
    const after = text.slice(index + comment.length, index + comment.length + 200);
    return [{ language: "javascript", path, statements, describes: after.match(DEFINED_NAME)?.[1] ?? "" }];
  });
}

/** Stands for a block that is not parsed, so that it is listed with the other skips. */
const tooLong = (line: number): Statement => ({
  ...{ line, endLine: line, block: line, code: "", defines: [], uses: [], promise: { text: "" } },
  sketch: `its block is over ${LONGEST_EXAMPLE} characters`,
});

function statementsIn(written: string, firstLine: number, parse: Parse): Statement[] {
  if (written.length > LONGEST_EXAMPLE) return [tooLong(firstLine)];
  const nodes = parse(withoutTypes(written, parse))?.namedChildren ?? [];
  const remarks = nodes.filter(({ type, text }) => type === "comment" && !ARROW.test(text));
  // Where the first thing is a result, results stand above their statements and would be paired wrongly.
  const isDisclaimed = ARROW.test(nodes[0]?.text ?? "") || remarks.some(({ text }) => disclaims(text));
  return nodes.flatMap((node, at): Statement[] => {
    if (/^(comment|empty_statement|interface_|type_alias)/.test(node.type) || /^import type /.test(node.text))
      return [];
    // Without a semicolon, a statement may take in the comments after it.
    const own = node.children.filter(({ type }) => type !== "comment").at(-1) ?? node;
    const comments = node.children.filter(({ startIndex }) => startIndex >= own.endIndex);
    for (let next = at + 1; nodes[next]?.type === "comment"; next++) comments.push(nodes[next] as Node);
    const code = node.text.slice(0, own.endIndex - node.startIndex);
    const promised = promiseAfter(own, comments, parse);
    const nested = node
      .descendantsOfType("comment")
      .find(({ text, startIndex }) => startIndex < own.endIndex && ARROW.test(text));
    const expression = promised?.isLiteral && !nested ? subjectOf(node) : undefined;
    const text = promised?.text ?? nested?.text.replace(ARROW, "");
    const imports = code.match(/^import\b[^"'(]*["']([^"']+)|\b(?:require|import)\(["']([^"']+)/);
    return [
      {
        line: firstLine + node.startPosition.row,
        endLine: firstLine + (promised?.endRow ?? own.endPosition.row),
        block: firstLine,
        code,
        defines: definedBy(node),
        uses: node.type === "import_statement" ? [] : namesIn(code),
        imports: imports?.[1] ?? imports?.[2],
        promise: text === undefined ? undefined : { text, expression },
        sketch: node.hasError || node.type === "ERROR" ? "it is not valid code" : undefined,
        isDisclaimed,
      },
    ];
  });
}

/** Node 20 runs no TypeScript. Annotations are nearly all of it that examples use. */
function withoutTypes(code: string, parse: Parse): string {
  let [kept, from] = ["", 0];
  for (const node of parse(code)?.descendantsOfType(TYPES) ?? []) {
    if (node.startIndex < from) continue;
    kept += code.slice(from, node.startIndex) + node.text.replace(/[^\n]/g, "");
    from = node.endIndex;
  }
  return kept + code.slice(from);
}

function definedBy(node: Node): string[] {
  const bound = (pattern: Node | null | undefined): string[] =>
    pattern
      ?.descendantsOfType(["identifier", "shorthand_property_identifier_pattern"])
      .map(({ text }) => text) ?? [];
  const inner = node.firstNamedChild;
  if (inner?.type === "import_clause") return namesIn(inner.text.replace(/(?<![\w$*])[\w$*]+\s+as\s/g, ""));
  if (inner?.type === "variable_declarator")
    return node.namedChildren.flatMap((declarator) => bound(declarator.childForFieldName("name")));
  if (inner?.type === "assignment_expression" && inner.firstNamedChild?.type === "identifier")
    return [inner.firstNamedChild.text];
  return [node.childForFieldName("name")?.text ?? []].flat();
}
