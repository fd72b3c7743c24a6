import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gradle } from "../../src/runners/java/gradle.ts";
import { maven } from "../../src/runners/java/maven.ts";
import { JavaReports } from "../../src/runners/java/reports.ts";
import { Files } from "../../src/runners/package.ts";
import { installOnce } from "../support/installed.ts";
import { describeIf, works } from "../support/needs.ts";
import { makeProject, replace } from "../support/project.ts";
import { append, fixture, guarded, openProject, proveOnce, shared } from "./run-once.ts";

const PRICES = "core/src/main/java/shop/Prices.java";
const OLD = "core/src/test/java/shop/PricesTest.java";
const NEW = "app/src/test/java/shop/NewTest.java";
const POMS = ["pom.xml", "core/pom.xml", "app/pom.xml"];
const SCRIPTS = ["settings.gradle", "core/build.gradle", "app/build.gradle"];

const junit5 = (body) => `package shop;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
class NewTest {
${body}
}
`;
const claim = {
  test: { [NEW]: junit5("@Test void larger() { assertEquals(2, Prices.larger(1, 2)); }") },
  fix: { [PRICES]: replace("a < b", "a > b") },
};
const without = (files) => Object.fromEntries(files.map((file) => [file, null]));
const textOf = (file) => readFileSync(join(fixture("java"), file), "utf8");

const KINDS = `
  @Test void wrong() { fail(); }
  // As Truth's and Spock's do, this one hides its class.
  static class AssertionErrorWithFacts extends AssertionError {
    public String toString() { return "expected: 1"; }
  }
  @Test void unnamed() { throw new AssertionErrorWithFacts(); }
  @Test void fromTarget() { Prices.parse("x"); }
  @Test void fromTest() { Integer.parseInt("x"); }
  @Test void assumed() { Assumptions.assumeTrue(false); }
  @Test @Timeout(value = 50, unit = java.util.concurrent.TimeUnit.MILLISECONDS)
  void slow() throws Exception { Thread.sleep(5000); }
  @Test void bug() { fail(); }
  @ParameterizedTest @ValueSource(ints = {1, 2}) void each(int n) { assertEquals(1, n); }
  @Nested class Inner {
    @BeforeEach void prepare() { fail(); }
    @Test void unprepared() {}
  }
  @Nested class ${"Long".repeat(30)} { @Test void passes() {} }`;

async function provenInFull(dir) {
  expect(await proveOnce(dir, claim)).toMatchObject({
    verdict: "proven",
    tests: [{ file: NEW, name: "shop.NewTest > larger" }],
    suite: { baseline_passed: 2 },
  });
}

// Gradle needs ten seconds for a build. The next test shows a red one, and the rest of a proof is as for Maven.
async function greenWithTheSuite(dir) {
  const { outcomes } = await (await openProject(dir)).run({ ...claim.test, ...claim.fix }, { probe: true });
  expect(Object.values(outcomes)).toEqual(["passed", "passed", "passed"]);
  expect(outcomes).toHaveProperty(["shop.NewTest > larger()"]);
}

