import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Node, Parser, Tree } from "web-tree-sitter";
import { cached } from "../records/collections.ts";
import type { Parse } from "../runners/runner.ts";
import { languageOf } from "./languages.ts";

const parsers = new Map<string, Promise<Parser>>();
let runtime: Promise<typeof import("web-tree-sitter")> | undefined;

// Loaded on first use: most commands parse nothing.
function loadRuntime(): Promise<typeof import("web-tree-sitter")> {
  runtime ??= import("web-tree-sitter").then(async (treeSitter) => {
    await treeSitter.Parser.init();
    return treeSitter;
  });
  return runtime;
}

async function loadParser(grammar: string): Promise<Parser> {
  const { Language, Parser } = await loadRuntime();
  const file = createRequire(import.meta.url).resolve(
    `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`,
  );
  // Given a path, it would start Node's loader of ES modules to read it.
  return new Parser().setLanguage(await Language.load(readFileSync(file)));
}

/** Lends a parser for a file's language. Trees live outside the JavaScript heap, and end with the call. */
export async function withParser<T>(path: string, use: (parse: Parse) => T): Promise<T> {
  const name = languageOf(path)?.grammar;
  if (!name) return use(() => undefined);
  const parser = await cached(parsers, name, () => loadParser(name));
  const trees: (Tree | null)[] = [];
  try {
    return use((text): Node | undefined => {
      trees.push(parser.parse(text));
      return trees.at(-1)?.rootNode;
    });
  } finally {
    for (const tree of trees) tree?.delete();
  }
}

/** Asking a node for its type calls into WebAssembly, so it is asked once. */
export interface TypedNode {
  node: Node;
  type: string;
}

/** The nodes of these types, in the order of the file. */
export const nodesOf = (root: Node | undefined, types: string[]): TypedNode[] =>
  root?.descendantsOfType(types).map((node) => ({ node, type: node.type })) ?? [];
