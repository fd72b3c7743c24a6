import { XMLParser } from "fast-xml-parser";
import { Excess, requireFewResults } from "./excess.ts";

/** One `<testcase>`. What kind of failure it is, each runner decides for itself. */
export interface JunitCase {
  /** The names of the enclosing suites, outermost first. */
  suites: string[];
  classname: string;
  name: string;
  /** From the case or the nearest suite that names one. Often empty. */
  file: string;
  status: "passed" | "failed" | "skipped";
  problem?: JunitProblem;
  output: string;
}

export interface JunitProblem {
  element: "failure" | "error";
  type: string;
  message: string;
  /** Usually a stack trace. */
  details: string;
}

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: OrderedNode[];
}

/** `{ tag: children, ":@": attributes }` or `{ "#text": text }`. */
type OrderedNode = Record<string, unknown>;

/** The parser takes some 30 bytes of memory for each character of it. */
const MARKUP_LIMIT = 16 * 2 ** 20;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  trimValues: false,
  // Without this, `&#10;` stays as it is.
  htmlEntities: true,
});

/** A test that passed only on a retry is neither red nor green. */
const NO_VERDICT = ["skipped", "flakyFailure", "flakyError"];
/** ctest and GoogleTest say so in an attribute. */
const NOT_RUN = /^(notrun|disabled|skipped|suppressed)$/;

/** The cases of a report, in order. Undefined if it is torn or no JUnit XML, which is not the same as empty. */
export function parseJunit(xml: string): JunitCase[] | undefined {
  requireFewResults(xml, /<testcase\b/g);
  if (xml.replace(/<!\[CDATA\[.*?(\]\]>|$)/gs, "").length > MARKUP_LIMIT)
    throw new Excess(`A JUnit report may be ${MARKUP_LIMIT >> 20} MB outside CDATA, and this is larger.`);
  try {
    const roots = elementsOf(parser.parse(xml.trimStart(), true)).filter(({ tag }) =>
      /^testsuites?$/.test(tag),
    );
    return roots.length ? roots.flatMap((root) => casesIn(root, [], "")) : undefined;
  } catch {
    return undefined;
  }
}

function casesIn(element: Element, suites: string[], outerFile: string): JunitCase[] {
  const { name, file = outerFile } = element.attributes;
  if (element.tag === "testcase") return [readCase(element, suites, file)];
  if (!/^testsuites?$/.test(element.tag)) return [];
  const inner = element.tag === "testsuite" && name ? [...suites, name] : suites;
  return elementsOf(element.children).flatMap((child) => casesIn(child, inner, file));
}

function readCase({ attributes, children }: Element, suites: string[], file: string): JunitCase {
  const { classname = "", name = "", status = "", result = "" } = attributes;
  const parts = elementsOf(children);
  const output = parts.filter(({ tag }) => tag === "system-out" || tag === "system-err").map(textOf);
  const common = { suites, classname, name, file, output: output.join("") };
  if (parts.some(({ tag }) => NO_VERDICT.includes(tag)) || NOT_RUN.test(status) || NOT_RUN.test(result))
    return { ...common, status: "skipped" };
  const failed = parts.find(({ tag }) => tag === "failure" || tag === "error");
  if (!failed && !/^(fail|error)/.test(status)) return { ...common, status: "passed" };
  const problem: JunitProblem = {
    element: failed?.tag === "failure" ? "failure" : "error",
    type: failed?.attributes.type ?? "",
    message: failed?.attributes.message ?? "",
    details: failed ? textOf(failed) : "",
  };
  return { ...common, status: "failed", problem };
}

const elementsOf = (nodes: OrderedNode[]): Element[] =>
  nodes.flatMap(({ ":@": attributes = {}, ...node }) =>
    Object.entries(node).flatMap(([tag, children]) =>
      Array.isArray(children) ? [{ tag, attributes: attributes as Element["attributes"], children }] : [],
    ),
  );

const textOf = ({ children }: Element): string => children.map((node) => node["#text"] ?? "").join("");
