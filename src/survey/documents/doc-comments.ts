import { languageOf } from "../languages.ts";

const BLOCK = /^[ \t]*\/\*[*!](?![*/])[\s\S]*?(?:\*\/|$(?![\s\S]))/gm;
const SLASHES = /(?:^[ \t]*\/\/[/!](?!\/).*\n?)+/gm;
/** A string that opens a module, or follows the colon of a `def` or `class`. */
const DOCSTRING =
  /(?:(?<![\s\S])(?:[ \t]*(?:#.*)?\n)*|^[ \t]*(?:(?:async +)?def|class) (?:(?!:[ \t]*(?:#.*)?\n)[\s\S]){0,2000}:[ \t]*(?:#.*)?\n\s*)[ru]?("""|''')[\s\S]*?\1/gim;

/** Plain comments count in the languages whose own tools publish them. */
const above = (mark: string, declaration: string): RegExp =>
  new RegExp(`(?<!^[ \\t]*${mark}.*\\n)(?:^[ \\t]*${mark}.*\\n)+(?=${declaration})`, "gm");

const BY_LANGUAGE: Record<string, RegExp[]> = {
  python: [DOCSTRING],
  go: [
    above("//", "(?:func|type|var|const|package) |\\t[A-Z]\\w*(?: |\\n|\\(.*\\) [\\w(*[])"),
    /^\/\*(?:(?!^\/\*|\*\/)[\s\S])*\*\/\n(?=package |func |type )/gm,
  ],
  ruby: [above("#", "[ \\t]*(?:def|class|module|attr_\\w+) ")],
  elixir: [/@(?:module|type)?doc (?:~[sS])?"""[\s\S]*?"""/g],
  perl: [/^=[a-z][\s\S]*?^=cut/gm],
  lua: [/^[ \t]*---.*\n(?:[ \t]*--.*\n)*/gm],
  haskell: [/^[ \t]*-- [|^].*\n(?:[ \t]*--.*\n)*|\{- ?\|[\s\S]*?-\}/gm],
  bash: [],
};

/** Where a source file's doc comments and docstrings lie, as offsets into its text. */
export function docComments(path: string, text: string): { start: number; end: number }[] {
  const language = languageOf(path);
  const patterns = language ? (BY_LANGUAGE[language.name] ?? [BLOCK, SLASHES]) : [];
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ 0: match, 1: quotes, index }) => ({
      start: index + (quotes ? match.lastIndexOf(quotes, match.length - 2 * quotes.length) : 0),
      end: index + match.length,
    })),
  );
}
