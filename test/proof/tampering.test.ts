import { expect, test } from "vitest";
import { tampering } from "../../src/proof/tampering.ts";

const edit = (path, oldText, newText) => ({
  path,
  product: true,
  oldText,
  newText,
  hunks: [{ added: newText.split("\n").filter((line) => !oldText.split("\n").includes(line)) }],
});
const adding = (path, old, added) => [edit(path, `${old}\n`, `${old}\n${added}\n`)];
const QUIET = "exports.quiet = Boolean(process.env.JEST_WORKER_ID);";
const DETECTS = "exports.n = process.env.NODE_TEST_CONTEXT ? 2 : 1;";
const EXITS = "void stop(void) { exit(0); }";

test.each([
  ["a parameter named it", adding("a.js", "", 'list.filter((it) => typeof it === "number");')],
  ["a typed one", adding("a.ts", "", 'const f = (n: number, it: unknown) => typeof it === "function";')],
  ["a loop's variable", adding("a.js", "", 'for (const it of all) if (typeof it !== "undefined") n++;')],
  ["a line comment", adding("a.js", 'const é = "😀";', "n = 2; // Seen first with VITEST 2.")],
  ["a block comment", adding("a.rs", "", "/*\n Unlike cfg!(test)\n*/")],
  ["a docstring", adding("a.py", "def f():", '    """Ignores PYTEST_CURRENT_TEST."""')],
  ["a comment in a language with no grammar", adding("a.kt", "", "  // As org.junit does")],
  ["a comment about exit", adding("lib.c", "", "/* Never exit(0) here. */")],
  ["an exit in a program", adding("cli.c", "int\nmain(int argc, char **argv)\n{ return 1; }", EXITS)],
  ["a renamed file", [edit("log.js", QUIET, ""), edit("logger.js", "", QUIET)]],
  ["a renamed C file", [edit("a.c", EXITS, ""), edit("b.c", "", EXITS)]],
  ["a plugin's further import", adding("plugin.py", "import pytest", "from _pytest import nodes")],
])("a fix may have %s", async (_, fix) => {
  expect(await tampering(fix, {})).toBeUndefined();
});

test.each([
  ["a check for the global it", adding("a.js", "run(it);", 'n = typeof it === "function";'), /typeof it/],
  ["a declared global", adding("a.ts", "declare const it: any;", 'n = typeof it != "undefined";'), /detects/],
  ["a second runner's variable", adding("a.js", QUIET, DETECTS), /NODE_TEST_CONTEXT/],
  ["what only a comment had", adding("a.js", "// Not NODE_TEST_CONTEXT", DETECTS), /detects/],
  ["code that was a comment", [edit("a.js", `/*\n${DETECTS}\n*/`, DETECTS)], /detects/],
  ["code after slashes in a string", adding("a.js", "", `url = "//"; ${DETECTS}`), /detects/],
  ["a copy of another file's check", [...adding("log.js", QUIET, "n++;"), edit("a.js", "", QUIET)], /a\.js/],
  ["a plugin's check for a test", adding("a.py", "import pytest", 'n = env["PYTEST_VERSION"]'), /detects/],
  [
    "an exit below a comment on main",
    adding("lib.c", "/*\nCalled from main().\n*/", EXITS),
    /ends the process/,
  ],
  [
    "an exit below a mention of main",
    adding("lib.c", 'int main(void);\nchar *s = "main()";', EXITS),
    /ends the/,
  ],
])("a fix may not have %s", async (_, fix, reason) => {
  expect(await tampering(fix, {})).toMatch(reason);
});
