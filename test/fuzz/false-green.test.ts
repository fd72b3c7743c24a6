// A run that breaks off at any byte, with any noise in its output, shows no pass that the runner did not report.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readJunit, readTap } from "../../src/runners/command/reports.ts";
import { readCtest } from "../../src/runners/ctest/reports.ts";
import { readReport as readGo } from "../../src/runners/go/report.ts";
import { JavaReports } from "../../src/runners/java/reports.ts";
import { readReport as readJavaScript } from "../../src/runners/javascript/report.ts";
import { readReport as readPython } from "../../src/runners/python/report.ts";
import { readTests } from "../../src/runners/rust/report.ts";
import { call, cdata, goEvents, jsonLines, output, pkg, reports } from "./reports.ts";
import { seeded } from "./support.ts";

const pick = (status, passed, failed, skipped) => ({ passed, failed, skipped })[status];
const each = (tests, render) => tests.map(render).join("");
const junit = (tests, said) =>
  `<testsuite>${each(tests, ({ name, status }) => `<testcase name="${name}">${pick(status, "", "<failure/>", "<skipped/>")}<system-out>${cdata(said)}</system-out></testcase>`)}</testsuite>`;

/** How each runner reports these tests, each of which prints `said`, and how that is read. */
const FORMATS = {
  "JUnit XML": [junit, (text) => readJunit(text, call())],
  Java: [junit, (text) => new JavaReports(pkg).read("", [text])],
  ctest: [junit, (text) => readCtest(pkg, [], output(), reports({ "tests.jsonl": "", "report.xml": text }))],
  TAP: [
    (tests, said) =>
      `1..${tests.length}\n${each(tests, ({ name, status }) => `${said.replace(/^/gm, "# ")}\n${pick(status, "ok", "not ok", "ok")} - ${name}${pick(status, "", "", " # SKIP")}\n`)}`,
    (text) => readTap(text, call()),
  ],
  JavaScript: [
    (tests, said) =>
      jsonLines(
        { event: "start" },
        ...tests.map(({ name, status }) => ({
          event: "result",
          file: "a.js",
          titles: [name],
          status,
          error: { message: said },
        })),
        { event: "end" },
      ),
    (text, said) => readJavaScript("/", ["a.js"])(output(said), reports({ "report.jsonl": text })),
  ],
  Python: [
    (tests) =>
      each(tests, ({ name, status }) => {
        const failure = { kind: "assertion", message: "", frames: [] };
        const line = (event) => ({ file: "a.py", name, event, failure: event === "failed" ? failure : null });
        // A test can pass, and then fail in its teardown.
        return jsonLines(...["started", "passed", status, "finished"].map(line));
      }) + jsonLines({ file: "", name: "", event: "ended", failure: null }),
    (text, said) => readPython(text, output(said), ["a.py"]),
  ],
  Go: [
    (tests, said) =>
      each(tests, ({ name, status }) =>
        goEvents(["run", name], ["output", name, said], [status.slice(0, 4), name]),
      ),
    (text) => readGo(pkg, output(text))(["a_test.go"]).cases,
  ],
  libtest: [
    (tests) => each(tests, ({ name, status }) => `${pick(status, "ok", "failed", "ignored")} ${name}\n`),
    (log, said) => {
      const started = each(NAMES, (name) => `test ${name} ... ${said}\n`);
      return readTests(output(`running 3 tests\n${started}test result: ok`), log).outcomes;
    },
  ],
};

const NAMES = ["TestA", "TestAB", "TestC"];
const runs = fc
  .array(fc.constantFrom("passed", "failed", "skipped"), { minLength: 1, maxLength: 3 })
  .map((statuses) => statuses.map((status, at) => ({ name: NAMES[at], status })));
const passes = NAMES.flatMap((name) => [
  `ok ${name}\n`,
  `ok - ${name}\n`,
  `test ${name} ... ok\n`,
  `--- PASS: ${name} (0.00s)\n`,
  `<testcase name="${name}"/>`,
  goEvents(["pass", name]),
]);
const noise = fc.array(fc.constantFrom(...passes, "\n", "1..1\n", '"')).map((parts) => parts.join(""));

const passedIn = (cases) =>
  cases
    .filter(({ status }) => status === "passed")
    .map(({ name }) => name.replace(/.*> /, ""))
    .sort();

test.each(Object.entries(FORMATS))("%s", (_, [render, read]) => {
  const property = fc.property(
    runs,
    noise,
    fc.double({ min: 0, max: 1, noNaN: true }),
    fc.nat(40),
    (tests, said, share, back) => {
      const report = render(tests, said);
      expect(passedIn(read(report, said))).toEqual(passedIn(tests));
      for (const end of [share * report.length, report.length - back])
        expect(passedIn(tests)).toEqual(
          expect.arrayContaining(passedIn(read(report.slice(0, Math.max(end, 0)), said))),
        );
    },
  );
  fc.assert(property, seeded);
});

test("a line of libtest's log that broke off passes no test of a shorter name", () => {
  expect(passedIn(FORMATS.libtest[1]("failed TestA\nok TestA", ""))).toEqual([]);
});
