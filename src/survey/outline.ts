import type { Node } from "web-tree-sitter";
import { nodesOf, type TypedNode, withParser } from "./syntax.ts";

export interface Definition {
  name: string;
  /** Lines from 1, the comment above included. */
  start: number;
  end: number;
  /** Set for a function that no other function holds: its class or receiver, or "" for none. */
  owner?: string;
}

export interface Outline {
  /** Functions, methods, classes and types, in the order of the file. */
  symbols: Definition[];
  /** What the file imports, as written. */
  imports: string[];
}

// One list serves all grammars: each has some of these node types and none gives them another meaning.
const DEFINITIONS = [
  ...["function_declaration", "generator_function_declaration", "function_definition", "function_item"],
  ...["method_definition", "method_declaration", "constructor_declaration", "method", "singleton_method"],
  ...["class_declaration", "abstract_class_declaration", "class_definition", "class_specifier", "class"],
  ...[
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "type_alias_declaration",
    "type_spec",
  ],
  ...["struct_item", "enum_item", "trait_item"],
];
const FUNCTION_VALUES = ["arrow_function", "function_expression"];
const IMPORTS = [
  ...["import_statement", "export_statement", "import_from_statement", "import_spec", "import_declaration"],
  ...["use_declaration", "mod_item", "preproc_include"],
];
export const OUTLINE_NODES = [...DEFINITIONS, ...FUNCTION_VALUES, ...IMPORTS, "impl_item"];
const CALLED_IMPORT = /\b(?:require|require_relative|import)\s*\(\s*["']([^"'\n]+)["']\s*\)/g;
const IMPORT_START = /^[ \t]*(?:import|export|from|(?:pub\S* )?(?:use|mod)|#[ \t]*include)\b/gm;
/** Past the bracket that its first line opens, and on to a blank line. */
const WHOLE_STATEMENT = /^(?:[^({\n]*[({][^)}]*)?.*(?:\n.+)*\n?/;

export const outlineOf = (path: string, text: string): Promise<Outline> =>
  withParser(path, (parse) => outlineFrom(nodesOf(parse(text), OUTLINE_NODES), text));

/** A test is read only for what it imports, so it is parsed no further than that goes. */
export const importsOfTest = (path: string, text: string): Promise<string[]> =>
  withParser(path, (parse) => {
    const last = [...text.matchAll(IMPORT_START)].at(-1)?.index;
    const head = last !== undefined && text.slice(0, last) + text.slice(last).match(WHOLE_STATEMENT)?.[0];
    return outlineFrom(head ? nodesOf(parse(head), IMPORTS) : [], text).imports;
  });

export function outlineFrom(nodes: TypedNode[], text: string): Outline {
  const outline: Outline = {
    symbols: [],
    imports: [...text.matchAll(CALLED_IMPORT)].map(([, name = ""]) => name),
  };
  // The definitions around the current one. A function has no name to give as an owner.
  const around: { endIndex: number; name?: string }[] = [];
  for (const { node, type } of nodes) {
    if (!OUTLINE_NODES.includes(type)) continue;
    if (IMPORTS.includes(type)) {
      outline.imports.push(...importsOf(node));
      continue;
    }
    const isImpl = type === "impl_item";
    const name = isImpl ? node.childForFieldName("type")?.text.replace(/<.*/s, "") : nameOf(node);
    if (!name) continue;
    while ((around.at(-1)?.endIndex ?? Infinity) <= node.startIndex) around.pop();
    const isFunction = /function|method|constructor/.test(type);
    const owner = isFunction ? (around.at(-1) ?? { name: receiverOf(node) }).name : undefined;
    around.push({ endIndex: node.endIndex, name: isFunction ? undefined : name });
    if (!isImpl) outline.symbols.push({ name, start: firstLine(node), end: node.endPosition.row + 1, owner });
  }
  return outline;
}

/** Go's `func (b *Box) Open` and C++'s `Box::open`. */
const receiverOf = (node: Node): string =>
  node.childForFieldName("receiver")?.text.match(/\b(\w+)(\[.*)?\)$/)?.[1] ??
  node.childForFieldName("declarator")?.text.match(/^[*&\s]*(\w+)::/)?.[1] ??
  "";

function nameOf(node: Node): string | undefined {
  // `const f = () => …`, `exports.f = function …` and `{ f: function … }` take the name on their left.
  const holder = FUNCTION_VALUES.includes(node.type) ? node.parent : node;
  let name = ["name", "left", "key", "declarator"]
    .map((field) => holder?.childForFieldName(field))
    .find(Boolean);
  for (let inner = name; inner; inner = inner.childForFieldName("declarator")) name = inner;
  return name?.text.match(/(?<![\p{L}_$])[\p{L}_$][\p{L}\p{N}_$]*$/u)?.[0];
}

function firstLine(node: Node): number {
  let first = node;
  // Tree-sitter finds a parent by descending from the root, so each is asked for once.
  for (let { parent } = node; parent?.startPosition.row === node.startPosition.row; ) {
    const grandparent = parent.parent;
    if (grandparent) first = parent;
    parent = grandparent;
  }
  for (let above = first.previousSibling; above && /comment|attribute|decorator/.test(above.type); ) {
    first = above;
    above = above.previousSibling;
  }
  return first.startPosition.row + 1;
}

function importsOf(node: Node): string[] {
  const field = (name: string): string | undefined => node.childForFieldName(name)?.text;
  const names = node.childrenForFieldName("name").map(({ text }) => text.replace(/(?<!\s)\s+as\s.*/s, ""));
  const quoted = field("source") ?? field("path");
  if (quoted) return [quoted.slice(1, -1)];
  switch (node.type) {
    case "import_from_statement": {
      const from = field("module_name") ?? "";
      return [from, ...names.map((name) => (from.endsWith(".") ? from + name : `${from}.${name}`))];
    }
    case "import_statement":
      return names;
    case "mod_item":
      return field("body") ? [] : names.map((name) => `./${name}`);
    case "use_declaration":
      return [(field("argument") ?? "").replace(/(::)?[{*].*/s, "")];
    case "import_declaration":
      return node.namedChildren.filter(({ type }) => type === "scoped_identifier").map(({ text }) => text);
    default:
      return [];
  }
}
