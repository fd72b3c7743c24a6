import type { Node } from "web-tree-sitter";
import { brief, field, inside, lineOf, type Source, type Weighed } from "./source.ts";

const HANDLERS = ["catch_clause", "except_clause"];
const BRANCHES = ["if_statement", "match_arm"];
const LOOPS = ["for_statement", "while_statement", "for_expression", "while_expression"];
export const DEFENCE_NODES = [...HANDLERS, ...BRANCHES, ...LOOPS];

/** Catching one narrow type is ordinary control flow. These hide failures that nobody foresaw. */
const BROAD = /\b(Exception|BaseException|Throwable|RuntimeException|OSError|IOError|IOException)\b|\.\.\./;
const PASSES_IT_ON =
  /\b(throw|raise|reject|panic|exit|abort|Err|\w*[eE]rr(or)?s?\w*|exception|exc_info|log\w*|warn\w*)\b/i;
const FAILED_BRANCH = /err != nil|Err\(_\)/;
const RETRIES = /retr(y|ies)|attempt|\btries\b/i;
const CLEANS_UP = /\b(close|destroy|dispose|unlink|remove|rm|kill|shutdown|import|require)\w*/i;

/** Places where a failure is hidden, replaced or tried again: each shows what its author feared. */
export function defencesIn(source: Source): Weighed[] {
  const lead = (node: Node, weight: number, what: string): Weighed[] => {
    const line = lineOf(node);
    const place = inside(source.definitionAt(line)).replace(" in ", "In ");
    return [{ kind: "defensive", path: source.path, line, weight, text: `${place || "Here"}, ${what}.` }];
  };
  const retries = source.nodes(LOOPS).flatMap((loop) => {
    const header = source.text.slice(loop.startIndex, field(loop, "body")?.startIndex ?? loop.startIndex);
    return RETRIES.test(header) ? lead(loop, 3, `${brief(header)} tries again after a failure`) : [];
  });
  // Asking the tree about every `if` is slow, and most files have none of this kind.
  const branches = FAILED_BRANCH.test(source.text) ? BRANCHES : [];
  const swallowed = source.nodes([...HANDLERS, ...branches]).flatMap((node) => {
    const { tried, body, name } = handlingIn(node) ?? {};
    if (!tried || !body || CLEANS_UP.test(tried.slice(0, 80))) return [];
    const response = statementsOf(body);
    const words: string[] = response.match(/[\w$]+/g) ?? [];
    if (PASSES_IT_ON.test(response) || (name && words.includes(name))) return [];
    const failure = `any failure of ${brief(tried)}`;
    return /^(pass|continue|break|\(\)|);?$/.test(response)
      ? lead(node, 2, `${failure} is ignored`)
      : lead(node, 1, `${failure} is dropped in favour of ${brief(response)}`);
  });
  return [...retries, ...swallowed];
}

const statementsOf = (body: Node): string =>
  /block|compound|statement_list/.test(body.type)
    ? body.namedChildren
        .filter(({ type }) => !type.includes("comment"))
        .map(statementsOf)
        .join(" ")
    : body.text;

/** What was tried, what is done when it fails, and the name that the error gets. */
function handlingIn(node: Node): { tried?: string; body?: Node; name?: string } | undefined {
  if (node.type === "match_arm") {
    if (field(node, "pattern")?.text !== "Err(_)") return undefined;
    return { tried: field(node.parent?.parent, "value")?.text, body: field(node, "value") };
  }
  if (node.type === "if_statement") {
    if (field(node, "condition")?.text !== "err != nil") return undefined;
    const call = field(field(node, "initializer") ?? node.previousNamedSibling, "right");
    // A bare `return` hands back a named error.
    const body = field(node, "consequence");
    return body && statementsOf(body) !== "return" ? { tried: call?.text, body } : undefined;
  }
  const body = node.namedChildren.findLast(({ type }) => /block|compound/.test(type));
  const caught = node.text.slice(0, (body?.startIndex ?? 0) - node.startIndex).replace(/#.*/g, "");
  const isUntyped = /^(except\s*:|catch\s*(\(\s*[\w$]+(: \w+)?\s*\))?)\s*$/.test(caught);
  if (!isUntyped && !BROAD.test(caught)) return undefined;
  const attempt = field(node.parent, "body");
  return {
    tried: attempt && statementsOf(attempt),
    body,
    name: caught.match(/(?<![\w$])([\w$]+)(: \w+)?\s*[):]\s*$/)?.[1],
  };
}
