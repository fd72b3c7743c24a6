import type { Node } from "web-tree-sitter";
import { groupBy, unique } from "../../records/collections.ts";
import { constantIn, field, lineOf, type Source } from "./source.ts";

/** The first of the two lists: constants that belong together. */
export interface Family {
  name: string;
  path: string;
  line: number;
  members: string[];
  /** Only a shared prefix says that they belong together. */
  isGuessed?: boolean;
}

const ENUMS = ["enum_declaration", "enum_item", "enum_specifier"];
const DECLARATIONS = ["type_alias_declaration", "class_definition", "const_declaration"];
export const FAMILY_NODES = [...ENUMS, ...DECLARATIONS];

/** `#define A_B 1`, `A_B = 1`, `const A_B = 1` and `static final int A_B = 1`. */
const NAMED_CONSTANT =
  /^(?:#[ \t]*define[ \t]+|[ \t]*(?:(?:export|pub|public|private|protected|static)[ \t]+)*(?:const|final[ \t]+\w+)[ \t]+|)([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)(?:[ \t]*(?::[ \t\w]{1,20})?=[ \t]*|[ \t]+)[-\d("']/gm;
/** `KINDS = ["a", "b"] as const`, `Kind = z.enum([…])`, `Kind = Literal[…]` and `Kind = Object.freeze({…})`. */
const LISTED =
  / = (?<=\b(\w+)(?:: \w+)? = )(?:(?:\w+\.enum\(|(?:\w+\.)?Literal)\[([^[\]]{1,2000})\]|\[([^[\]]{1,2000})\] as const|(?:Object\.freeze\()?\{(\s*[A-Z][A-Z\d_]+:[^{}]{1,2000})\})/g;

export function familiesIn(source: Source): Family[] {
  const found = [...source.nodes(FAMILY_NODES).flatMap(declared), ...listed(source), ...prefixed(source)];
  return found
    .map((family) => ({ ...family, path: source.path, members: unique(family.members) }))
    .filter(({ members }) => members.length >= 3);
}

type Found = Omit<Family, "path">;

function declared(node: Node): Found[] {
  if (node.type === "const_declaration") return typedConstants(node);
  const members = membersOf(node);
  if (members.length === 0) return [];
  // C names an enum after it: `typedef enum {…} kind`.
  const name = (field(node, "name") ?? field(node.parent, "declarator"))?.text ?? "enum";
  return [{ name, line: lineOf(node), members }];
}

function membersOf(node: Node): string[] {
  if (node.type === "type_alias_declaration") {
    const parts = (field(node, "value")?.text ?? "").replace(/^\s*\|/, "").split("|");
    const members = stringsAmong(parts);
    return members.length === parts.length ? members : [];
  }
  if (node.type === "class_definition" && !/Enum\b/.test(field(node, "superclasses")?.text ?? "")) return [];
  return (field(node, "body")?.namedChildren ?? []).flatMap((member) => {
    if (member.type === "property_identifier") return member.text;
    if (member.type === "expression_statement") return field(member.firstNamedChild, "left")?.text ?? [];
    return member.type.startsWith("enum") ? (field(member, "name")?.text ?? []) : [];
  });
}

/** In a Go block, a constant with neither type nor value has the type of the one before. */
function typedConstants(block: Node): Found[] {
  let type = "";
  const constants = block.namedChildren.flatMap((spec) => {
    const [name, value] = [field(spec, "name")?.text, field(spec, "value")?.text];
    if (value) type = field(spec, "type")?.text ?? (value.includes("iota") ? `${name}…` : "");
    return name && name !== "_" && type ? [{ name, type }] : [];
  });
  return [...groupBy(constants, (constant) => constant.type)].map(([name, members]) => ({
    name,
    line: lineOf(block),
    members: members.map((member) => member.name),
  }));
}

const stringsAmong = (parts: string[]): string[] =>
  parts.flatMap((part) => constantIn(part)?.name ?? []).filter((name) => name.startsWith('"'));

const listed = ({ text, lineAt }: Source): Found[] =>
  [...text.matchAll(LISTED)].map(({ 1: name = "", 2: called, 3: array, 4: object, index }) => ({
    name,
    line: lineAt(index),
    members: object?.match(/\b[A-Z][A-Z\d_]+(?=:)/g) ?? stringsAmong((called ?? array ?? "").split(",")),
  }));

function prefixed({ text, lineAt }: Source): Found[] {
  const constants = [...text.matchAll(NAMED_CONSTANT)].map(({ 1: name = "", index }) => ({
    name,
    line: lineAt(index),
  }));
  // `NET_F_RING_RESET` may belong with `NET_*`, `NET_F_*` or `NET_F_RING_*`; a dispatch will show which.
  const entries = constants.flatMap((constant) =>
    [...constant.name.matchAll(/_/g)].map(({ index }) => ({
      ...constant,
      prefix: constant.name.slice(0, index),
    })),
  );
  return [...groupBy(entries, ({ prefix }) => prefix)].map(([prefix, members]) => ({
    name: `${prefix}_*`,
    line: members[0]?.line ?? 1,
    members: members.map(({ name }) => name),
    isGuessed: true,
  }));
}
