import type { Node } from "web-tree-sitter";
import { groupBy } from "../../records/collections.ts";
import type { Definition } from "../outline.ts";
import { type Constant, constantIn, field, isBuiltIn, lineOf, type Source } from "./source.ts";

/** The second of the two lists: the constants that a switch, a match or a series of ifs tells apart. */
export interface Dispatch {
  path: string;
  line: number;
  form: "switch" | "match" | "if-chain";
  subject: string;
  labels: Constant[];
  /** What becomes of any other value. */
  otherwise: "nothing" | "default" | "error";
  within?: Definition;
}

const SWITCHES = [
  ...["switch_statement", "expression_switch_statement", "switch_expression"],
  ...["match_statement", "match_expression"],
];
const IFS = ["if_statement", "elif_clause", "if_expression"];
export const DISPATCH_NODES = [...SWITCHES, ...IFS];

const FAILS =
  /\b(throw|raise|panic|unreachable|unimplemented|todo!|abort|assert\w*|Errorf|errors\.New|Err\()/;
/** A mask leaves only some of the flags possible. */
const MASKED = / & /;
const COMPARES = / (?:===?|is|in) |\.equals\(/;
const COMPARISON = /^([\w$.()>[\]"'-]{1,60}) (?:===?|is|in) (.+)$|^([\w$.()]{1,60})\.equals\((.+)\)$/s;

export const dispatchesIn = (source: Source): Dispatch[] =>
  [...source.nodes(SWITCHES).map(switchOf), ...chainsIn(source)]
    .filter(({ labels, subject }) => labels.length >= 2 && !MASKED.test(subject))
    .map((found) => ({ ...found, path: source.path, within: source.definitionAt(found.line) }));

type Found = Omit<Dispatch, "path">;

const unwrapped = (text: string): string => text.trim().replace(/^[([{](.*)[)\]}]$/s, "$1");
const endingOf = (branch: Node | undefined): Dispatch["otherwise"] =>
  !branch ? "nothing" : FAILS.test(branch.text.slice(0, 300)) ? "error" : "default";

function switchOf(node: Node): Found {
  const arms = (field(node, "body") ?? node).namedChildren
    .filter(({ type }) => /case|default|arm|switch_(rule|block_statement_group)/.test(type))
    .map((arm) => ({ arm, patterns: patternsOf(arm) }));
  const catchAll = arms.find(({ patterns }) => patterns.every((pattern) => /^(_|[a-z_]*)$/.test(pattern)));
  return {
    line: lineOf(node),
    form: node.type.startsWith("match") ? "match" : "switch",
    subject: unwrapped(
      (field(node, "value") ?? field(node, "condition") ?? field(node, "subject"))?.text ?? "",
    ),
    labels: arms.flatMap(({ patterns }) => patterns.flatMap((pattern) => constantIn(pattern) ?? [])),
    // Rust's compiler has done this check wherever no arm catches all.
    otherwise: endingOf(catchAll?.arm),
  };
}

function patternsOf(arm: Node): string[] {
  const labels = arm.namedChildren.filter(({ type }) => type === "switch_label" || type === "case_pattern");
  const written = labels.length ? labels : [field(arm, "pattern") ?? field(arm, "value") ?? []].flat();
  return written
    .flatMap(({ text }) => text.replace(/^case\s|\([^()]*\)|\{[^{}]*\}|\sif\s.*/gs, "").split(/[|,]/))
    .map((pattern) => pattern.trim());
}

/** Ifs that compare one thing within one function count as a chain, with or without `else` between them. */
function chainsIn(source: Source): Found[] {
  const tests = source.nodes(IFS).flatMap((node) => {
    const condition = field(node, "condition")?.text ?? "";
    if (condition.length > 400 || !COMPARES.test(condition)) return [];
    return unwrapped(condition)
      .split(/\|\||\sor\s/)
      .flatMap((part) => {
        const [, subject, value] = part.trim().match(COMPARISON)?.filter(Boolean) ?? [];
        const labels = unwrapped(value ?? "").split(",");
        return subject ? [{ node, subject, labels: labels.flatMap((label) => constantIn(label) ?? []) }] : [];
      })
      .filter(({ labels }) => labels.length > 0);
  });
  const chains = groupBy(
    tests,
    ({ node, subject }) => `${source.definitionAt(lineOf(node))?.start} ${subject}`,
  );
  return [...chains.values()].flatMap((chain) => {
    const [first, last] = [chain[0], chain.at(-1)];
    if (!first || !last || first.node === last.node) return [];
    const rest = field(last.node, "alternative") ?? last.node.nextNamedSibling ?? undefined;
    const labels = chain.flatMap((test) => test.labels).filter((label) => !isBuiltIn(label));
    return [
      {
        line: lineOf(first.node),
        form: "if-chain",
        subject: first.subject,
        labels,
        otherwise: endingOf(rest),
      },
    ];
  });
}
