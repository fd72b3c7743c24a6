import type { Node } from "web-tree-sitter";
import { isShellScript, languageOf } from "../survey/languages.ts";
import { withParser } from "../survey/syntax.ts";

type Role =
  /** In a comment, a title or a sentence. */
  | "prose"
  /** A whole string or an object's key, which may be data. */
  | "quoted"
  /** Where a variable or a parameter gets its name. */
  | "variable"
  /** Where a field gets its name. */
  | "field"
  /** A method of a literal, which is the language's own. */
  | "built-in"
  /** Taken from an object or a module. */
  | "member"
  | "bare";

interface Mention {
  name: string;
  role: Role;
}

export const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

// As in `outline.ts`, these node types serve all grammars.
const TEXT = /string|heredoc|regex|jsx_text/;
const LITERAL = /^(array|list|tuple|dictionary|set|hash|regex|\w*string(_literal)?)$/;
const ACCESS =
  /^(attribute|(member|member_access|member_call|selector|field)_expression|field_access|method_invocation|call|scoped_identifier)$/;
const DECLARES =
  /declarator$|declaration$|^assignment|parameter$|^(var|const)_spec$|^for_|_clause$|^keyword_argument$|^arrow_function$/;
const DECLARED_FIELDS = ["name", "left", "pattern", "declarator", "parameter"];
const LISTS_VARIABLES = /parameters$|^(array|list|tuple|rest)_pattern$|^pattern_list$|^as_pattern_target$/;

/** The places where a file holds one of these names, other than in prose. */
export function mentionsIn(path: string, text: string, names: ReadonlySet<string>): Promise<Mention[]> {
  // In a script, `$` is no part of the name.
  const words = (isShellScript(path) ? text.replaceAll("$", " ") : text).matchAll(NAME);
  const places = [...words].filter(([name]) => names.has(name));
  return withParser(path, (parse) => {
    const root = places.length ? parse(text) : undefined;
    return places.flatMap(({ 0: name, index }) => {
      const node = root?.namedDescendantForIndex(index, index + name.length);
      const role = node ? roleOf(node, name) : roleWithoutGrammar(path, text, index);
      return role === "prose" ? [] : [{ name, role }];
    });
  });
}

function roleWithoutGrammar(path: string, text: string, index: number): Role {
  const lead = text.slice(text.lastIndexOf("\n", index) + 1, index);
  return lead.includes(languageOf(path)?.lineComment ?? "//") ? "prose" : "bare";
}

const holds = (parent: Node, fields: string[], child: Node): boolean =>
  fields.some((field) => parent.childrenForFieldName(field).some(({ id }) => id === child.id));

function roleOf(node: Node, name: string): Role {
  const { type, parent } = node;
  if (type.includes("comment")) return "prose";
  if (!parent) return "bare";
  if (TEXT.test(type)) return roleInText(TEXT.test(parent.type) ? parent : node, name);
  if (type === "shorthand_property_identifier_pattern") return "member";
  if (holds(parent, ["key"], node)) return parent.type === "pair_pattern" ? "member" : "quoted";
  const receiver = parent.firstNamedChild;
  if (ACCESS.test(parent.type) && receiver && receiver.id !== node.id)
    return LITERAL.test(receiver.type) ? "built-in" : "member";
  if (LISTS_VARIABLES.test(parent.type)) return "variable";
  // Go's `head, tail := …`
  const [declared, holder] = parent.type === "expression_list" ? [parent, parent.parent] : [node, parent];
  if (!holder || !DECLARES.test(holder.type) || !holds(holder, DECLARED_FIELDS, declared)) return "bare";
  return holder.type === "field_declaration" ? "field" : "variable";
}

function roleInText({ text, parent, nextNamedSibling }: Node, name: string): Role {
  const isDocstring = parent?.type === "expression_statement";
  const isTitle = /^(arrow_function|function_expression|func_literal)$/.test(nextNamedSibling?.type ?? "");
  if (isDocstring || isTitle) return "prose";
  if (text.match(NAME)?.join() === name) return "quoted";
  // A test may hand code to another process.
  return text.includes(`.${name}`) || text.includes(`${name}(`) ? "member" : "prose";
}
