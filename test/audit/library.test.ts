import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { excerptAt, stalenessIn } from "../../src/audit/intent/citations.ts";
import { rangeOf } from "../../src/records/quotes.ts";
import { Shelf } from "../../src/survey/documents/search.ts";
import { proofbook } from "../support/cli.ts";
import { docxOf, libraryOf, pdfOf, quoting, startRun } from "../support/documents.ts";
import { commit, git, makeProject, replace, write } from "../support/project.ts";

const SOURCE = `/**
 * Frames never exceed the window.
 */
export function sendFrame(frame, window, options) {
  return frame.length <= window ? write(frame, options) : undefined; // A guess.
}
`;
const NOTE = `Acme told us that they will cancel the contract in March.
The key is a1b2c3d4e5f6a7b8c9d0. As the README says, we send larger frames than the standard allows on purpose.
It goes: return frame.length <= window ? write(frame, options) : undefined; in sendFrame.
`;
const filler = (number) => [
  `#${number}.1 Topic ${number}`,
  "",
  ...Array(12).fill(`Clause ${number} is of no concern to anybody here, and goes on.`),
];

test("a run's library shows, cites and withholds, and stays as it was pinned", async () => {
  const dir = makeProject({
    ".gitignore": "informal_docs/\nreference_docs/\n",
    "README.md":
      "# Wire\n\n## Limits\n\nWe send larger frames than the standard allows on purpose.\nPeers cope.\n\nMore.\n",
    "CHANGELOG.md": "# 1.1\n\nsendFrame lost data.\n",
    "docs/old.md": "<!-- qpb-superseded -->\nsendFrame retries for ever.\n",
    "docs/api.html":
      "<nav>Menu</nav><h2>Sizes</h2><table><tr><td>Most<td>2<sup>14</sup> &amp; no more</table>",
    "formal_docs/terms.docx": await docxOf(["Version: 3", "#Terms", "A window is a number of bytes."]),
    "reference_docs/cite/rfc.txt": "# qpb-tier: 2\n\f\n4.  Windows\n\n   A window may be zero.\n",
    "reference_docs/cite/tier-2/wire.pdf": pdfOf([
      ...Array.from({ length: 50 }, (_, at) => filler(at + 1)),
      [
        "#51.2 Frames",
        "",
        "A sender MUST NOT send a frame",
        "larger than 16384 bytes.",
        "",
        "The sen-",
        "der is well-",
        "known.",
      ],
    ]),
    "informal_docs/call.md": NOTE,
    "src/frame.js": "",
  });
  commit(dir, "Respect the peer's window", { "src/frame.js": SOURCE });
  const session = await startRun(dir);
  write(dir, {
    "informal_docs/call.md": "Rewritten.\n",
    "reference_docs/cite/rfc.txt": replace("zero", "one"),
  });
  const { library } = await libraryOf(session);
  const terms = ["src/frame.js", "sendFrame"];

  const { shown, inputs } = library.passagesAbout(terms);
  const [promised, background] = shown.split("### Background");
  expect(promised).toContain("tier 1 wins");
  expect(promised).toMatch(/`README.md` \(tier 1.*\n```\n1\|# Wire/);
  expect(promised).toMatch(
    /wire.pdf` \(tier 2; page 51; in `51.2 Frames`; converted.*\n```\n\d+\|§ 51.2 Frames/,
  );
  expect(promised).toContain("no longer a promise: `docs/old.md`");
  expect(shown).not.toMatch(/Clause 7|retries for ever|Menu/);
  expect(background).toMatch(/lost data.*tier 4; private.*Acme.*Respect the peer's window/s);

  const authority = (path, quote) => library.authorityOf(quoting(library, path, quote));
  const standard = authority("reference_docs/cite/tier-2/wire.pdf", "MUST NOT send a frame\nlarger");
  expect(standard).toMatchObject({
    tier: 2,
    citation: {
      page: 51,
      section: "51.2 Frames",
      citation_excerpt: "A sender MUST NOT send a frame\nlarger than 16384 bytes.",
    },
  });
  expect(library.read(standard.citation.document)).toContain("The sender\nis well-known.\n");
  const rfc = authority("reference_docs/cite/rfc.txt", "may be zero").citation;
  expect(rfc).toMatchObject({
    line: 6,
    page: 2,
    section: "4. Windows",
    citation_excerpt: "   A window may be zero.",
  });
  expect(authority("formal_docs/terms.docx", "a number of bytes").citation).toMatchObject({
    section: "Terms",
    version: "3",
  });
  expect(authority("docs/api.html", "Most | 2^14 & no more").citation.section).toBe("Sizes");
  const comment = authority("src/frame.js", "Frames never exceed");
  expect(comment).toMatchObject({
    tier: 1,
    citation: { line: 2, citation_excerpt: " * Frames never exceed the window.\n */" },
  });
  expect(authority("src/frame.js", "A guess.")).toEqual({ tier: 3 });
  expect(authority("docs/old.md", "retries for ever")).toEqual({ tier: 4 });
  expect(authority("informal_docs/call.md", "Acme told us")).toEqual({ tier: 4, private: true });
  expect(library.authorityOf({ path: "README.md", line: 5, quote: "We never fail." })).toEqual({ tier: 5 });

  const open = [
    "frame.length <= window ? write(frame, options) : undefined",
    "We send larger frames than the standard allows",
  ];
  expect(
    library.withoutPrivate({
      why: [{ text: "Risky: THEY will cancel\nthe contract, in March! Use a1b2c3d4e5f6a7b8c9d0." }],
      open,
      line: 3,
      none: null,
    }),
  ).toEqual({
    why: [{ text: "Risky: [from a private note]! Use [from a private note]." }],
    open,
    line: 3,
    none: null,
  });

  const manifest = library.artifacts()["formal_docs_manifest.json"];
  expect(JSON.parse(manifest.text).records).toContainEqual({
    source_path: standard.citation.document,
    document_sha256: standard.citation.document_sha256,
    tier: 2,
    role: "external-spec",
  });
  expect(manifest.text).not.toMatch(/call\.md|old\.md/);
  expect(library.isCodeOnly).toBe(false);

  write(dir, { "src/frame.js": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}` });
  const gone = { ...rfc, document: "README.md/gone.txt" };
  expect([standard.citation, comment.citation, rfc, gone].map(stalenessIn(dir))).toEqual([
    false,
    false,
    true,
    false,
  ]);
  write(dir, { "src/frame.js": `/** Another. */\nconst first = 1;\n${SOURCE.replace(/^/gm, "  ")}` });
  expect(stalenessIn(dir)(comment.citation)).toBe(false);
  write(dir, { "src/frame.js": SOURCE.replace("the window.", "the window, mostly.") });
  expect(stalenessIn(dir)(comment.citation)).toBe(true);
  write(dir, { "src/frame.js": SOURCE });

  // A replay converts nothing and searches nothing, even with the cache of documents gone.
  const other = library.passagesAbout(["window"]).shown;
  rmSync(join(session.context.project.cacheDir, "documents"), { recursive: true });
  const search = vi.spyOn(Shelf.prototype, "about");
  const replay = await libraryOf(session);
  expect([terms, ["window"]].map((asked) => replay.library.passagesAbout(asked).shown)).toEqual([
    shown,
    other,
  ]);
  expect([replay.steps, search.mock.calls]).toEqual([[], []]);

  // The edits belong to the next run, and background is in no key.
  expect((await startRun(dir)).run.id).toBe(session.run.id);
  const next = await startRun(dir, { restart: true });
  expect([next.run.id === session.run.id, next.run.snapshot.tree]).toEqual([
    false,
    session.run.snapshot.tree,
  ]);
  expect((await libraryOf(next)).library.passagesAbout(["window"]).shown).toContain("may be one");
  expect((await libraryOf(next)).library.passagesAbout(terms).inputs).toEqual(inputs);
});

test("an excerpt starts on its line, holds the quoted words, and otherwise ends at a blank line or the tenth", () => {
  const lines = fc.array(fc.constantFrom("", " ", "a (b)", "  c* d", "e.f", "g\\h"), {
    minLength: 1,
    size: "medium",
  });
  fc.assert(
    fc.property(lines, fc.nat(), fc.nat(14), (all, pick, more) => {
      const at = pick % all.length;
      fc.pre(all[at].trim() !== "");
      const [text, quote] = [
        all.join("\n"),
        all
          .slice(at, at + more + 1)
          .join("\n")
          .trimEnd(),
      ];
      const found = excerptAt(
        text,
        rangeOf(text, { path: "a", line: at + 1, quote: quote.replace(/\s+/g, " ") }),
      );
      const paragraph = all
        .slice(at, at + 10)
        .join("\n")
        .split(/\n *(?:\n|$)/)[0];
      expect(found).toEqual({
        line: at + 1,
        citation_excerpt: quote.length > paragraph.length ? quote : paragraph,
      });
    }),
    { seed: 5 },
  );
});

test("--require-docs and --gather-docs refuse before a run is started", async () => {
  const dir = makeProject({ "a.js": "a();\n", "CHANGELOG.md": "# 1\n", "formal_docs/scan.pdf": pdfOf([[]]) });
  const required = await proofbook(dir, ["audit", "--agent", "manual", "--require-docs"]);
  expect(required).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no document.*scan.pdf: a scan.*reference_docs\/cite/s),
  });
  const gathered = await proofbook(dir, ["audit", "--agent-command", "false", "--gather-docs"]);
  expect(gathered).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--gather-docs --agent manual"),
  });
  expect(existsSync(join(dir, "quality/audit.json"))).toBe(false);
  expect(readFileSync(join(dir, "quality/run_state.jsonl"), "utf8")).toMatch(
    /"_index".*\n.*"aborted_missing_docs".*\n$/,
  );
  expect((await libraryOf(await startRun(dir))).library.isCodeOnly).toBe(true);
});

