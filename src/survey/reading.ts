import { unique } from "../records/collections.ts";
import { type Facts, factsOf, LEAD_NODES } from "./leads/leads.ts";
import { importsOfTest, OUTLINE_NODES, type Outline, outlineFrom } from "./outline.ts";
import { nodesOf, withParser } from "./syntax.ts";

/** All that a survey takes from one source file, as plain data. */
export interface Reading extends Outline {
  facts?: Facts;
}

export interface SourceText {
  path: string;
  text: string;
  isTest: boolean;
}

export const readSource = ({ path, text, isTest }: SourceText): Promise<Reading> =>
  (isTest ? readTest : readCode)(path, text);

// One walk of the tree serves the outline and every kind of lead.
const NODE_TYPES = unique([...OUTLINE_NODES, ...LEAD_NODES]);

export const readCode = (path: string, text: string): Promise<Reading> =>
  withParser(path, (parse) => {
    const root = parse(text);
    const nodes = nodesOf(root, NODE_TYPES);
    const outline = outlineFrom(nodes, text);
    // A name cut from the text would keep all of the text alive, which a copy doesn't.
    return structuredClone({ ...outline, facts: root && factsOf(path, text, root, nodes, outline.symbols) });
  });

const readTest = async (path: string, text: string): Promise<Reading> => ({
  symbols: [],
  imports: structuredClone(await importsOfTest(path, text)),
});
