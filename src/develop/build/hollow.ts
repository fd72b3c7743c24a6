import type { Node } from "web-tree-sitter";
import { z } from "zod";
import type { Edit } from "../../proof/edits.ts";
import type { Lab } from "../../proof/lab.ts";
import { runTests } from "../../proof/named-tests.ts";
import type { Trial } from "../../records/receipt.ts";
import { languageOf } from "../../survey/languages.ts";
import { withParser } from "../../survey/syntax.ts";
import { type Entry, exists, type Tree } from "../../workspace/snapshots.ts";

/** What a task's tests make of its code once every function that it wrote does nothing. */
export const Hollowing = z.enum(["noticed", "unnoticed", "undecided"]);
export type Hollowing = z.infer<typeof Hollowing>;

const FUNCTIONS = [
  ...["function_declaration", "generator_function_declaration", "function_definition", "function_item"],
  ...["method_definition", "method_declaration", "constructor_declaration"],
  ...["arrow_function", "function_expression"],
];

/** The old body stays behind the return, since a compiler may refuse the imports that it would leave unused. */
const returning = (value: string, body: Node): string =>
  `{ if (true) { return ${value}; }\n${body.text.slice(1)}`;

function goZeros(result: Node | null): string {
  const declared = result?.type === "parameter_list" ? result.descendantsOfType("parameter_declaration") : [];
  const own = declared.filter(({ parent }) => parent?.id === result?.id);
  if (!result || own.some((one) => one.childForFieldName("name"))) return "";
  return (own.length ? own : [result]).map(({ text }) => `*new(${text})`).join(", ");
}

function javaZero(type = "void"): string {
  if (type === "void") return "";
  if (type === "boolean") return "false";
  return /^(byte|short|char|int|long|float|double)$/.test(type) ? "0" : "null";
}

const returnsVoid = (node: Node): boolean =>
  (node.childForFieldName("type")?.text ?? "void") === "void" &&
  node.childForFieldName("declarator")?.type === "function_declarator";

/** By language, a body that returns nothing, or its type's zero. */
const EMPTY_BODIES: Record<string, (node: Node, body: Node) => string> = {
  javascript: () => "{}",
  typescript: () => "{ return undefined as never; }",
  tsx: () => "{ return undefined as never; }",
  python: () => "pass",
  go: (node, body) => returning(goZeros(node.childForFieldName("result")), body),
  rust: (_, body) => returning("Default::default()", body),
  java: (node, body) =>
    node.type === "constructor_declaration"
      ? "{}"
      : returning(javaZero(node.childForFieldName("type")?.text), body),
  c: (node, body) => `{ return${returnsVoid(node) ? "" : " 0"}; ${body.text.slice(1)}`,
  cpp: (node, body) => returning(returnsVoid(node) ? "" : "{}", body),
};

/**
 * A test of something new is red merely because it can't load, whatever it asserts. So it is run once more,
 * against code that has all its names and none of its behaviour.
 */
export async function tryHollowed(lab: Lab, green: Tree, edits: Edit[], trial: Trial): Promise<Hollowing> {
  const { snapshots } = lab;
  const entries: Entry[] = [];
  for (const edit of edits.filter(
    ({ path, product, after }) => product && exists(after) && languageOf(path),
  )) {
    const text = await hollowed(edit);
    // The tests may be about just the part that stays.
    if (text === undefined) return "undecided";
    if (text !== edit.newText) entries.push(await snapshots.rewrite(edit.after, text));
  }
  if (entries.length === 0) return "undecided";
  const named = await runTests(lab, await snapshots.withEntries(green, entries), trial.tests);
  if ("problem" in named) return "undecided";
  if (named.outcomes.every(({ status }) => status === "passed")) return "unnoticed";
  // Code that does not build shows nothing.
  const hasFailed = named.outcomes.some((one) => one.status === "failed" && one.failure?.kind !== "load");
  return hasFailed ? "noticed" : "undecided";
}

/** The file, with each function that the edit touches emptied. Undefined for a language that has no rule. */
export async function hollowed({
  path,
  newText,
  hunks,
}: Pick<Edit, "path" | "newText" | "hunks">): Promise<string | undefined> {
  const emptyBody = EMPTY_BODIES[languageOf(path)?.name ?? ""];
  if (!emptyBody) return undefined;
  const isTouched = ({ startPosition, endPosition }: Node): boolean =>
    hunks.some(
      ({ newLine, added }) =>
        newLine <= endPosition.row + 1 && newLine + added.length > startPosition.row + 1,
    );
  return withParser(path, (parse) => {
    let [text, copied] = ["", 0];
    for (const node of parse(newText)?.descendantsOfType(FUNCTIONS) ?? []) {
      const body = node.childForFieldName("body");
      if (!body || node.startIndex < copied || !isTouched(node)) continue;
      text += newText.slice(copied, body.startIndex) + emptyBody(node, body);
      copied = body.endIndex;
    }
    return text + newText.slice(copied);
  });
}
