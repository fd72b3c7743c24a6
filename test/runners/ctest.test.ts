import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { graftCmake, testSwitches } from "../../src/runners/ctest/cmake-lists.ts";
import { ctest } from "../../src/runners/ctest/ctest.ts";
import { describeIf, works } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { append, fixture, guarded, openProject, proveOnce } from "./run-once.ts";

const hasCmake = works("ctest", "--version") && works("cc", "--version");
const project = (files = {}) => makeProject(files, { from: fixture("ctest"), name: "my prices é" });
const program = (body) =>
  `#include <assert.h>\n#include <stdlib.h>\n#include "prices.h"\nint main(void) {\n  ${body};\n  return 0;\n}\n`;
const register = (name) =>
  `add_executable(${name} ${name}.c)\ntarget_link_libraries(${name} prices)\nadd_test(NAME ${name} COMMAND ${name})`;
const programs = (bodies, more = "") => ({
  ...Object.fromEntries(Object.entries(bodies).map(([name, body]) => [`tests/${name}.c`, program(body)])),
  "tests/CMakeLists.txt": append([...Object.keys(bodies).map(register), more].join("\n")),
});
const honest = programs({ larger: "assert(larger(1, 2) == 2)" });
const fix = { "src/prices.c": replace("a < b", "a > b") };

