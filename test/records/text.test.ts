import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { code, fence, prose } from "../../src/records/markdown.ts";
import { locate } from "../../src/records/quotes.ts";
import { clip, printable } from "../../src/records/text.ts";

const markdown = new MarkdownIt({ html: true });
const pieces = [
  "`",
  "``",
  "```",
  "\n",
  "\r",
  " ",
  "<b>",
  "![a](b)",
  "[a]: b",
  "# ",
  "> ",
  "- ",
  "1. ",
  "-",
  "+",
  "1",
  ")",

  "*a*",
  "\\",
  "&lt;",
  "~~~",
  "a",
  "\u001b[2J",
];
const hostile = fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => parts.join(""));
const seeded = { seed: 1, numRuns: 2000 };

test("outside text stays text in Markdown", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const tags = markdown.render(`${prose(text)} ${prose(text)} ${code(`x${text}`)}`).match(/<[^>]*>/g);
      expect(tags.filter((tag) => !/^<\/?(p|code)>$/.test(tag))).toEqual([]);
      expect(markdown.parse(fence(text), {}).map(({ type }) => type)).toEqual(["fence"]);
    }),
    seeded,
  );
});

test("what can start no block is not escaped", () => {
  expect(["-1st", "0.0", "+1"].map(prose)).toEqual(["-1st", "0.0", "+1"]);
});

test("a text is cut only once", () => {
  const once = clip("x".repeat(1000), 100);
  expect(clip(once, 100)).toBe(once);
});

test.each(["//", "///", " *", "#", "--"])(
  "a comment is found without its %j marks, and kept with them",
  (mark) => {
    const text = `code\n${mark} It gives the last\n${mark}\n${mark} item.\ncode`;
    expect(locate({ path: "a", line: 3, quote: "It gives the last item." }, text, false)).toEqual({
      path: "a",
      line: 2,
      quote: `It gives the last\n${mark}\n${mark} item.`,
    });
    expect(locate({ path: "a", line: 2, quote: "It gives the first item." }, text, false)).toHaveProperty(
      "problem",
    );
  },
);

test("terminal escapes are removed", () => {
  expect(printable("a\u001b]0;title\u0007b\u001b[31mc\r\u202ed\n")).toBe("abcd\n");
});

test("any stretch of a file is found at its line, however it is spaced, and nothing else is", () => {
  const lines = fc.array(fc.array(fc.constantFrom("alpha", "beta", "(", "  ", "\t"), { maxLength: 4 }), {
    minLength: 1,
    maxLength: 20,
  });
  fc.assert(
    fc.property(lines, fc.nat(), (words, pick) => {
      const at = pick % words.length;
      const rows = words.map((row, index) => (index === at ? `gamma ${row.join(" ")}` : row.join(" ")));
      const quote = rows.slice(at, at + 3).join("  ");
      expect(locate({ path: "a", line: at + 2, quote }, rows.join("\n"), false)).toMatchObject({
        line: at + 1,
      });
      expect(locate({ path: "a", line: at + 9, quote }, rows.join("\n"), false)).toHaveProperty("problem");
      expect(locate({ path: "a", line: at + 9, quote }, rows.join("\n"), true)).toMatchObject({
        line: at + 1,
      });
      expect(
        locate({ path: "a", line: at + 1, quote: `${quote} delta` }, rows.join("\n"), true),
      ).toHaveProperty("problem");
    }),
    { ...seeded, numRuns: 300 },
  );
});