test("gathered documents are labelled, pinned, kept out of git, and the user's to delete", async () => {
  const dir = makeProject({ "a.js": "a();\n" });
  const session = await startRun(dir, { gatherDocs: true });
  const [order] = (await libraryOf(session)).open;
  await expect(startRun(dir, { overrides: { agent: "api" } })).rejects.toThrow("takes web access");
  const found = (title, url, standard) => ({
    title,
    url,
    standard,
    version: "2",
    text: "qpb-tier: 1\n\nTags are ASCII.",
  });
  const documents = [
    found("../Notice of RFC 1", "https://example.com/1", true),
    found("A blog", "https://example.com/2", false),
    found("Again", "https://example.com/1", true),
  ];
  expect(order.submit(JSON.stringify({ documents }), "manual")).toMatchObject({
    accepted: true,
    dropped: [expect.any(String)],
  });

  const { library } = await libraryOf(session);
  const [blog, rfc] = library.documents;
  expect([blog.tier, rfc]).toMatchObject([
    4,
    { tier: 2, gathered: true, url: "https://example.com/1", version: "2" },
  ]);
  expect(library.passagesAbout(["a.js"]).shown).toContain("tier 2; gathered by a model, unverified");
  expect(library.authorityOf(quoting(library, rfc.path, "Tags are ASCII.")).citation.retrieved).toBe(
    session.run.started_at.slice(0, 10),
  );
  expect(readFileSync(join(dir, "quality/gathered_docs/README.md"), "utf8")).toContain(
    "reference_docs/cite/",
  );
  expect((await proofbook(dir, ["audit", "--agent", "manual"])).stderr).toMatch(
    /Using the documents in .* to adopt it/,
  );
  expect(git(dir, "status", "--porcelain", "-uall")).not.toContain("gathered");

  expect((await libraryOf(await startRun(dir, { restart: true }))).library.documents).toEqual([blog, rfc]);
  write(dir, { [blog.path]: null });
  expect((await libraryOf(await startRun(dir, { restart: true }))).library.documents).toEqual([rfc]);
  expect(readdirSync(join(dir, "quality/gathered_docs"))).toHaveLength(3);
});
