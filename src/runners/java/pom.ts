import { XMLBuilder, XMLParser } from "fast-xml-parser";
import { graftStatements, type Statement, sideOfBlock } from "../statements.ts";

/** `{ tag: children, ":@": attributes }` or `{ "#text": text }`. */
type XmlNode = Record<string, unknown>;

const OPTIONS = {
  preserveOrder: true,
  ignoreAttributes: false,
  parseTagValue: false,
  ignoreDeclaration: true,
};
const CONTAINER =
  /^(project|build|profiles?|properties|dependencyManagement|dependencies|pluginManagement|plugins)$/;
const TEST_SETTING =
  /^(test(Resources|(Source|Output)Directory)?|skip(IT|Test)s|argLine|(excludedG|g)roups)$|^maven\.test\.|surefire|failsafe|junit|testng|mockito|assertj|hamcrest/;

const tagOf = (node: XmlNode): string => Object.keys(node).find((key) => key !== ":@") ?? "";
const childrenOf = (node: XmlNode): XmlNode[] => [node[tagOf(node)]].filter(Array.isArray).flat();
const textAt = (node: XmlNode, tag: string): string =>
  childrenOf(node)
    .filter((child) => tagOf(child) === tag)
    .flatMap(childrenOf)
    .map((text) => text["#text"] ?? "")
    .join("");

/** Test dependencies, Surefire and its properties belong to the tests, and the rest of a POM to the product. */
export function graftPom(product: string, tests: string): string {
  try {
    const [kept = [], donor = []] = [product, tests].map((text) =>
      statementsOf(new XMLParser(OPTIONS).parse(text, true), []),
    );
    return graftStatements(kept, donor);
  } catch {
    return product;
  }
}

function statementsOf(nodes: XmlNode[], within: string[]): Statement[] {
  return nodes.flatMap((node): Statement[] => {
    const tag = tagOf(node);
    if (!CONTAINER.test(tag)) {
      const text: string = new XMLBuilder(OPTIONS).build([node]);
      return [{ text, within, side: isForTests(node) ? "tests" : "product" }];
    }
    const inside = [...within, `${tag} ${textAt(node, "id")}`];
    const inner = statementsOf(childrenOf(node), inside);
    const side = sideOfBlock(inner);
    return [
      { text: `<${tag}>`, within: inside, side },
      ...inner,
      { text: `</${tag}>`, within: inside, side },
    ];
  });
}

function isForTests(node: XmlNode): boolean {
  const tag = tagOf(node);
  if (tag === "plugin") return /surefire|failsafe/.test(textAt(node, "artifactId"));
  if (tag !== "dependency") return TEST_SETTING.test(tag);
  const scope = textAt(node, "scope");
  return scope === "test" || (scope === "import" && TEST_SETTING.test(textAt(node, "artifactId")));
}

/** The folders of the modules that a POM lists, in any profile. */
export const modulesOf = (pom: string | undefined): string[] =>
  [...(pom ?? "").replace(/<!--.*?(-->|$)/gs, "").matchAll(/<(?:module|subproject)>\s*([^<]+?)\s*</g)].map(
    ([, path = ""]) => path.replace(/\/[^/]*\.xml$/, ""),
  );
