import { beforeAll, expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { newNamesOf } from "../../src/proof/new-symbols.ts";
import type { Snapshots, Tree } from "../../src/workspace/snapshots.ts";
import { makeProject } from "../support/project.ts";

let snapshots: Snapshots;
let base: Tree;

beforeAll(async () => {
  const dir = makeProject({
    "index.js": `// é TODO: add clamp\nexports.last = () => { throw new Error("no wrap yet"); };
      for (const verb of ["post"]) exports[verb] = () => {};\n`,
    "lib.py": 'def last():\n    """See lib.fold, once there is one."""\n',
    "lib.lua": "-- TODO: spin\n",
    "run.sh": 'echo "$DEPTH"\n',
  });
  ({ snapshots } = await openContext(dir, { sandbox: "off" }));
  base = await snapshots.take();
});

const adding = (path, text) => [{ path, newText: text, hunks: [{ added: text.split("\n") }] }];
const usedBy = async (extension, testText, fixText) =>
  (
    await newNamesOf(
      snapshots,
      base,
      adding(`test/new.${extension}`, testText),
      adding(`new.${extension}`, fixText),
    )
  ).used;

const EXPORTED = "exports.tail = () => {};";
const PRIVATE = "function tail(a) { return a.tail; }\nexports.last = (a) => tail(a);";

test.each([
  ["py", "assert hasattr(lib, 'LIMIT')", "LIMIT: int = 3", "LIMIT"],
  ["py", "assert 'LIMIT' in dir(lib)", "if True:\n    LOW, LIMIT = 1, 3", "LIMIT"],
  ["py", "LIMIT = getattr(lib, 'LIMIT', 0)", "LIMIT = 3", "LIMIT"],
  ["py", "from lib import (\n    fold,\n)", "def fold(): pass", "fold"],
  ["js", "equal(lib.LIMIT, 3)", "const LIMIT = 3;\nmodule.exports = { last, LIMIT };", "LIMIT"],
  ["js", "equal(lib.LIMIT, 3)", "const api = Object.freeze({ LIMIT: 3 });\nmodule.exports = api;", "LIMIT"],
  ["js", "equal(lib.LIMIT, 3)", "Object.assign(exports, { LIMIT: 3 });", "LIMIT"],
  ["js", "equal(lib.LIMIT, 3)", "exports.LIMIT =\n  3;", "LIMIT"],
  ["js", "equal(lib.LIMIT, 3)", "exports['LIMIT'] = 3;", "LIMIT"],
  ["ts", "equal(lib.LIMIT, 3)", "export const LIMIT: number = 3;", "LIMIT"],
  ["ts", "import {\n  LIMIT as most,\n} from '..';", "const n = 3;\nexport { n as LIMIT };", "LIMIT"],
  ["js", "doesNotThrow(() => lib.clamp())", "exports.clamp = () => {};", "clamp"],
  ["js", "ok(lib.wrap)", "export function wrap() {}", "wrap"],
  ["js", "ok(lib.items$, 1)", "exports.items$ = () => {};", "items$"],
  ["js", "ok(lib.café, 1)", "exports.café = () => {};", "café"],
  ["js", "const { tail } = require('..');\nok(tail, 1);", EXPORTED, "tail"],
  ["js", "const { tail: end } = lib;", EXPORTED, "tail"],
  ["js", "const tail = lib.tail;", EXPORTED, "tail"],
  ["js", "for (const name of ['tail']) ok(lib[name]);", EXPORTED, "tail"],
  ["js", "ok('tail' in lib);", EXPORTED, "tail"],
  ["js", "deepEqual(Object.keys(lib), ['tail']);", EXPORTED, "tail"],
  ["js", "equal(node('-p', 'typeof lib.tail'), 'function');", EXPORTED, "tail"],
  ["js", "ok(lib.tail)", "function tail() {}\nmodule.exports = () => ({ tail });", "tail"],
  ["js", "ok(lib.tail)", "function tail() {}\nList.tail = tail;\nexport default List;", "tail"],
  ["js", "ok(list.tail)", "export class List { tail() {} }", "tail"],
  ["js", "ok(loadScript().tail)", "function tail() {}", "tail"],
  ["go", "package p\nfunc TestIt() { tail() }", "package p\nfunc tail() {}", "tail"],
  ["rs", "fn it() { assert!(lib::tail()); }", "pub fn tail() {}", "tail"],
  ["java", "class T { void it() { list.tail(); } }", "class L { void tail() {} }", "tail"],
  ["lua", "assert(_G.spin)", "spin = 3", "spin"],
])("%s: %j uses what %j adds", async (extension, testText, fixText, name) => {
  expect(await usedBy(extension, testText, fixText)).toEqual([name]);
});

test.each([
  ["js", "// It gives the tail.\nlib.last(); /* as tail() does */", EXPORTED],
  ["js", "test('gives the tail.', () => {});\nit('is lib.tail()', function () {});", EXPORTED],
  ["js", "const tail = lib.last(); ok(tail && tail.length);", EXPORTED],
  ["js", "lib.last().map((tail) => tail.length);", EXPORTED],
  ["js", "equal(lib.last(['head', 'tail'])[0], { tail: 1 });", EXPORTED],
  ["js", "ok(lib.last(list).tail, lib['tail']);", PRIVATE],
  ["ts", "ok(lib.last(list).tail);", "export function last() { const tail = () => 1; }"],
  ["js", "lib.last([2, 1].reverse())", "exports.reverse = () => {};"],
  ["js", "ok(lib.post)", "exports.post = () => {};"],
  ["js", "ok(lib.last().size)", "module.exports = { last() { return { size: 1 }; } };"],
  ["js", "class Fake { tail() {} }\nnew Fake().tail();", EXPORTED],
  ["js", "lib.last().toString()", "export class List { toString() {} }"],
  ["py", 'def test_it():\n    """As lib.tail() does."""\n    lib.last(["tail"])', "def tail(): pass"],
  ["py", "for head, tail in lib.last():\n    tail.strip()", "def tail(): pass"],
  ["py", "assert lib.last().tail", "def last():\n    def tail(): pass\n    tail = 1"],
  ["go", 'package p\nfunc TestIt() { tail := Last("tail"); tail.Len() }', "package p\nfunc tail() {}"],
  ["go", "package p\nvar c struct{ tail int }\nvar n = c.tail", "package p\nfunc tail() {}"],
  ["sh", "echo $DEPTH", "DEPTH=3"],
])("%s: %j uses nothing that %j adds", async (extension, testText, fixText) => {
  expect(await usedBy(extension, testText, fixText)).toEqual([]);
});
