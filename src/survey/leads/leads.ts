import type { Node } from "web-tree-sitter";
import { groupBy, unique } from "../../records/collections.ts";
import type { Lead } from "../../records/survey.ts";
import { lineFinder } from "../../records/text.ts";
import type { Definition } from "../outline.ts";
import type { TypedNode } from "../syntax.ts";
import { DEFENCE_NODES, defencesIn } from "./defences.ts";
import { DISPATCH_NODES, type Dispatch, dispatchesIn } from "./dispatches.ts";
import { enumerationLeads } from "./enumerations.ts";
import { FAMILY_NODES, type Family, familiesIn } from "./families.ts";
import { isComparable, type Operation, siblingLeads } from "./siblings.ts";
import type { Source, Weighed } from "./source.ts";
import { type StateUse, stateLeads, stateUsesIn } from "./states.ts";

/** What one file contributes to the leads, most of which compare files. */
export interface Facts {
  families: Family[];
  dispatches: Dispatch[];
  defences: Weighed[];
  stateUses: StateUse[];
  operations: Operation[];
}

export const LEAD_NODES = unique([...FAMILY_NODES, ...DISPATCH_NODES, ...DEFENCE_NODES]);
const INLINE_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{/m;
const CODE_LINE = /^\s*[^\s/*#@]/;
const MOST_PER_FILE_AND_KIND = 4;

export function factsOf(
  path: string,
  wholeText: string,
  root: Node,
  allNodes: TypedNode[],
  symbols: Definition[],
): Facts {
  const text = wholeText.split(INLINE_TESTS, 1)[0] ?? "";
  const codeUpTo = countCode(text);
  const lineCount = codeUpTo.length - 1;
  const definitions = symbols.filter(({ start }) => start <= lineCount);
  const innermost = new Array<Definition | undefined>(lineCount + 1);
  for (const definition of definitions) innermost.fill(definition, definition.start, definition.end + 1);
  const nodes = allNodes.filter(({ node }) => node.startIndex < text.length);
  const source: Source = {
    path,
    text,
    root,
    nodes: (types) => nodes.filter(({ type }) => types.includes(type)).map(({ node }) => node),
    lineAt: lineFinder(text),
    definitionAt: (line) => innermost[line],
  };
  const dispatches = dispatchesIn(source);
  return {
    families: familiesIn(source),
    dispatches,
    defences: defencesIn(source),
    stateUses: stateUsesIn(source, dispatches),
    operations: definitions
      .map((definition) => ({
        ...definition,
        path,
        size: (codeUpTo[definition.end] ?? 0) - (codeUpTo[definition.start - 1] ?? 0),
      }))
      .filter(isComparable),
  };
}

/** How many lines of code there are up to each line. */
function countCode(text: string): number[] {
  const lines = text.replace(/""".*?"""/gs, (docstring) => docstring.replace(/[^\n]+/g, "")).split("\n");
  const totals = [0];
  let total = 0;
  for (const line of lines) totals.push(CODE_LINE.test(line) ? ++total : total);
  return totals;
}

/** The leads of a project, kind by kind, and the most promising of each kind first. */
export function leadsFrom(files: Facts[]): Lead[] {
  const all = <K extends keyof Facts>(key: K): Facts[K][number][] =>
    files.flatMap((facts): Facts[K][number][] => facts[key]);
  const kinds = [
    enumerationLeads(all("families"), all("dispatches")),
    stateLeads(all("stateUses")),
    siblingLeads(all("operations")),
    all("defences"),
  ];
  return kinds.flatMap((leads) => {
    const ranked = leads.toSorted((a, b) => b.weight - a.weight);
    const byFile = [...groupBy(ranked, ({ path }) => path).values()];
    const kept = new Set(byFile.flatMap((inFile) => inFile.slice(0, MOST_PER_FILE_AND_KIND)));
    return ranked.filter((lead) => kept.has(lead)).map(({ weight: _, ...lead }) => lead);
  });
}
