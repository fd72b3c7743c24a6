import type { Node } from "web-tree-sitter";
import type { Parse } from "../runner.ts";
import {
  examplesIn,
  type Item,
  innerDocsOf,
  isTestFunction,
  itemsOf,
  nameOf,
  type Splice,
  spliced,
} from "./items.ts";

const FOR_TESTS_ONLY = /^#\[cfg\((test|doctest|all\(([^()]*,)?test[,)].*)\)\]$/;

const isGated = (item: Item): boolean => item.attributes.some((attribute) => FOR_TESTS_ONLY.test(attribute));

/**
 * Tells the items of a file that are its tests. One that is built only for tests but stands in for a name
 * which the product uses changes the product's behaviour, and so is not among them.
 */
function testItemsOf(root: Node): (item: Item) => boolean {
  const used = new Set<string>();
  const collect = (container: Node): void => {
    for (const item of itemsOf(container)) {
      if (isGated(item) || isTestFunction(item)) continue;
      if (item.body) collect(item.body);
      else {
        for (const { text, nextSibling } of item.node.descendantsOfType(NAMES))
          used.add(text).add(text + nextSibling?.type);
      }
    }
  };
  collect(root);
  return (item) =>
    isTestFunction(item) || (isGated(item) && !namesGivenBy(item).some((name) => used.has(name)));
}

const NAMES = ["identifier", "type_identifier", "field_identifier"];

function namesGivenBy({ node, body }: Item): string[] {
  if (node.type === "mod_item") return [`${nameOf(node)}::`];
  if (node.type === "use_declaration") return node.text.match(/\b\w+(?=\s*[,;}])/g) ?? [];
  const isInherent = body && node.type === "impl_item" && !node.childForFieldName("trait");
  return (isInherent ? body.namedChildren : [node]).flatMap((each) => nameOf(each) ?? []);
}

const codeOf = (docs: Node[]): string =>
  examplesIn(docs)
    .flat()
    .map(({ text }) => text.trimEnd())
    .join("\n");

/** One version's product code with another's test modules, test functions and doc examples. */
export function graftSource(product: string, tests: string, parse: Parse): string {
  const [kept, donor] = [parse(product), parse(tests)];
  if (!kept || !donor || product === tests) return product;
  const [isOldTest, isNewTest] = [testItemsOf(kept), testItemsOf(donor)];
  const remove = (start: number, end: number): Splice => ({ start, end, text: "" });
  const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });
  const graftDocs = (old: Node[], current: Node[], at: number): Splice[] =>
    codeOf(old) === codeOf(current)
      ? []
      : [
          insert(at, current.map(({ text }) => `${text.trimEnd()}\n`).join("")),
          ...old.map(({ startIndex, endIndex }) => remove(startIndex, endIndex)),
        ];

  const graftInto = (target: Node, source: Node): Splice[] => {
    const items = itemsOf(target);
    const products = new Map(items.filter((item) => !isOldTest(item)).map((item) => [item.key, item]));
    const opening = target.type === "source_file" ? 0 : target.startIndex + 1;
    const splices = [
      ...graftDocs(innerDocsOf(target), innerDocsOf(source), opening),
      ...items.filter(isOldTest).map(({ start, node }) => remove(start, node.endIndex)),
    ];
    // A macro is seen only below its definition, so a test keeps its place among the items.
    let place = items[0]?.start ?? (opening ? target.endIndex - 1 : product.length);
    const donated = itemsOf(source);
    const lastProduct = donated.findLastIndex((item) => !isNewTest(item));
    for (const [at, item] of donated.entries()) {
      const twin = products.get(item.key);
      if (isNewTest(item)) {
        if (at > lastProduct) place = items.at(-1)?.node.endIndex ?? place;
        splices.push(insert(place, `\n${tests.slice(item.start, item.node.endIndex)}\n`));
      } else if (twin) {
        splices.push(...graftDocs(twin.docs, item.docs, twin.docs[0]?.startIndex ?? twin.node.startIndex));
        if (twin.body && item.body) splices.push(...graftInto(twin.body, item.body));
        place = twin.node.endIndex;
      }
    }
    return splices;
  };
  return spliced(product, graftInto(kept, donor));
}

/** The product code and then the tests, without layout, comments and the prose of the documentation. */
export function essenceOfSource(source: string, parse: Parse): string {
  const root = parse(source);
  if (!root) return source;
  const comments = root.descendantsOfType(["line_comment", "block_comment"]);
  const examples = new Set(examplesIn(comments.filter(({ text }) => /^\/\/[/!]/.test(text))).flat());
  const exactly = (text: string): string => text.replace(/\s/g, encodeURIComponent);
  const rewrites = [
    ...comments.map((node) => ({
      node,
      text: examples.has(node) ? ` ${exactly(node.text.trimEnd())} ` : " ",
    })),
    ...root
      .descendantsOfType(["string_literal", "raw_string_literal", "char_literal"])
      .map((node) => ({ node, text: exactly(node.text) })),
  ].sort((a, b) => a.node.startIndex - b.node.startIndex);
  const between = (start: number, end: number): string => {
    let [text, at] = ["", start];
    for (const { node, text: rewritten } of rewrites) {
      if (node.startIndex < at || node.endIndex > end) continue;
      text += source.slice(at, node.startIndex) + rewritten;
      at = node.endIndex;
    }
    return text + source.slice(at, end);
  };

  const isTest = testItemsOf(root);
  const testsIn = (container: Node): Item[] =>
    itemsOf(container).flatMap((item) => (isTest(item) ? [item] : item.body ? testsIn(item.body) : []));
  const tests = testsIn(root);
  const gaps = [0, ...tests.map(({ node }) => node.endIndex)].map((start, at) =>
    between(start, tests[at]?.start ?? source.length),
  );
  return [...gaps, ...tests.map(({ start, node }) => between(start, node.endIndex))]
    .join(" ")
    .replace(/\s*([{}])\s*/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
}
