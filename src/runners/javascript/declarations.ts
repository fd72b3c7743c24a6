import type { Node } from "web-tree-sitter";
import { escapeRegExp } from "../../records/text.ts";

/** A call that declares a test or a group of tests. */
export interface Declaration {
  /** `test.concurrent` in both `test.concurrent(…)` and `test.concurrent.each(rows)(…)`. */
  callee: Node;
  args: Node[];
  /** Patterns for the titles of its groups and then its own, with a wildcard for each computed part. */
  titles: string[];
  /** It may run several times, under several names. */
  isRepeated: boolean;
}

const WILDCARD = ".*";
const KNOWN_CALLEE = /^(\w+\.test|[fx]?(it|describe)|test|tape|specify|suite|context)(\.\w+)*$/;
const TABLE = /^(each|for)$/;
const LOOP = /^(for(_in)?|while)_statement$/;

export const isFunction = (node: Node | undefined): boolean =>
  /^(arrow_)?function(_expression)?$/.test(node?.type ?? "");

/** The calls that declare the test with this full name: the best matches, where several could. */
export function declarationsOf(root: Node, name: string): Declaration[] {
  const all = root
    .descendantsOfType("call_expression")
    .flatMap((call) => (call && declarationAt(call)) ?? []);
  const fits = (pattern: string): boolean => new RegExp(`^(?:\\[.*\\] > )?${pattern}$`, "s").test(name);
  const tests = all.filter(({ callee }) => !/^[fx]?(describe|suite|context)\b/.test(callee.text));
  const isSpelledOut = ({ titles }: Declaration): boolean => titles.at(-1) !== WILDCARD;
  const byPath = tests.filter(({ titles }) => fits(titles.join(" > ")));
  // tape's names have no groups, and a shared function may declare tests for any group.
  const byTitle = tests.filter(({ titles }) => fits(`(?:.* > )?${titles.at(-1)}`));
  const ranked = [
    byPath.filter(({ isRepeated }) => !isRepeated),
    byPath.filter(isSpelledOut),
    byTitle.filter(isSpelledOut).map((found) => ({ ...found, isRepeated: true })),
    byPath,
  ];
  return ranked.find((found) => found.length > 0) ?? [];
}

function declarationAt(call: Node): Declaration | undefined {
  const args = (call.childForFieldName("arguments")?.namedChildren ?? []).filter(
    (arg): arg is Node => arg !== null && arg.type !== "comment",
  );
  let callee = call.childForFieldName("function");
  // `test.each(rows)(…)` and `test.skipIf(condition)(…)` call what a call returns.
  const factory = callee?.type === "call_expression" ? callee.childForFieldName("function") : undefined;
  const isTable = TABLE.test(factory?.childForFieldName("property")?.text ?? "");
  if (factory) callee = factory.childForFieldName("object");
  const [title] = args;
  if (!callee || !title || args.length < 2) return undefined;
  // A project may import its runner under any name.
  const isAliased = callee.type === "identifier" && title.type === "string" && isFunction(args.at(-1));
  if (!KNOWN_CALLEE.test(callee.text) && !isAliased) return undefined;

  const own = titlePattern(title, isTable);
  let isRepeated = isTable || own.includes(WILDCARD);
  for (let above = call.parent; above; above = above.parent) {
    const group = above.type === "call_expression" ? declarationAt(above) : undefined;
    if (group)
      return { callee, args, titles: [...group.titles, own], isRepeated: isRepeated || group.isRepeated };
    isRepeated ||= above.type === "call_expression" || LOOP.test(above.type);
  }
  return { callee, args, titles: [own], isRepeated };
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

function titlePattern(title: Node, isTable: boolean): string {
  if (title.type !== "string" && title.type !== "template_string") return WILDCARD;
  const patternOf = (part: Node | null): string => {
    if (!part || part.type === "template_substitution") return WILDCARD;
    if (part.type !== "escape_sequence")
      return (isTable ? part.text.split(/%[a-z#$]|\$[\w.]+/) : [part.text]).map(escapeRegExp).join(WILDCARD);
    const hex = part.text.match(/^\\[ux]\{?(\w+)/)?.[1];
    return escapeRegExp(
      hex
        ? String.fromCodePoint(Number.parseInt(hex, 16))
        : (ESCAPES[part.text.slice(1)] ?? part.text.slice(1)),
    );
  };
  return title.namedChildren.map(patternOf).join("");
}
