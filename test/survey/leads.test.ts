import fc from "fast-check";
import { expect, test } from "vitest";
import { indexLeads } from "../../src/audit/leads.ts";
import { diagnosticsIn } from "../../src/survey/leads/diagnostics.ts";
import { leadsFrom } from "../../src/survey/leads/leads.ts";
import { readCode } from "../../src/survey/reading.ts";

async function leadsIn(files: Record<string, string>, kind?: string) {
  const facts = Object.entries(files).map(async ([path, text]) => (await readCode(path, text)).facts);
  return leadsFrom(await Promise.all(facts))
    .filter((lead) => !kind || lead.kind === kind)
    .map(({ path, line, text }) => `${path}:${line} ${text.replaceAll("`", "")}`);
}

test.each([
  ["ts", "enum K { A, B, C, D }", "function f(k) { switch (k) { case K.A: case K.B: case K.C: g(); } }", "D"],
  ["ts", 'type K = "a" | "b" | "c";', 'function f(k) { switch (k) { case "a": case "b": g(); } }', '"c"'],
  [
    "js",
    "const K = Object.freeze({ AA: 1, BB: 2, CC: 3, DD: 4 });",
    "function f(k) { if (k === K.AA || k === K.BB) g(); else if (k === K.CC) h(); }",
    "DD",
  ],
  [
    "py",
    "class K(Enum):\n  A = 1\n  B = 2\n  C = 3\n  D = 4",
    "def f(k):\n  if k in (K.A, K.B):\n    g()\n  elif k is K.C:\n    h()\n  else:\n    raise E()",
    "D",
  ],
  ["py", 'K = Literal["a", "b", "c"]', 'def f(k):\n  match k:\n    case "a" | "b":\n      g()', '"c"'],
  [
    "go",
    "package a\nconst (\nA K = iota\nB\nC\n)",
    "package a\nfunc f(k K) { switch k {\ncase A, B:\ng() } }",
    "C",
  ],
  [
    "rs",
    "enum K { A, B(u8), C }",
    "fn f(k: K) { match k { K::A | K::B(_) => g(), _ => unreachable!() } }",
    "C",
  ],
  [
    "java",
    "enum K { NULL, B, C }",
    "class F { void f(K k) { switch (k) { case NULL: case B: g(); } } }",
    "C",
  ],
  [
    "c",
    [..."ABCDE"].map((name, at) => `#define NET_F_${name} ${at}`).join("\n"),
    "void f(int k) { switch (k) { case NET_F_A: case NET_F_B: case NET_F_C: case NET_F_D: break; default: g(); } }",
    "NET_F_E",
  ],
])(
  "names the member that a dispatch in another file omits: %s, %s",
  async (extension, family, dispatch, missing) => {
    const leads = await leadsIn({ [`kinds.${extension}`]: family, [`use.${extension}`]: dispatch });
    expect(leads).toEqual([expect.stringMatching(new RegExp(`^use.* in f .*kinds.*It omits ${missing}, `))]);
  },
);

test("a complete dispatch, an else for the last member, a sentinel and another type are no leads", async () => {
  const use = `
    function all(k) { switch (k) { case K.A: case K.B: case K.C: g(); } }
    function last(k) { switch (k) { case K.A: case K.B: g(); default: h(); } }
    function other(k) { switch (k) { case Other.A: case Other.B: g(); } }`;
  expect(await leadsIn({ "k.ts": "enum K { A, B, C, K_MAX }", "use.ts": use })).toEqual([]);
});

test("hidden failures and retries are leads, and handled ones are not", async () => {
  const files = {
    "a.js": `function f() {
      try { save(); } catch {}
      try { save(); } catch (e) { report(e); }
      for (let attempt = 0; attempt < 3; attempt++) send();
    }`,
    "a.py": "try:\n  load()\nexcept KeyError:\n  pass\nexcept Exception:\n  x = 0",
    "a.go":
      "package a\nfunc f() {\nif err := g(); err != nil { return nil }\nif err := g(); err != nil { return err }\n}",
    "a.rs": "fn f() { match g() { Ok(v) => v, Err(_) => 0 } }",
    "A.java": "class A { void f() { try { g(); } catch (Exception e) { /* fine */ } } }",
  };
  expect((await leadsIn(files)).sort()).toEqual([
    "A.java:1 In f, any failure of g(); is ignored.",
    "a.go:3 In f, any failure of g() is dropped in favour of return nil.",
    "a.js:2 In f, any failure of save(); is ignored.",
    "a.js:4 In f, for (let attempt = 0; attempt < 3; attempt++) tries again after a failure.",
    "a.py:5 Here, any failure of load() is dropped in favour of x = 0.",
    "a.rs:1 In f, any failure of g() is dropped in favour of 0.",
  ]);
});

test("a state field's values set are compared with those tested in any file", async () => {
  const job = 'job.status = "queued";\njob.status = "running";\njob.status = "stuck";\n// job.status = "no"';
  const tests = 'if (job.status === "queued" || job.status === "paused") go();';
  expect(
    await leadsIn({ "job.js": `${job}\n${tests}`, "view.js": 'show(job.status !== "running");' }),
  ).toEqual([
    'job.js:1 The field status is set to "queued", "running", "stuck". No comparison names "stuck". It is compared with "paused", which no assignment names.',
  ]);
});

test("siblings name their counterparts", async () => {
  const body = `{\n${"step();\n".repeat(15)}}\n`;
  const store = (name) => `class ${name} { get() ${body} put() ${body} }`;
  const functions = ["encodeUrl", "decodeUrl", "read", "readSync"].map(
    (name) => `function ${name}() ${body}`,
  );
  const leads = await leadsIn({
    "disk.js": store("Disk"),
    "memory.js": store("Memory"),
    "io.js": functions.join(""),
  });
  expect(leads).toEqual([
    "memory.js:1 Disk (disk.js:1), Memory (memory.js:1) each implement get, put.",
    "disk.js:1 Disk (disk.js:1), Memory (memory.js:1) each implement get, put.",
    "io.js:1 encodeUrl (io.js:1) is undone by decodeUrl (io.js:18).",
    "io.js:52 readSync (io.js:52) should behave as read (io.js:35).",
  ]);
});

test.each([
  ["a.go:3:1: bad", "a.go"],
  ["a.ts(3,1): bad", "a.ts"],
  ["a.py:3: bad\na.py:3: note: more", "a.py"],
  ["bad\n --> src/a.rs:3:9\n  |\n3 | let x;", "src/a.rs"],
  ["\nsrc/a.js\n  3:7  bad\n\n1 problem", "src/a.js"],
  ["[WARN] A.java:[3,1] bad", "A.java"],
])("reads the diagnostic %j", (output, path) => {
  expect(diagnosticsIn(output)).toEqual([{ path, line: 3, message: "bad" }]);
});

test("broken code gives leads of one line each, and never an error", async () => {
  const pieces = fc.constantFrom(
    ...'switch (k) {|case A:|enum K {|A,|}|try {|catch|f(`\n`)|x.state = "a"|if (|\n|match k {|_ =>|const ('.split(
      "|",
    ),
  );
  const extensions = fc.constantFrom("ts", "py", "go", "rs", "java", "c");
  const property = fc.asyncProperty(
    fc.array(pieces, { size: "medium" }),
    extensions,
    async (parts, extension) => {
      const leads = await leadsIn({ [`a.${extension}`]: parts.join(" ") });
      expect(leads.filter((lead) => lead.includes("\n"))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a prompt gets the leads of its own lines, briefly, and no kind crowds out another", () => {
  const lead = (kind, line) => ({ kind, path: "a.js", line, text: `${kind} ${line} ${"x".repeat(80)}` });
  const surveyed = Array.from({ length: 100 }, (_, at) => lead("defensive", at + 1));
  const leads = indexLeads(surveyed, [{ name: "lint", leads: [lead("analyser", 50)] }]);
  const spans = [{ path: "a.js", start: 10, end: 90 }];
  expect(leads.about(spans)).toMatch(/^- `a.js:10` defensive .*\n- `a.js:50` analyser /);
  expect(leads.about(spans).length).toBeLessThanOrEqual(1500);
  expect(leads.about(spans, ["state"])).toBe("");
});