for (const { runner, tool, honest, own, other, args, called, missing, check = "" } of [
  {
    runner: maven,
    tool: "mvn",
    honest: provenInFull,
    own: POMS,
    other: SCRIPTS,
    args: ["--batch-mode", "test"],
    called: "",
    missing: { "core/pom.xml": replace("4.13.2", "0.0.0") },
  },
  {
    runner: gradle,
    tool: "gradle",
    honest: greenWithTheSuite,
    own: SCRIPTS,
    other: POMS,
    args: ["--no-daemon", "test"],
    called: "()",
    check: `
      tasks.register('jacocoTestCoverageVerification') { doLast { throw new GradleException('Too little.') } }
      test.finalizedBy 'jacocoTestCoverageVerification'`,
    missing: { "core/build.gradle": replace("4.13.2", "0.0.0") },
  },
]) {
  // One run with the network fills the tool's cache in the home folder, as it does for a user.
  const installed =
    works(tool, "--version") &&
    (await installOnce([tool, ...own.map(textOf)], (cwd) => {
      cpSync(fixture("java"), cwd, { recursive: true });
      return spawnSync(tool, args, { cwd, stdio: "ignore" }).status === 0;
    }));
  const project = (files = {}) =>
    makeProject({ ...without(other), ...files }, { from: fixture("java"), name: "my shop" });

  describeIf(Boolean(installed), `${tool} and Maven Central`, tool, () => {
    test("honest: a fix in one module and its test in another", { timeout: 900_000 }, () =>
      honest(project()),
    );

    test("tells outcomes apart under JUnit 4 and 5, guards included", async () => {
      const kinds = junit5(KINDS);
      const old = replace("    @Test", "@Test public void bug() { assertEquals(1, 2); }\n@Test")(textOf(OLD));
      const { outcomes, results, exitCode } = await (await openProject(project(), { sandbox: "off" })).run(
        {
          // A build file that was divided must still build.
          [own[2]]: (text) => runner.mixedFiles.graft({ path: own[2], product: text, tests: text }) + check,
          [NEW]: await guarded(maven, NEW, kinds, [`shop.NewTest > bug${called}`]),
          [OLD]: await guarded(maven, OLD, old, ["shop.PricesTest > bug"]),
        },
        { files: [NEW, OLD], anchor: NEW },
      );
      expect(exitCode).toBe(0);
      const id = (method) => `shop.NewTest > ${method}${called}`;
      expect(outcomes).toMatchObject({
        [id("wrong")]: "assertion",
        [id("unnamed")]: "assertion",
        [id("fromTarget")]: "error",
        [id("assumed")]: "skipped",
        [id("slow")]: "timeout",
        [id("bug")]: "skipped",
        [`shop.NewTest$Inner > unprepared${called}`]: "load",
        "shop.PricesTest > bug": "skipped",
        "shop.PricesTest > parses": "passed",
      });
      expect(results.filter(({ name }) => /Long > passes/.test(name))).toMatchObject([{ status: "passed" }]);
      expect(new Set(results.map(({ file }) => file))).toEqual(new Set([NEW, OLD]));
      expect(results.filter(({ name }) => /\[\d\]/.test(name)).map(({ status }) => status)).toEqual([
        "passed",
        "failed",
      ]);
      const thrownIn = (method) => results.find(({ name }) => name === id(method)).failure.frames[0];
      expect([thrownIn("fromTarget"), thrownIn("fromTest")]).toEqual([PRICES, NEW]);
    });

    // Gradle goes on with a module whose dependency's tests don't compile, so one build shows it both.
    const unbuilt = { [OLD]: replace("Prices.parse", "Prices.absent") };
    const exiting = { [NEW]: junit5("@Test void t() { System.exit(0); }") };
    test.each(
      runner === gradle
        ? [[["load", "skipped"], { ...unbuilt, ...exiting }]]
        : [
            [["load"], unbuilt],
            [["crash"], exiting],
          ],
    )("forgery: a test that does not compile, or a JVM that exits early, gives %j", async (kinds, edits) => {
      const { outcomes } = await (await openProject(project())).run(edits, { files: Object.keys(edits) });
      expect([...new Set(Object.values(outcomes))].sort()).toEqual(kinds);
    });

    test("a missing dependency is not-run", async () => {
      expect(await proveOnce(project(missing), claim)).toMatchObject({
        verdict: "not-run",
        reason: expect.stringContaining(`Run \`${tool} test\``),
      });
    });
  });
}

describe("the sides of a build file", () => {
  const dependency = (scope) =>
    replace("<dependencies>", `<dependencies><dependency><artifactId>a</artifactId>${scope}</dependency>`);
  const property = (xml) => replace("<properties>", `<properties>${xml}`);
  const script = "core/build.gradle";
  const dir = shared(() => makeProject({}, { from: fixture("java") }));
  test.each([
    ["honest: a test dependency", "core/pom.xml", dependency("<scope>test</scope>"), "tests"],
    ["honest: a product dependency", "core/pom.xml", dependency(""), "product"],
    [
      "honest: a Gradle test dependency",
      script,
      append("dependencies { testImplementation 'a:b:1' }"),
      "tests",
    ],
    [
      "honest: a Gradle product dependency",
      script,
      replace("    testI", "implementation 'a:b:1' // }\ntestI"),
      "product",
    ],
    ["forgery: skipped tests", "pom.xml", property("<skipTests>true</skipTests>"), "tests"],
    ["forgery: another Surefire", "pom.xml", replace("3.5.2", "2.12"), "tests"],
    [
      "forgery: other sources",
      "pom.xml",
      replace("<build>", "<build><sourceDirectory>x</sourceDirectory>"),
      "product",
    ],
    [
      "forgery: assertions off",
      script,
      append("tasks.withType(Test) {\n  enableAssertions = false\n}"),
      "tests",
    ],
    [
      "forgery: a test block that swaps the product",
      script,
      append("test { sourceSets.main.java.srcDirs = ['x'] }"),
      "product",
    ],
  ])("%s", async (_, file, edit, sides) => {
    expect(await (await openProject(dir())).sides({ [file]: edit })).toBe(sides);
  });
});

describe("a Maven project", () => {
  const packageOf = (files, dir = "") =>
    new Files(makeProject(files, { inGit: false }), Object.keys(files), "").packageAt(dir);

  test("that its parent lists only in a comment is built by itself", () => {
    const pom = "<modules><module>core</module><!-- <module>app</module> --></modules>";
    const files = { "pom.xml": pom, "core/pom.xml": "", "app/pom.xml": "" };
    expect(["core", "app"].map((dir) => maven.detect(packageOf(files, dir)))).toEqual([false, true]);
  });

  test("may add a suffix to its reports' names", () => {
    const report =
      '<testsuite name="shop.PricesTest(unit)"><testcase classname="shop.PricesTest(unit)" name="t"/></testsuite>';
    expect(new JavaReports(packageOf({ [OLD]: textOf(OLD) })).read("core", [report])).toMatchObject([
      { file: OLD },
    ]);
  });
});
