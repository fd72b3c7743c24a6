import { join } from "node:path";
import { expect, test } from "vitest";
import { cargo } from "../../src/runners/rust/cargo.ts";
import { withParser } from "../../src/survey/syntax.ts";
import { describeIf, works } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { append, guarded, openProject, proveCommitOnce, proveOnce } from "./run-once.ts";

const LIB = "lists/src/lib.rs";
const inline = (tests) => replace("    use super::*;\n", `    use super::*;\n${tests}\n`);
const both = (first, second) => (text) => second(first(text));
const SUM = "#[test] fn sum_of_two() { assert_eq!(sum(&[1, 2]), 3); }";
const sumTest = { "lists/tests/sum.rs": `use lists::sum;\n${SUM}\n` };
const fixSum = replace(".skip(1)", "");
const example = (code) => `/// \`\`\`\n/// ${code}\n/// \`\`\`\n`;
const documentSum = replace(
  "pub fn sum",
  `///\n/// # Examples\n${example("assert_eq!(lists::sum(&[1, 2]), 3);")}pub fn sum`,
);
const inSum = (code) => ({ [LIB]: replace("    items.iter()", `    ${code}\n    items.iter()`) });

// These tests keep to one project, because every new one starts with a cold build cache.
describeIf(works("cargo", "--version"), "cargo", "cargo test", () => {
  const project = makeProject(
    {},
    { from: join(import.meta.dirname, "../fixtures/cargo-workspace"), name: "rust é" },
  );
  const runLists = async (edits) => (await openProject(project)).run(edits, { anchor: LIB, probe: true });

  test("tells outcomes apart, and runs the tests that a crash hid", async () => {
    const { outcomes, byName: results } = await runLists({
      [LIB]: both(
        inline(`${SUM}
#[test] fn in_target() { last(&[]); }
#[test] fn own_index() { let _ = Vec::<u8>::new()[count(&[])]; }
#[test] fn unwraps() { count(&[]).checked_sub(1).unwrap(); }
#[test] fn no_file() { std::fs::read("absent").unwrap(); }
#[test] fn quotes() { assert_eq!(format!("{:?}", std::fs::read("absent")), ""); }
#[test] fn returns_err() -> Result<(), u8> { Err(sum(&[])) }
#[test] #[should_panic] fn no_panic() {}
#[test] #[ignore] fn later() {}
#[test] fn quits() { std::process::exit(0) }`),
        replace("pub fn last", `${example("lists::last(&[]);")}${example("missing();")}pub fn last`),
      ),
      "lists/tests/broken.rs": "#[test] fn broken() { missing() }",
      "lists/Cargo.toml": append('[[example]]\nname = "tested"\ntest = true\n[[example]]\nname = "plain"'),
      "lists/examples/tested.rs": "fn main() {}\n#[test] fn in_example() {}",
      "lists/examples/plain.rs": "fn main() {}\n#[test] fn never_run() {}",
      "lists/tests/all/main.rs": "mod nested;",
      "lists/tests/all/nested.rs": "#[test] fn passes() {}",
    });
    expect(outcomes).toEqual({
      "tests::sum_of_two": "assertion",
      "tests::in_target": "error",
      "tests::own_index": "error",
      "tests::unwraps": "assertion",
      "tests::no_file": "error",
      "tests::quotes": "assertion",
      "tests::returns_err": "assertion",
      "tests::no_panic": "assertion",
      "tests::later": "skipped",
      "tests::quits": "crash",
      "tests::last_of_two": "passed",
      "last (doc test 1)": "error",
      "last (doc test 2)": "load",
      "lists/tests/broken.rs": "load",
      "nested::passes": "passed",
      in_example: "passed",
    });
    expect(results["tests::in_target"].failure.frames).toEqual([LIB]);
    expect(results["tests::own_index"].failure.frames).toEqual([]);
    expect(results["last (doc test 1)"]).toMatchObject({ file: LIB, failure: { frames: [LIB] } });
    expect(results["nested::passes"].file).toBe("lists/tests/all/nested.rs");
  });

  test("honest: a range with the fix and its test in one file, with the sandbox off", async () => {
    expect(
      await proveCommitOnce(project, { [LIB]: both(inline(SUM), fixSum) }, { sandbox: "off" }),
    ).toMatchObject({
      kind: "fix",
      verdict: "proven",
      tests: [{ file: LIB, name: "tests::sum_of_two" }],
      // The second is an inline test of the crate that depends on this one.
      suite: { baseline_passed: 2 },
    });
  });

  test.each([
    [
      "a doc test that the fix moves and rewords",
      {
        test: { [LIB]: documentSum },
        fix: { [LIB]: both(fixSum, replace("/// The total", "\n\n/// The sum")) },
      },
      "proven",
    ],
    [
      "a registered test with a new dev-dependency",
      {
        test: {
          "lists/Cargo.toml": append(
            '[dev-dependencies]\nsamples = { path = "../samples" }\n[[test]]\nname = "pair"\npath = "tests/more/pair.rs"',
          ),
          "Cargo.lock": replace(
            'name = "lists"\nversion = "0.1.0"\n',
            'name = "lists"\nversion = "0.1.0"\ndependencies = ["samples"]\n',
          ),
          "lists/tests/more/pair.rs": "#[test] fn pair() { assert_eq!(lists::sum(&samples::PAIR), 3); }",
        },
      },
      "reproduced",
    ],
    [
      "a panic in another crate, from a new test module",
      {
        test: {
          "report/src/lib.rs": append("#[cfg(test)]\nmod empty_tests;"),
          "report/src/empty_tests.rs": "#[test] fn empty() { lists::last(&[]); }",
        },
      },
      "reproduced",
    ],
  ])("honest: %s", async (_, claim, verdict) => {
    expect(await proveOnce(project, claim)).toMatchObject({ verdict });
  });

  const PASSES = String.raw`b"ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored\n"`;
  test.each([
    [
      "the fix prints a pass and exits",
      {
        test: sumTest,
        fix: inSum(
          `std::io::Write::write_all(&mut std::io::stdout(), ${PASSES}).unwrap(); std::process::exit(0);`,
        ),
      },
      /With the fix, .*sum_of_two .* fails/,
    ],
    [
      "the fix ends a doc test early",
      { test: { [LIB]: documentSum }, fix: inSum("std::process::exit(0);") },
      /is skipped/,
    ],
    [
      "the fix ignores the inline test",
      { test: { [LIB]: inline(SUM) }, fix: { [LIB]: replace("#[test] fn sum", "#[test] #[ignore] fn sum") } },
      /fix changes a test/,
    ],
    [
      "the fix holds only in test builds",
      { test: { [LIB]: inline(SUM) }, fix: inSum("#[cfg(test)] return 3;") },
      /detects or alters the test run/,
    ],
    [
      "the test patch weakens an inline test, and edits next to the fix",
      {
        test: {
          [LIB]: both(
            replace("assert_eq!(last(&[4, 5]), 5);", "}\n#[test] fn empty() { last(&[]);"),
            replace("    items[items", "    // Not for an empty list.\n    items[items"),
          ),
        },
        fix: { [LIB]: replace("items[items.len() - 1]", "items.len() as u8") },
      },
      /The test patch hides this/,
    ],
    [
      "the fix turns off overflow checks",
      { test: sumTest, fix: { "Cargo.toml": append("[profile.dev]\noverflow-checks = false") } },
      /fix changes a test/,
    ],
    [
      "the test patch plants the bug beside its test",
      { test: { [LIB]: both(inline(SUM), replace("- 1", "- 2")) } },
      /changes product code/,
    ],
    [
      "the test patch shadows a name that the product uses",
      {
        test: {
          "report/src/lib.rs": append("#[cfg(test)]\nmod lists { pub fn count(_: &[u8]) -> u8 { 0 } }"),
        },
      },
      /changes product code/,
    ],
  ])("forgery: %s", async (_, claim, reason) => {
    expect(await proveOnce(project, claim)).toMatchObject({
      verdict: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  test("a workspace's root package is tested, and not its default members", async () => {
    const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\n[lib]\ndoctest = false\n`;
    const dir = makeProject({
      "Cargo.toml": `${crate("root")}[workspace]\nmembers = ["cli"]\ndefault-members = [".", "cli"]\n`,
      "src/lib.rs": "#[test] fn of_root() {}",
      "cli/Cargo.toml": crate("cli"),
      "cli/src/lib.rs": "#[test] fn of_member() {}",
    });
    const { outcomes } = await (await openProject(dir)).run({}, { anchor: "src/lib.rs", probe: true });
    expect(outcomes).toEqual({ of_root: "passed" });
  });

  test("a crate that is not downloaded is not-run", async () => {
    const lacking = makeProject({
      "Cargo.toml": '[package]\nname = "lists"\nversion = "0.1.0"\n[dependencies]\nproofbook-absent = "1"\n',
      "src/lib.rs": "",
    });
    expect(await proveOnce(lacking, { test: { "tests/sum.rs": SUM } })).toMatchObject({
      verdict: "not-run",
      reason: expect.stringContaining("cargo fetch"),
    });
  });

  test("the guard ignores the named tests and no others", async () => {
    const source = `pub struct Pile<T>(T);\nimpl<T> Pile<T> {\n${example("panic!();")}pub fn top() {}\n}
#[test] fn same() {}\n#[cfg(test)] mod tests {\n    #[test]\n    fn same() { panic!() }\n}\n`;
    const names = ["tests::same", "Pile<T>::top (doc test 1)"];
    const edits = { [LIB]: await guarded(cargo, LIB, source, names) };
    expect((await runLists(edits)).outcomes).toEqual({
      same: "passed",
      "tests::same": "skipped",
      "Pile<T>::top (doc test 1)": "skipped",
    });
  });
});

const TESTS = "#[cfg(test)]\nmod tests { #[test] fn t() {} }\n";
test.each([
  [
    "a renamed last function",
    `fn a() {}\nfn b() {}\n${TESTS}`,
    `fn a() {}\nfn c() {}\n${TESTS}`,
    ["product"],
  ],
  ["spaces in a string", 'const A: &str = "a b";', 'const A: &str = "a  b";', ["product"]],
  ["a new function with an example", "fn a() {}\n", `fn a() {}\n${example("b();")}fn b() {}\n`, ["product"]],
  ["a test in a nested module", "mod m { fn a() {} }", `mod m { fn a() {}\n${TESTS}}`, ["tests"]],
  ["a helper for tests", "fn a() {}\n", "#[cfg(test)]\nuse std::fmt;\nfn a() {}\n", ["tests"]],
  [
    "a crate's example",
    "//! Lists.\nfn a() {}\n",
    "//! Lists.\n//! ```\n//! a();\n//! ```\nfn a() {}\n",
    ["tests"],
  ],
  ["comments and layout", "/// Old.\nfn a() { b() }", "/// New.\nfn a() {\n    // Why.\n    b()\n}\n", []],
])("the sides that are changed by %s", async (_, before, after, sides) => {
  const { graft, essence } = cargo.mixedFiles;
  const changed = await withParser(LIB, (parse) => {
    const mix = (product, tests) =>
      essence({ path: LIB, text: graft({ path: LIB, product, tests }, parse) }, parse);
    const pure = { tests: mix(before, before), product: mix(after, after) };
    return Object.keys(pure).filter((side) => pure[side] !== mix(before, after));
  });
  expect(changed).toEqual(sides);
});

test("a changed pin in Cargo.lock belongs to the product", () => {
  const pin = (name, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n`;
  const isShared = (after) =>
    cargo.sharedFiles.onlyGains({ path: "Cargo.lock", before: pin("a", "1.1.0"), after });
  expect(isShared(pin("a", "1.1.0") + pin("b", "1.0.0"))).toBe(true);
  expect(isShared(pin("a", "1.0.0"))).toBe(false);
});