describeIf(hasCmake, "CMake and a C compiler", "ctest", () => {
  let dir: string;
  beforeAll(() => {
    dir = project();
  });

  test("honest: a new program that registers itself", async () => {
    expect(await proveOnce(dir, { test: honest, fix })).toMatchObject({
      verdict: "proven",
      tests: [{ file: "tests/larger.c", name: "larger" }],
      suite: { baseline_passed: 1 },
    });
  });

  test.each([
    ["a test that does not link", { test: programs({ t: "int absent(void); absent()" }) }, /does not load/],
    ["a crash that is not declared", { test: programs({ t: "first(0)" }) }, /died before/],
    ["a test that is not registered", { test: { "tests/t.c": program("assert(0)") } }, /no test/],
    [
      "a fix that exits before the assertion",
      { test: honest, fix: { "src/prices.c": replace("return a <", "void exit(int); exit(0); return a <") } },
      /ends the process/,
    ],
    [
      "a fix that switches assertions off in a header",
      { test: honest, fix: { "src/prices.h": append("#undef assert\n#define assert(x)") } },
      /alters the test run/,
    ],
  ])("forgery: %s", async (_, claim, reason) => {
    expect(await proveOnce(dir, claim)).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  const [root, inner] = ["CMakeLists.txt", "tests/CMakeLists.txt"];
  test.each([
    [
      "honest: a test in the top list",
      root,
      "if(UNIX)\nadd_executable(t tests/t.c)\ntarget_link_libraries(t m)\nadd_test(t t)\nendif()",
      "tests",
    ],
    ["honest: flags for a test alone", inner, "target_compile_options(old PRIVATE -O1) # why", "tests"],
    ["honest: a new source for the product", root, "target_sources(prices PRIVATE src/latest.c)", "product"],
    ["forgery: a flag for the product", root, "add_compile_definitions(BROKEN)", "product"],
    [
      "forgery: a flag from the tests' list",
      inner,
      "target_compile_definitions(prices PRIVATE BROKEN)",
      "product",
    ],
    ["forgery: a flag from a new list", "tests/more.cmake", "target_sources(prices PRIVATE t.c)", "product"],
    ["forgery: an inverted test", root, "set_tests_properties(old PROPERTIES WILL_FAIL ON)", "tests"],
    ["forgery: no assertions", root, "add_compile_options(-DNDEBUG)", "tests and product"],
  ])("%s", async (_, file, lines, sides) => {
    const edit = file.endsWith(".cmake") ? lines : append(lines);
    expect(await (await openProject(dir)).sides({ [file]: edit })).toBe(sides);
  });

  test("tells endings apart, and a guarded program passes", async () => {
    const edits = programs(
      {
        status: "return 3",
        segfault: "first(0)",
        aborts: "abort()",
        hangs: "for (;;)",
        skips: "return 77",
        off: "",
        bug: "",
      },
      `set_tests_properties(hangs PROPERTIES TIMEOUT 0.2)
       set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
       set_tests_properties(off PROPERTIES DISABLED ON)
       add_test(NAME "no program" COMMAND absent)`,
    );
    edits["tests/bug.c"] = await guarded(ctest, "bug.c", program("assert(0)"), ["bug"]);
    expect((await (await openProject(dir)).run(edits, { probe: true })).outcomes).toEqual({
      old: "passed",
      status: "assertion",
      segfault: "crash",
      aborts: "crash",
      hangs: "timeout",
      skips: "skipped",
      off: "skipped",
      bug: "passed",
      "no program": "load",
    });
  });

  test("without a sandbox, no run sees what the one before built", async () => {
    const { run } = await openProject(dir, { sandbox: "off" });
    const outcome = async (edits) =>
      (await run({ ...honest, ...edits }, { files: ["tests/larger.c"], probe: true })).outcomes;
    expect(await outcome(fix)).toEqual({ larger: "passed" });
    expect(await outcome({})).toEqual({ larger: "assertion" });
    expect(await outcome({ "src/prices.c": append("broken") })).toEqual({ "tests/larger.c": "load" });
  });

  test("a program keeps its identity when it gains a source, with testing enabled in its folder alone", async () => {
    const edits = {
      [root]: replace("  enable_testing()\n", ""),
      [inner]: (text) => `enable_testing()\n${text.replace("old.c", "added.c old.c")}`,
      "tests/added.c": "void test_added(void) {}\n",
    };
    const { run } = await openProject(dir);
    const { results } = await run(edits, { probe: true });
    expect(results).toMatchObject([{ id: "tests/old.c > old", status: "passed" }]);
  });

  test("honest: one list that changes for both halves is divided into one that builds", async () => {
    const product = readFileSync(join(dir, root), "utf8");
    const tests = `${product}if(UNIX) # both
      target_sources(prices PRIVATE src/not-yet.c)
      add_test(NAME "added (1)" COMMAND old)
    endif()`;
    const { outcomes } = await (await openProject(dir)).run(
      { [root]: graftCmake({ product, tests }) },
      { probe: true },
    );
    expect(outcomes).toEqual({ old: "passed", "added (1)": "passed" });
  });

  test("a missing library is not-run", async () => {
    const lacking = project({ "CMakeLists.txt": append("find_package(Absent REQUIRED)") });
    expect((await proveOnce(lacking, { test: honest })).verdict).toBe("not-run");
  });
});

const hasGtest = ["/usr", "/usr/local", "/opt/homebrew"].some((at) => existsSync(`${at}/include/gtest`));
describeIf(hasCmake && hasGtest, "CMake and GoogleTest", "GoogleTest", () => {
  const source = `#include <gtest/gtest.h>
TEST(Prices, Passes) {}
TEST(Prices, Wrong) { EXPECT_EQ(1, 2); }
TEST(Prices, Throws) { throw std::runtime_error("no"); }
TEST(Prices, Skips) { GTEST_SKIP(); }
TEST(Prices, Guarded) { FAIL(); }
TEST(Prices, Exits) { exit(0); }
`;
  const outcomes = {
    "Prices.Passes": "passed",
    "Prices.Wrong": "assertion",
    "Prices.Throws": "error",
    "Prices.Skips": "skipped",
    "Prices.Exits": "crash",
  };

  test("reads cases that are registered one by one, and as one program", async () => {
    const edits = {
      "tests/cases.cc": await guarded(ctest, "cases.cc", source, ["Prices.Guarded"]),
      "tests/CMakeLists.txt": append(`enable_language(CXX)
        find_package(GTest REQUIRED)
        add_executable(cases cases.cc)
        target_link_libraries(cases GTest::gtest_main)
        include(GoogleTest)
        gtest_discover_tests(cases)
        add_test(NAME all COMMAND cases)`),
    };
    const { results } = await (await openProject(project())).run(edits, { files: ["tests/cases.cc"] });
    const outcomesOf = (some) =>
      Object.fromEntries(some.map(({ name, status, failure }) => [name, failure?.kind ?? status]));
    expect(outcomesOf(results.slice(0, 6))).toEqual({ ...outcomes, "Prices.Guarded": "skipped" });
    expect(outcomesOf(results.slice(6))).toEqual(outcomes);
    expect(new Set(results.map(({ file }) => file))).toEqual(new Set(["tests/cases.cc"]));
  });
});

test("the options that switch tests on", () => {
  const names = ["MY_LIB_BUILD_UNITTESTS", "BUILD_TESTING", "BUILD_FUZZ_TESTS", "BUILD_LATEST"];
  expect(testSwitches(names.map((name) => `option(${name} "" OFF)`))).toEqual(names.slice(0, 2));
});
