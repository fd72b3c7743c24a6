import fc from "fast-check";
import { expect, test } from "vitest";
import { likeness } from "../../src/survey/examples/compare.ts";
import { standAlone } from "../../src/survey/examples/dependencies.ts";
import { doctestsIn } from "../../src/survey/examples/doctests.ts";
import { fencedStatements } from "../../src/survey/examples/javascript.ts";
import { withParser } from "../../src/survey/syntax.ts";

const statementsOf = (code: string) =>
  withParser("a.ts", (parse) => fencedStatements(`\`\`\`ts\n${code}\n\`\`\``, parse));

test.each([
  ["f(1) // => 2", "f(1)", "2"],
  ["f(1);\n//=> 'a'", "f(1)", "'a'"],
  ["console.log(f(1)); // → [1, -2]", "f(1)", "[1, -2]"],
  ["const x: number = f<A>(1); // returns NaN", "f(1)", "NaN"],
  ["f(1)\n// => {\n//   a: 1\n// }", "f(1)", "{\n   a: 1\n }"],
  ["f(1); /* => null */", "f(1)", "null"],
  ["f(1) // true", "f(1)", "true"],
  ["f(1) // => the total", undefined, "the total"],
  ["f(1) // => [1, ...]", undefined, "[1, ...]"],
  ["f(1) // adds one", undefined, undefined],
  ["f(1);\n// returns true\ng();", undefined, undefined],
])("the result promised by %j", async (code, expression, text) => {
  const [{ promise }] = await statementsOf(code);
  expect([promise?.expression, promise?.text]).toEqual([expression, text]);
});

test.each([
  [3, 4, /^wrong/],
  [[1, 2], [1, 2, 3], /^wrong/],
  [{ a: { b: "x" } }, { a: { b: "y" } }, /^wrong/],
  ["1.2.3", "1.3.3", /^wrong/],
  [null, "a", /^wrong/],
  [0.33, 1 / 3, /rounded/],
  ["rgba(0, .5)", "rgba(0, 0.5)", /rounded/],
  [5, "5", /written/],
  ["a b", "a\u00a0b", /written/],
  ["ab...", "abcdef", /abbreviated/],
  [{ a: 1 }, { a: 1, b: 2 }, /abbreviated/],
  [[1, 2], 2, /something other/],
])("%j against %j", (documented, actual, verdict) => {
  expect(likeness(documented, actual)).toMatch(verdict);
});

test("a statement stands alone unless it rests on a value from another block, however many there are", () => {
  const statement = (block, code, defines, uses) => ({ block, code, defines, uses, promise: {} });
  const session = [
    statement(1, "const size = 2", ["size"], []),
    statement(1, "function plain() {}", ["plain"], []),
    statement(1, "function sized() { return size }", ["sized"], ["size"]),
    statement(2, "plain()", [], ["plain"]),
    statement(3, "sized()", [], ["sized"]),
    statement(4, "const size = 3", ["size"], []),
    statement(4, "size", [], ["size"]),
  ];
  const expected = [true, true, true, true, false, true, true];
  expect(standAlone(session)).toEqual(expected);
  expect(standAlone(Array(20_000).fill(session).flat()).slice(-7)).toEqual(expected);
});

test("a value is never wrong against its copy", () => {
  const property = fc.property(
    fc.jsonValue(),
    (value) => likeness(value, structuredClone(value)) !== "wrong",
  );
  fc.assert(property, { seed: 1 });
});

test("doctests keep their lines and results, however they are indented and fenced", () => {
  const example = fc.record({
    indent: fc.nat(8),
    gap: fc.constantFrom("", "```", "\nSome prose.\n"),
    result: fc.nat(),
  });
  const property = fc.property(fc.array(example), (examples) => {
    const text = examples
      .map(
        ({ indent, gap, result }) =>
          `${`>>> f(\n...   1)\n${result}`.replace(/^/gm, " ".repeat(indent))}\n${gap}`,
      )
      .join("\n");
    const lines = text.split("\n");
    const found = doctestsIn(text).map(({ line, code, promise }) => [
      lines[line - 1].trim(),
      code,
      promise.text,
    ]);
    expect(found).toEqual(examples.map(({ result }) => [">>> f(", "f(\n  1)", `${result}`]));
  });
  fc.assert(property, { seed: 1 });
});
