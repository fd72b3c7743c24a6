import { readJunit, readTap } from "../../src/runners/command/reports.ts";
import { readCtest } from "../../src/runners/ctest/reports.ts";
import { readReport as readGo } from "../../src/runners/go/report.ts";
import { JavaReports } from "../../src/runners/java/reports.ts";
import { failureOf } from "../../src/runners/javascript/failure.ts";
import { failureOfPoint } from "../../src/runners/javascript/tap-failure.ts";
import { parseJunit } from "../../src/runners/junit-report.ts";
import { readReport as readPython } from "../../src/runners/python/report.ts";
import { failureOf as rustFailure } from "../../src/runners/rust/failure.ts";
import { readDocTests, readTests } from "../../src/runners/rust/report.ts";
import { call, cdata, goEvents, jsonLines, output, pkg, reports } from "./reports.ts";
import { fuzz } from "./support.ts";

const words = (list: string) => list.split("|");
const TRACE = words(
  "Error|SyntaxError|SyntaxError\n|    at |f (|a.js:1:2)|a.js:1|\", line 3|cause: |Caused by: |Can't locate |use |# |\\|$|at a.B.c(B.java:1)\n|TimeoutException: ",
);
const failing = (text) =>
  `<testsuite><testcase name="a" classname="B"><failure message="${text.replace(/["<&]/g, "")}">${cdata(text)}</failure></testcase></testsuite>`;

fuzz(
  "JUnit XML",
  (text) => parseJunit(text),
  words(
    '<testsuite>|</testsuite>|<testcase name="a"/>|<testcase |x="y" |<|>|"|&|&amp;|&#1;|<![CDATA[|]]>|<!--|<?xml |<!DOCTYPE a [|<!ENTITY a "&a;&a;">|]>|&a;',
  ),
  [
    ["<testsuite>", "<testsuite>"],
    ["<testsuite>", "<!--"],
  ],
);

fuzz("a failure in a command's JUnit report", (text) => readJunit(failing(text), call()), TRACE, [
  ["", "a"],
  ["", ":"],
]);

fuzz(
  "a class name in a command's JUnit report",
  (text) => readJunit(`<testsuite><testcase classname="${text.replace(/["<&]/g, "")}"/></testsuite>`, call()),
  words("a.|::|\\|file://"),
  [["", "a."]],
);

fuzz("a command's last words", (text) => readTap("", call(output("", text))), TRACE, [["", "\n", "!"]]);

fuzz(
  "TAP",
  (text) => readTap(text, call()),
  words(
    "ok 1\n|not ok 2 - a\n|ok |1..1\n|# Subtest: a\n|    |  ---\n|  ...\n|  a: [|  a: b\n|# SKIP|#|Bail out!|a.t .. \n| ..|\\|{|TAP version 14\n",
  ),
  [["not ok 1\n", "    ", "not ok 2\n"]],
);

fuzz(
  "a JavaScript error",
  (text) => [
    failureOf({ name: text, code: "", message: text, stack: text }),
    failureOfPoint({ name: text, details: { stack: text, type: text } }),
  ],
  [...TRACE, "file:///", " (", ":1", "async "],
  [["", " at  ("]],
);

fuzz("a Java trace", (text) => new JavaReports(pkg).read("", [failing(text)]), TRACE, [
  ["", "\n"],
  ["", "TimeoutException: "],
]);

fuzz(
  "what a Go test prints",
  (text) =>
    readGo(
      pkg,
      output(goEvents(["run", "TestA"], ["output", "TestA", text], ["fail", "TestA"])),
    )(["a_test.go"]),
  words(
    "panic: |\n\ngoroutine 1|\ta.go:1|    a_test.go:1: |=== RUN |FAIL|[recovered|The test binary ended before its tests did\n|.go",
  ),
);

fuzz(
  "what a C test prints",
  (text) => {
    const xml = `<testsuite><testcase name="a" status="fail"><system-out>${cdata(text)}</system-out></testcase></testsuite>`;
    return readCtest(
      pkg,
      [
        ["", "\n"],
        ["", "PASS "],
        ["  1 - a (Subprocess aborted)\n", "Assertion "],
      ],
      output(text),
      reports({ "tests.jsonl": "", "report.xml": xml }),
    );
  },
  words(
    "[ RUN      ] A.b\n|[       OK ] A.b\n|[  FAILED  ] |[|  1 - a| (Failed)|  1 - a (Subprocess aborted)\n|PASS|PASS |Assertion |ERROR: |C++ exception ",
  ),
);

const RUST = words(
  "running 1 test\n|test |test a ... |ok|ok a\n|failed a\n| ... |FAILED\n|test result: |\n---- a stdout ----\n|---- |warning: a\n|a.rs - |(line 1)| - |thread '|thread 'a' panicked at |\nstack backtrace:\n|  0: a\n|  at a.rs:1|Error: |_tests|index",
);
fuzz(
  "libtest's output",
  (text) => [readTests(output(text, text), text), readDocTests(output(text), pkg)],
  RUST,
  [["test ", " - ", " ... ok"]],
);
fuzz(
  "a Rust panic",
  (text) => [rustFailure("a", text), rustFailure("a", `thread 'a' panicked at \nstack backtrace:\n${text}`)],
  RUST,
);

fuzz("a Python report", (text) => readPython(text, output(text), ["a.py"]), [
  "{",
  "}",
  "[",
  '{"file":',
  ...["started", "passed", "ended"].map((event) =>
    jsonLines({ file: "a.py", name: "a", event, failure: null }),
  ),
]);

fuzz(
  "many failures, each explained on the other stream",
  (text) => readTap(text, call(output("", text))),
  ["not ok\n"],
  [["", "not ok - is at a.t line №\n"]],
);
