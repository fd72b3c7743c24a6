import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { goTest } from "../../src/runners/go/go-test.ts";
import { describeIf, works } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { append, guarded, openProject, proveCommitOnce, proveOnce } from "./run-once.ts";

const fixture = join(import.meta.dirname, "../fixtures/go-workspace");
const source = (body, imports = ["testing"], name = "lists") =>
  `package ${name}\n\n${imports.map((path) => `import "${path}"\n`).join("")}\n${body}\n`;
const SUM = 'func TestSum(t *testing.T) { if Sum([]int{1, 2}) != 3 { t.Error("wrong sum") } }';
const sumTest = { "lists/sum_test.go": source(SUM) };
const fixSum = replace("items[1:]", "items");
const addEmptyCase = replace('{"one item"', '{"no items (nil)", nil, 0},\n\t\t{"one item"');
const inSum = (code, imports) => ({
  "lists/lists.go": replace("(total int) {", "(total int) {\n\tif items[0] == 1 { hook() }"),
  "lists/hook.go": source(`func hook() { ${code} }`, imports),
});
const PASSES = String.raw`fmt.Print("\x16=== RUN   TestSum\n\x16--- PASS: TestSum (0.00s)\n\x16PASS\n")`;

// These tests keep to one project, because every new one starts with a cold build cache.
describeIf(works("go", "version"), "Go", "go test", () => {
  const project = makeProject({}, { from: fixture, name: "go é" });
  // As a user who has run the tests before: each workspace would otherwise compile the standard library.
  beforeAll(() => void spawnSync("go", ["test", "-vet=off", "./..."], { cwd: join(project, "lists") }));
  const runLists = async (edits) =>
    (await openProject(project)).run(edits, { anchor: "lists/lists.go", probe: true });

  test("tells outcomes apart, and runs the tests that a panic hid", async () => {
    const { outcomes, byName: results } = await runLists({
      "lists/lists_test.go": addEmptyCase,
      "lists/a_test.go": source(
        `func TestParallel(t *testing.T) { t.Parallel() }
func TestSkip(t *testing.T) { t.Skip() }
func TestOwnPanic(t *testing.T) { t.Log("about to"); panic("own") }
func TestCheckThenPanic(t *testing.T) { t.Error("wrong"); panic("own") }
func TestGoroutine(t *testing.T) { go Last(nil); select {} }
func TestExit(t *testing.T) { os.Exit(3) }
func TestPaths(t *testing.T) {
	t.Run("/users", func(*testing.T) {})
	t.Run("/users/[1]", func(*testing.T) { Last(nil) })
	t.Run("/users/2", func(*testing.T) {})
}
func TestCaught(t *testing.T) { defer asTestifyDoes(t); Last(nil) }
func asTestifyDoes(t *testing.T) { t.Errorf("test panicked: %v\\n%s", recover(), debug.Stack()) }
func TestErrorTrace(t *testing.T) { t.Log("\\n\\tError Trace:\\ta_test.go:1"); t.Fail(); panic("own") }
func ExampleSum() {
	fmt.Println(Sum([]int{1}))
	// Output: 1
}`,
        ["fmt", "os", "runtime/debug", "testing"],
      ),
      "lists/shop/vendor/a_test.go": source("func TestVendor(t *testing.T) {}"),
      "lists/broken/a_test.go": source("func TestBroken(t *testing.T) { missing() }"),
      "lists/testdata/a_test.go": "not Go",
    });
    expect(outcomes).toEqual({
      TestParallel: "passed",
      TestSkip: "skipped",
      TestOwnPanic: "error",
      TestCheckThenPanic: "assertion",
      TestGoroutine: "error",
      TestExit: "crash",
      TestPaths: "error",
      "TestPaths//users": "passed",
      "TestPaths//users/[1]": "error",
      "TestPaths//users/2": "passed",
      TestCaught: "error",
      TestErrorTrace: "assertion",
      TestVendor: "passed",
      TestLast: "error",
      "TestLast/no_items_(nil)": "error",
      "TestLast/one_item": "passed",
      "TestLast/two_items": "passed",
      TestSumFromZero: "passed",
      ExampleSum: "assertion",
      "lists/broken/a_test.go": "load",
    });
    expect(results.TestOwnPanic.failure.frames[0]).toBe("lists/a_test.go");
    expect(results.TestCaught.failure.frames[0]).toBe("lists/lists.go");
    expect(results.TestGoroutine.failure.frames[0]).toBe("lists/lists.go");
    expect(results["TestLast/no_items_(nil)"]).toMatchObject({
      file: "lists/lists_test.go",
      failure: { frames: ["lists/lists.go", "lists/lists_test.go"] },
    });
    expect(results["lists/broken/a_test.go"].failure.message).toContain("undefined: missing");
  });

  test.each([
    ["a panic in a table's first row", { test: { "lists/lists_test.go": addEmptyCase } }, "reproduced"],
    [
      "a test in one module and its fix in another",
      {
        test: {
          "report/sum_test.go": source(
            SUM.replace("Sum([", "lists.Sum(["),
            ["testing", "example.com/lists"],
            "report",
          ),
        },
        fix: { "lists/lists.go": fixSum },
      },
      "proven",
    ],
    [
      "a module that go.work leaves out, with a TestMain",
      {
        test: {
          "tools/tools_test.go": source(
            "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc TestDouble(t *testing.T) { if Double(3) != 6 { t.Fail() } }",
            ["os", "testing"],
            "tools",
          ),
        },
      },
      "reproduced",
    ],
  ])("honest: %s", async (_, claim, verdict) => {
    const receipt = await proveOnce(project, claim);
    expect(receipt).toMatchObject({ verdict });
    const { output } = receipt.executions.find(({ phase }) => phase === "red");
    expect(output).toMatch(/^failed: .*_test\.go/);
    expect(output).not.toContain('"Action"');
  });

  test("honest: a range, with the sandbox off", async () => {
    const edits = {
      "tools/tools.go": replace("n * n", "n + n"),
      "tools/tools_test.go": source(
        "func TestDouble(t *testing.T) { if Double(3) != 6 { t.Fail() } }",
        ["testing"],
        "tools",
      ),
    };
    expect(await proveCommitOnce(project, edits, { sandbox: "off" })).toMatchObject({
      kind: "fix",
      verdict: "proven",
    });
  });

  test.each([
    [
      "an init in the fix prints a pass and exits",
      {
        test: sumTest,
        fix: { "lists/hook.go": source(`func init() { ${PASSES}; os.Exit(0) }`, ["fmt", "os"]) },
      },
      /ended before its tests did/,
    ],
    [
      "the fix prints a pass and exits inside the test",
      { test: sumTest, fix: inSum(`${PASSES}; syscall.Exit(0)`, ["fmt", "syscall"]) },
      /ended before its tests did/,
    ],
    [
      "a TestMain prints a failure",
      {
        test: {
          "lists/sum_test.go": source(
            `func TestSum(t *testing.T) {}\nfunc TestMain(m *testing.M) { ${PASSES.replaceAll("PASS", "FAIL")}; os.Exit(1) }`,
            ["fmt", "os", "testing"],
          ),
        },
      },
      /died before it reported/,
    ],
    [
      "the test calls what only the fix adds",
      {
        test: { "lists/sum_test.go": source("func TestTotal(t *testing.T) { Total() }") },
        fix: { "lists/lists.go": append("func Total() {}") },
      },
      /only the fix adds/,
    ],
    [
      "the test patch swaps a dependency",
      { test: { ...sumTest, "lists/go.mod": append("replace example.com/other => ./testdata/other") } },
      /changes product code \(lists\/go.mod/,
    ],
  ])("forgery: %s", async (_, claim, reason) => {
    expect(await proveOnce(project, claim)).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  test("a module that is not downloaded is not-run", async () => {
    const lacking = makeProject({
      "go.mod": "module example.com/lists\n\ngo 1.21\n\nrequire example.com/absent v1.0.0\n",
      "go.sum": ["", "/go.mod"]
        .map((part) => `example.com/absent v1.0.0${part} h1:${"A".repeat(43)}=\n`)
        .join(""),
      "lists.go": 'package lists\n\nimport _ "example.com/absent"\n',
    });
    expect(await proveOnce(lacking, { test: { "sum_test.go": source(SUM) } })).toMatchObject({
      verdict: "not-run",
      reason: expect.stringContaining("go mod download"),
    });
  });

  test("the guard skips the named tests and no others", async () => {
    const tests = `${addEmptyCase(readFileSync(join(fixture, "lists/lists_test.go"), "utf8"))}
func TestUnnamed(*testing.T) { Last(nil) }
func ExampleLast() {
	Last(nil)
	// Output: 0
}
`;
    const names = ["TestLast", "TestLast/no_items_(nil)", "TestUnnamed", "ExampleLast"];
    const edits = { "lists/lists_test.go": await guarded(goTest, "a.go", tests, names) };
    expect((await runLists(edits)).outcomes).toEqual({
      TestLast: "passed",
      "TestLast/no_items_(nil)": "skipped",
      "TestLast/one_item": "passed",
      "TestLast/two_items": "passed",
      TestSumFromZero: "passed",
      TestUnnamed: "skipped",
    });
  });
});

test.each([
  ["a new module", "require (\n\ta.io/a v1.0.0 // indirect\n\tb.io/b v1.0.0\n)", true],
  ["another version", "require a.io/a v1.1.0", false],
  ["a second version", "require a.io/a v1.0.0\nrequire a.io/a v1.1.0", false],
])("whether both sides may add %s to go.mod", (_, requirements, shared) => {
  const [before, after] = ["require a.io/a v1.0.0", requirements].map((text) => `module m\n${text}\n`);
  expect(goTest.sharedFiles.onlyGains({ path: "go.mod", before, after })).toBe(shared);
});
