import type { Node } from "web-tree-sitter";
import { code } from "../../records/markdown.ts";
import type { Lead } from "../../records/survey.ts";
import { listSome, oneLine } from "../../records/text.ts";
import type { Definition } from "../outline.ts";

/** A product file while its syntax tree lives. What is taken from it must be plain data. */
export interface Source {
  path: string;
  text: string;
  root: Node;
  /** The nodes of these types, in the order of the file. */
  nodes(types: readonly string[]): Node[];
  /** The line of an offset in the text. */
  lineAt(index: number): number;
  /** The innermost definition around a line. */
  definitionAt(line: number): Definition | undefined;
}

/** A lead, and how it compares with others of its kind. */
export interface Weighed extends Lead {
  weight: number;
}

export const lineOf = (node: Node): number => node.startPosition.row + 1;

export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

/** Code as it appears in a lead. */
export function brief(text: string, limit = 50): string {
  const shown = oneLine(text.slice(0, 4 * limit));
  return code(shown.length > limit ? `${shown.slice(0, limit)}…` : shown);
}

export const briefList = (names: readonly string[], limit = 6): string =>
  listSome(
    names.map((name) => brief(name)),
    limit,
  );

export const placeOf = (path: string, line: number): string => code(`${path}:${line}`);

export const inside = (definition: Definition | undefined): string =>
  definition ? ` in ${brief(definition.name)}` : "";

/** A constant as code refers to it: `"open"` stays quoted, and `State.Open` is `Open`, qualified by `State`. */
export interface Constant {
  name: string;
  qualifier?: string;
}

export function constantIn(written: string): Constant | undefined {
  const text = written.trim();
  const quoted = text.match(/^(["'])([\w .:/+-]{1,40})\1$/)?.[2];
  if (quoted) return { name: `"${quoted}"` };
  // A pattern may go on to bind fields: `Shape::Circle { radius }`.
  const path = text.match(/^&?([\w$]+(?:(?:\.|::)[\w$]+)*)\s*(?:$|[({])/)?.[1]?.split(/\.|::/);
  const name = path?.at(-1) ?? "";
  const isConstant = /^[A-Za-z_]/.test(name) && /[A-Z]/.test(name);
  return isConstant ? { name, qualifier: path?.at(-2) } : undefined;
}

/** The language's own constants, which an enum may happen to have as members too. */
export const isBuiltIn = ({ name, qualifier }: Constant): boolean =>
  !qualifier && /^(None|True|False|NULL)$/.test(name);
