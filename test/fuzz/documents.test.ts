import { expect, test } from "vitest";
import { Language, Parser } from "web-tree-sitter";
import { excerptAt } from "../../src/audit/intent/citations.ts";
import { oldClaim, removedBy } from "../../src/audit/playbook/old-patches.ts";
import { reportsOf } from "../../src/audit/playbook/reports.ts";
import { readConfig } from "../../src/develop/documents/config.ts";
import { assignmentsIn, questionsIn, repeatedIn, sectionIds } from "../../src/develop/documents/ids.ts";
import { outlineOf } from "../../src/develop/documents/outline.ts";
import { criteriaIn } from "../../src/develop/documents/plan.ts";
import { bare, saysApproved } from "../../src/develop/documents/revision.ts";
import { code, fence, prose } from "../../src/records/markdown.ts";
import { locate, rangeOf } from "../../src/records/quotes.ts";
import { oneLine } from "../../src/records/text.ts";
import { docComments } from "../../src/survey/documents/doc-comments.ts";
import { markersOf } from "../../src/survey/documents/markers.ts";
import { passagesOf } from "../../src/survey/documents/passages.ts";
import { likeness } from "../../src/survey/examples/compare.ts";
import { doctestsIn } from "../../src/survey/examples/doctests.ts";
import { commentSessions, fencedStatements } from "../../src/survey/examples/javascript.ts";
import { fuzz } from "./support.ts";

const words = (list: string) => list.split("¦");
const MARKDOWN = words("# ¦## ¦- ¦1. ¦> ¦**¦*¦_¦`¦```\n¦|¦ | ¦---\n¦[¦]¦===\n");

fuzz(
  "text made safe",
  (text) => [oneLine(text), prose(text), code(text), fence(text)],
  words("\x1b¦\x1b[¦\x1b]¦\x9b¦;¦1;¦\x07¦`¦``¦#¦?"),
  [
    ["\x1b]", ";"],
    ["", "\x1b["],
  ],
);

fuzz(
  "a citation",
  (text) => {
    // An answer's quote is bounded, and a file is not.
    for (const quote of [text.slice(0, 300), `${text.slice(0, 300)}!`]) {
      const quotation = { path: "a", line: 1, quote };
      locate(quotation, text, true);
      const range = rangeOf(text, quotation);
      if (range) excerptAt(text, range);
    }
  },
  words("word ¦\\¦*¦[¦\f¦\u2028"),
);

test("a quote of any length is found", () => {
  const quote = "word ".repeat(20_000).trim();
  expect(rangeOf(`A ${quote}.`, { path: "a", line: 1, quote: quote.replace(" ", "\n") })).toEqual({
    start: 2,
    end: 2 + quote.length,
  });
});

fuzz(
  "a document",
  (text) => ["a.md", "a.rst", "a.pdf"].map((path) => [passagesOf(path, text), markersOf(path, text)]),
  [...MARKDOWN, ...words("§ ¦1.1 A¦.1¦. .¦[page 1]\n¦\f¦qpb-tier: ¦<!--¦Status\n")],
);

for (const ending of ["js", "py", "go", "rb", "ex", "pl", "lua", "hs"])
  fuzz(
    `doc comments in .${ending}`,
    (text) => docComments(`a.${ending}`, text),
    words('/**¦/*¦*/¦///¦//¦// a\n¦#¦# a\n¦def a¦def a():\n¦"""¦func ¦\tA(¦@doc """¦=pod\n¦---¦-- |¦{-|'),
    ending === "go" ? [["", "/*\n"]] : [],
  );

fuzz(
  "doctests",
  (text) => doctestsIn(text),
  words(">>> ¦\n>>> a\n¦... ¦import ¦from a ¦for ¦ in ¦ = ¦#¦\"¦'¦,¦ as ¦print(¦before¦!"),
  [
    [">>> a", " ", "!"],
    ["", "\r,", "\n>>> a\n"],
  ],
);

