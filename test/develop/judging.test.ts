import fc from "fast-check";
import { expect, test } from "vitest";
import { hollowed } from "../../src/develop/build/hollow.ts";
import { namedIn } from "../../src/develop/review/findings.ts";
import { newComplaints } from "../../src/proof/complaints.ts";

const site = { dir: "pkg", changed: new Set(["pkg/a.js", "pkg/b.js", "pkg/(my app)/e.js"]) };

test.each([
  ["a moved line", "a.js:1:1: x is on line 4", "a.js:9:1: x is on line 12", []],
  ["code moved to another file", "a.js:1:1: unused x", "pkg/b.js:3:1: unused x", []],
  ["one more of a kind", "a.js:1: bad", "a.js:1: bad\na.js:2: bad", ["pkg/a.js: bad"]],
  ["one traded for another", "a.js(1,1): error TS1", "a.js(1,1): error TS2", ["pkg/a.js: error TS2"]],
  ["a caller that it broke", "a.js:1: bad", "a.js:1: bad\nc.js:1: too few", ["c.js: too few"]],
  ["another part of a list that is cut short", "c.js:1: bad", "d.js:1: worse", []],
  ["a caller that it broke, and a cure", "a.js:1: bad", "c.js:1: too few", ["c.js: too few"]],
  ["an old complaint's twin in another file", "b.js:1: bad", "a.js:1: bad\nb.js:1: bad", ["pkg/a.js: bad"]],
  ["a faulty file that is now untidy too", "a.js:1: bad", "a.js:1: bad\na.js format", ["pkg/a.js"]],
  ["a note that moved", "c.js:3: bad\na.js:1: note: here", "c.js:3: bad\nb.js:1: note: here", []],
  ["code moved under another heading", "a.js\n  1:1  bad", "b.js\n  1:1  bad", []],
  ["an untidy file with an awkward name", "", "[warn] (my app)/e.js", ["pkg/(my app)/e.js"]],
  ["a newly untidy file", "[warn] a.js\n1 file, 3ms", "[warn] a.js\n[warn] b.js\n2 files, 4ms", ["pkg/b.js"]],
  ["a file with fewer complaints", "a.js:1: bad\na.js format", "a.js format", []],
])("a failing check with %s", (_, before, after, added) => {
  expect(newComplaints(before, after, site)).toEqual(added);
});

test("complaints that only move, change places or go away are never new", () => {
  const complaint = fc.tuple(fc.constantFrom("a.js", "b.js", "c.js"), fc.constantFrom("bad", "worse"));
  const show = (complaints, shift) =>
    complaints.map(([path, message], at) => `${path}:${at + shift}:1: ${message}`).join("\n");
  fc.assert(
    fc.property(fc.array(complaint), fc.nat(3), fc.nat(50), (all, fixed, shift) => {
      expect(newComplaints(show(all, 1), show(all.slice(fixed).reverse(), shift), site)).toEqual([]);
    }),
    { seed: 7 },
  );
});

test.each([
  [
    "a.js",
    "const old = () => 1;\nconst é = () => { return () => 2; };",
    "const old = () => 1;\nconst é = () => {};",
  ],
  ["a.ts", "\nconst f = (): number => 2;", "(): number => { return undefined as never; };"],
  ["a.py", "class A:\n    def f(self): return 2\n", "def f(self): pass\n"],
  ["a.go", "package a\nfunc F() ([]int, error) { return g() }", "{ return *new([]int), *new(error); }"],
  ["a.go", "package a\nfunc F() (n int) { return g() }", "{ return ; }"],
  ["a.rs", "\nfn f() -> u8 { 2 }", "{ return Default::default(); }\n 2 }"],
  ["A.java", "class A {\nboolean f() { return g(); } }", "{ return false; }"],
  ["a.c", "\nvoid *f(void) { return g(); }", "{ return 0;"],
  ["a.cpp", "\nvoid f() { g(); }", "{ return ; }"],
])("the function on the second line of %s is emptied", async (path, newText, expected) => {
  expect(await hollowed({ path, newText, hunks: [{ newLine: 2, added: [""] }] })).toContain(expected);
});

test.each([
  ["All.", ["F-aaaa1", "F-bbbb2"]],
  ["all but F-aaaa1", ["F-bbbb2"]],
  ["All except the first", []],
  ["All of f-AAAA1 is wrong", ["F-aaaa1"]],
])("%j dismisses %j", (comment, ids) => {
  expect(namedIn(comment, [{ id: "F-aaaa1" }, { id: "F-bbbb2" }]).map(({ id }) => id)).toEqual(ids);
});
