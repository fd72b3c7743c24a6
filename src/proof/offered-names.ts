import type { Node } from "web-tree-sitter";
import { languageOf } from "../survey/languages.ts";
import { OUTLINE_NODES, outlineFrom } from "../survey/outline.ts";
import { nodesOf, withParser } from "../survey/syntax.ts";

const GLOBAL_ASSIGNMENT = /(?<=^(?:export \w+ )?)[\p{L}_][\p{L}\p{N}_]*(?=\s*=[^=])/gmu;
const EXPORTS = /^(exports|module\.exports|globalThis|global)$/;
const JAVASCRIPT = /^(javascript|typescript|tsx)$/;

/** The functions, classes and values that a file defines, and that another file can reach. */
export const namesOfferedBy = (path: string, text: string): Promise<string[]> =>
  withParser(path, (parse) => {
    const root = parse(text);
    if (!root) return text.match(GLOBAL_ASSIGNMENT) ?? [];
    const symbols = outlineFrom(nodesOf(root, OUTLINE_NODES), text).symbols.map(({ name }) => name);
    const offeredBy = JAVASCRIPT.test(languageOf(path)?.name ?? "") ? offeredByJavaScript : offeredByOthers;
    return offeredBy(root, symbols);
  });

const field = (node: Node, ...names: string[]): Node | undefined =>
  names.map((name) => node.childForFieldName(name)).find((child) => child !== null);

const unquoted = (node: Node | undefined): string[] => (node ? [node.text.replace(/^["']|["']$/g, "")] : []);

/** The names that a declaration's left side binds. */
function boundBy(target: Node | undefined): string[] {
  if (!target) return [];
  if (/(identifier|identifier_pattern|^constant|^variable_name)$/.test(target.type)) return [target.text];
  return /pattern/.test(target.type) ? target.namedChildren.flatMap(boundBy) : [];
}

function isInside({ parent }: Node, type: RegExp): boolean {
  return parent !== null && (type.test(parent.type) || isInside(parent, type));
}

function offeredByOthers(root: Node, symbols: string[]): string[] {
  const values = root
    .descendantsOfType(["assignment", "variable_assignment"])
    .filter((node) => !isInside(node, /function|method|class/))
    .flatMap((node) => boundBy(field(node, "left", "name")));
  const nested = root
    .descendantsOfType("function_definition")
    .filter((node) => node.parent?.parent?.type === "function_definition")
    .flatMap((node) => boundBy(field(node, "name")));
  return [...symbols.filter((name) => !nested.includes(name)), ...values];
}

function offeredByJavaScript(root: Node, symbols: string[]): string[] {
  const exported = [...esExports(root), ...commonJsExports(root)];
  // A script keeps nothing to itself.
  if (!/\bexports?\b/.test(root.text)) return [...symbols, ...exported];
  // Any object may get out, and with it the functions that it holds.
  const properties = new Set([
    ...root
      .descendantsOfType(["object", "class_body"])
      .flatMap(({ namedChildren }) => namedChildren.flatMap(keyOf)),
    ...root.descendantsOfType("assignment_expression").flatMap((node) => propertyOf(field(node, "left"))),
  ]);
  return [...symbols.filter((name) => properties.has(name)), ...exported];
}

const keyOf = (member: Node): string[] =>
  unquoted(
    member.type === "shorthand_property_identifier" ? member : field(member, "key", "name", "property"),
  );

const propertyOf = (access: Node | undefined): string[] =>
  unquoted(access && field(access, "property", "index"));

const esExports = (root: Node): string[] =>
  root.descendantsOfType(["export_statement", "export_specifier", "namespace_export"]).flatMap((node) => {
    if (node.type !== "export_statement") return unquoted(node.lastNamedChild ?? undefined);
    const declaration = field(node, "declaration");
    if (!declaration) return keysOf(root, field(node, "value"));
    const declarators = declaration.namedChildren.filter(({ type }) => type === "variable_declarator");
    return [declaration, ...declarators].flatMap((declared) => boundBy(field(declared, "name")));
  });

const commonJsExports = (root: Node): string[] =>
  root.descendantsOfType(["assignment_expression", "arguments"]).flatMap((node) => {
    const [target, value] = node.namedChildren.filter(({ type }) => type !== "comment");
    if (!target) return [];
    if (node.type === "assignment_expression" && EXPORTS.test(field(target, "object")?.text ?? ""))
      return propertyOf(target);
    if (!EXPORTS.test(target.text)) return [];
    // `module.exports = {…}`, `Object.assign(exports, {…})` or `Object.defineProperty(exports, "name", …)`
    return value?.type === "string" ? unquoted(value) : keysOf(root, value);
  });

/** The keys of an object, which may have been given a name first. */
function keysOf(root: Node, value: Node | undefined): string[] {
  const declarator =
    value?.type === "identifier" &&
    root.descendantsOfType("variable_declarator").find((node) => field(node, "name")?.text === value.text);
  let object = declarator ? field(declarator, "value") : value;
  // `Object.freeze({…})`, `{…} as const` and the like.
  while (object && /^(call|assignment|as|satisfies|parenthesized)_expression$/.test(object.type))
    object = field(object, "right") ?? (field(object, "arguments") ?? object).firstNamedChild ?? undefined;
  return object?.type === "object" ? object.namedChildren.flatMap(keyOf) : [];
}