const JAVASCRIPT = words(
  "f()\n¦f(); // => 1\n¦// => ¦//\n¦// a\n¦[¦{¦const a = ¦: T¦import ¦'¦`¦,¦ as ¦a.¦/*",
);
await Parser.init();
const parser = new Parser().setLanguage(
  await Language.load("node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm"),
);
/** `withParser` is asynchronous, and only what is not can be timed and interrupted. */
const parsing = (read) => (text) => {
  const trees = [];
  read(text, (source) => trees[trees.push(parser.parse(source)) - 1].rootNode);
  for (const tree of trees) tree.delete();
};
fuzz(
  "JavaScript examples",
  parsing((text, parse) => fencedStatements(`~~~js\n${text}`, parse)),
  JAVASCRIPT,
  [["/*", "/*é"]],
);
test("a block that is too long is listed, and not run", () => {
  const statements = fencedStatements(`~~~js\n${"f(); // => 1\n".repeat(1000)}`, () => undefined);
  expect(statements).toMatchObject([{ line: 2, sketch: "its block is over 10000 characters" }]);
});
fuzz(
  "examples in doc comments",
  (text) => commentSessions("a.js", text, () => undefined),
  words("/**¦*/¦\n * ¦@example¦@example\n¦<caption>¦```js\n¦export ¦a."),
  [["/**\n", "@example\n"]],
);
fuzz("an example's result", (text) => likeness(text, `${text}1`), words("<¦x¦*¦0x¦1.¦\\"));

const playbookWith = (files) => ({
  plainPaths: Object.keys(files),
  read: (path) => files[path],
  find: (path) => (path in files ? path : undefined),
});
fuzz(
  "the playbook's reports",
  (text) =>
    reportsOf(playbookWith({ "BUGS.md": text, "challenge/bug-1.md": text, "bugs_manifest.json": text }), "", [
      ["### BUG-1\n", "a"],
      ["### BUG-1\n", "a/"],
    ]),
  [
    ...MARKDOWN,
    ...words(
      "### BUG-1 ¦### BUG-1 a\n¦\n- BUG-2 ¦## Dismissed\n¦### DC-1\n¦**File:** ¦**Status:** ¦Actual: ¦a/¦a.js:1¦verdict¦[{",
    ),
  ],
);
test("a report that is too large is named, and not read", () => {
  const problems = [];
  expect(reportsOf(playbookWith({ "BUGS.md": "- BUG-1 a\n".repeat(220_000) }), "", problems)).toEqual([]);
  expect(problems).toEqual([expect.stringMatching(/^BUGS.md .* over 2 MB/)]);
});
fuzz(
  "the playbook's patches",
  (text) => [oldClaim({ id: "BUG-001", test: text, fix: text }), removedBy(text)],
  words("@@ -1 +1 @@\n¦@@ -¦--- ¦--- /dev/null\n+++ b/¦+++ ¦diff --git ¦+¦\n+¦\n-¦+@skip(¦\"¦'¦test.skip("),
  [
    ["", "\n", "!"],
    ["@@ -", "1"],
  ],
);

fuzz(
  "a develop run's artifacts",
  (text) => [
    [bare(text), saysApproved(text), readConfig({ "config.md": text })],
    [repeatedIn(sectionIds(text)), questionsIn(outlineOf(text)), assignmentsIn(text)],
    criteriaIn({ "plan.md": text, "tasks/task-01.md": text }, 1),
  ],
  [
    ...MARKDOWN,
    ...words(
      "status: ¦a: [¦&a ¦## G1\n¦(G1¦G1 ¦[x]¦## Acceptance\n- a\n¦- Files: ¦- Dependencies: ¦1-99¦ (¦# Task 1",
    ),
  ],
  [
    ["", " ", "!"],
    ["a", "\n", "!"],
    ["## a", "0", "!"],
    ["- Files: ", "(a "],
    ["---\n", "a№: b\n", "---\n"],
    ["", "## G№\n"],
  ],
);
