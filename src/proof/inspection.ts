import type { Node, Point } from "web-tree-sitter";
import { groupBy } from "../records/collections.ts";
import { languageOf } from "../survey/languages.ts";
import { withParser } from "../survey/syntax.ts";
import { type Entry, exists, isLink, type Snapshots, type Tree } from "../workspace/snapshots.ts";
import type { Edit } from "./edits.ts";
import { mayLookAt } from "./reading.ts";

type Side = "red" | "green";

/**
 * A tree that behaves like `tree` but reads like the other side of the fix: the red tree with the fix's new
 * lines and files as comments, or the green one with the removed lines. A test of behaviour can't tell.
 */
export async function withComments(
  snapshots: Snapshots,
  tree: Tree,
  { test, fix }: { test: Edit[]; fix: Edit[] },
  side: Side,
): Promise<Tree> {
  const entries: Entry[] = [];
  for (const edit of fix) {
    const marker = commentMarker(edit.path);
    const entry = side === "red" ? edit.before : edit.after;
    // The product itself may notice a new file, or a line in what it fills as a template.
    const isHarmless = exists(entry) && languageOf(edit.path) && !/\.(svelte|php)$/i.test(edit.path);
    if (isLink(entry) || !(isHarmless || mayLookAt(test, edit.path))) continue;
    if (marker)
      entries.push(
        await snapshots.rewrite(entry, await commented(await snapshots.read(entry), edit, side, marker)),
      );
    // Prose is all comment, and a new file of any other kind can at least be present and empty.
    else if (side === "red" && !edit.product) entries.push(edit.after);
    else if (side === "red" && !exists(entry)) entries.push(await snapshots.rewrite(entry, ""));
  }
  return snapshots.withEntries(tree, entries);
}

async function commented(bytes: Buffer, edit: Edit, side: Side, marker: string): Promise<Buffer> {
  // Latin-1 maps bytes to characters one to one, so the file keeps its encoding and line endings.
  const lines = bytes.toString("latin1").split("\n");
  const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
  const [text, otherText] = side === "red" ? [edit.oldText, edit.newText] : [edit.newText, edit.oldText];
  const textLines = text.split("\n");
  const places = await withParser(edit.path, (parse) => {
    const root = parse(text);
    return edit.hunks.map((hunk) => {
      const changedRow = (side === "red" ? hunk.oldLine : hunk.newLine) - 1;
      const row = safeRow(root, textLines, changedRow);
      const other = side === "red" ? hunk.added : hunk.removed;
      return { row, other, bodies: bodiesOutOfReach(edit.path, root, changedRow, row) };
    });
  });
  const inline = places.flatMap(({ bodies, other }) => bodies.map((body) => ({ ...body, other })));
  for (const { row, column, other } of inline.sort((a, b) => b.column - a.column)) {
    const [line = "", lead] = [lines[row], asBytes(textLines[row]?.slice(0, column) ?? "")];
    if (line.startsWith(lead))
      lines[row] = `${lead}${asBytes(blockComment(other.join(" ")))}${line.slice(lead.length)}`;
  }
  for (const [row, here] of [...groupBy(places, ({ row }) => row ?? lines.length)].sort(
    ([a], [b]) => b - a,
  )) {
    const indent = lines[row]?.match(/^[ \t]*/)?.[0] ?? "";
    // An empty comment still changes the file, which catches a test of its hash or length.
    const block = [...here.flatMap(({ other }) => other), ""].map((line) =>
      // C89 has no line comments. Elsewhere, a closing dot keeps a final backslash from swallowing the next line.
      /\.[ch]$/.test(edit.path) ? blockComment(line) : `${marker} ${line}${line.endsWith("\\") ? " ." : ""}`,
    );
    lines.splice(row, 0, asBytes(block.map((line) => indent + line).join("\n")));
  }
  const header = bytes.length > 0 ? "" : otherText.match(/^package .*\n/m)?.[0];
  return Buffer.from(`${header ?? ""}${lines.join("\n")}\n`, "latin1");
}

const blockComment = (text: string): string => `/* ${text.replace(/\/\*|\*\//g, "  ")} */`;

const FUNCTIONS = ["arrow_function", "function_expression", "function_declaration", "method_definition"];

/** JavaScript shows a function's text. These are where the bodies start of those that a comment at `safe` is not in. */
function bodiesOutOfReach(path: string, root: Node | undefined, row: number, safe = 0): Point[] {
  if (!root || !/\.[cm]?[jt]sx?$/i.test(path)) return [];
  return root
    .descendantsOfType(FUNCTIONS, { row, column: 0 }, { row: row + 1, column: 0 })
    .flatMap((node) =>
      node && node.startPosition.row >= safe ? (node.childForFieldName("body")?.startPosition ?? []) : [],
    );
}

const commentMarker = (path: string): string | undefined =>
  languageOf(path)?.lineComment ??
  (/\.(ya?ml|toml|cfg|cmake)$|(^|\/)(Makefile|CMakeLists\.txt)$/.test(path) ? "#" : undefined);

const HOLDS_STATEMENTS =
  /^(program|module|source_file|translation_unit|(statement_|switch_)?block|statement_list|compound_statement|(class|constructor|switch)_body|(field_)?declaration_list)$/;

/**
 * The nearest row at or above the given one where a comment line changes nothing: before a statement, so
 * never inside a string. It stays inside a function with statements, where `toString` and the like will show it.
 */
function safeRow(root: Node | undefined, lines: string[], row: number): number | undefined {
  const column = (at: number): number => lines[at]?.search(/\S/) ?? -1;
  let node = root?.descendantForPosition({ row, column: Math.max(column(row), 0) });
  if (node && HOLDS_STATEMENTS.test(node.type) && node.startPosition.row < row && !lines[row]?.trim())
    return row;
  for (; node?.parent; node = node.parent) {
    const start = node.startPosition;
    const opensItsLine = start.column === column(start.row) && !lines[start.row - 1]?.endsWith("\\");
    // The first lines may have to stay first: a shebang, a byte order mark, an encoding.
    if (HOLDS_STATEMENTS.test(node.parent.type) && opensItsLine && start.row > 0) return start.row;
  }
  return undefined;
}
