import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { LivePage } from "../../src/app/live/ui.ts";
import { archive } from "../../src/app/results/archive.ts";
import { fix } from "../../src/app/results/fix.ts";
import { recheck } from "../../src/app/results/recheck.ts";
import { inheritance } from "../../src/audit/results/read.ts";
import { specOutcome } from "../../src/audit/results/spec-replay.ts";
import { ArchiveIndex, RunEvent, TddResults } from "../../src/records/run-files.ts";
import { proofbook } from "../support/cli.ts";
import { commit, git, replace, tempFolder, write } from "../support/project.ts";
import {
  audited,
  auditOnce,
  candidate,
  check,
  clone,
  contradiction,
  copy,
  decide,
  has,
  open,
  published,
  publishIn,
  read,
  requirements,
  result,
  SHIPPING,
  SLUG,
  said,
  whatGitWouldTake,
} from "../support/published.ts";
import { BUGS, finishAudit, manifestOf, startAudit } from "../support/shop.ts";

beforeAll(auditOnce);

test("a complete run is gated and archived once, and commits only what a fresh clone needs", async () => {
  const dir = copy({ withResults: true });
  const [folder, ...others] = readdirSync(join(dir, "quality/runs"));
  expect([folder, others]).toEqual([expect.stringMatching(/^\d{8}T\d{6}Z$/), []]);
  const index = ArchiveIndex.parse(
    JSON.parse(read(dir, `runs/${folder}/INDEX.md`).match(/```json\n(.*)```/s)[1]),
  );
  expect(index.summary).toMatchObject({ gate_verdict: "pass", bugs: { total: 2, HIGH: 1, "code-fix": 2 } });
  expect(index.phases_executed).toContainEqual({ phase_id: "explore", orders: 2, exit_status: "success" });
  expect(index.artifacts.filter((path) => !has(dir, `runs/${folder}/${path}`))).toEqual([]);
  expect(await archive(await open(audited))).toMatchObject({ folder: `runs/${folder}`, isNew: false });
  expect(read(dir, "RUN_INDEX.md").match(/\| pass \| 2 \|/g)).toHaveLength(1);

  const events = read(dir, "run_state.jsonl")
    .trim()
    .split("\n")
    .map((line) => RunEvent.parse(JSON.parse(line)));
  expect(events.map(({ event }) => event).join(" ")).toMatch(
    /^_index run_start documentation_state (finding_logged ){2}(artifact_written )+run_end gate_check$/,
  );
  expect(events.map(({ ts }) => ts)).toEqual(events.map(({ ts }) => ts).sort());
  expect(TddResults.parse(JSON.parse(read(dir, "results/tdd-results.json"))).summary.verified).toBe(2);
  expect(read(dir, "results/quality-gate.log")).toMatch(/Total: 0 FAIL, 0 WARN\nRESULT: GATE PASSED\n$/);

  const fresh = clone(dir);
  expect(git(fresh, "ls-files", "quality")).not.toMatch(/\.log|writeups|runs\/|PROGRESS|local/);
  expect((await check(fresh)).verdict).toBe("pass");
  expect(read(fresh, `writeups/${SLUG}.md`)).toBe(read(dir, `writeups/${SLUG}.md`));
  expect(git(fresh, "status", "--porcelain")).toBe("");
});

test("the journal has an error for each gap, but none for a pause", async () => {
  const dir = await published({
    gaps: ["The run is paused after phase 5.", "1 unit went unread."],
    plan: { last_phase: 5 },
  });
  expect(read(dir, "run_state.jsonl").match(/"event":"error".*/g)).toEqual([
    expect.stringContaining('"message":"1 unit went unread.","recoverable":true'),
  ]);
});

test("an unfinished run is archived before it is replaced, and only by name otherwise", async () => {
  const dir = copy({ withResults: false });
  const { status } = await startAudit(dir);
  write(dir, { "quality/PROGRESS.md": "My notes" });
  await expect(archive(await open(dir))).rejects.toThrow("--status partial");
  expect((await startAudit(dir, { restart: true })).status.run).not.toBe(status.run);
  expect(read(dir, "RUN_INDEX.md")).toMatch(new RegExp(`${status.run}.*partial.*-PARTIAL/INDEX.md`));
  expect(read(dir, `edited/${readdirSync(join(dir, "quality/edited"))}/PROGRESS.md`)).toBe("My notes");
  const failed = await proofbook(dir, ["archive", "--status", "failed", "--json"]);
  expect(read(dir, `${failed.json.folder}/INDEX.md`)).toContain('"exit_status": "open"');
  expect(failed.json.folder).toMatch(/-FAILED$/);
});

describe("dispositions", () => {
  test("a bug dismissed in a fresh clone stays so under its id, when it is reported again in other words", async () => {
    const dir = clone(copy({ withResults: true }));
    expect((await proofbook(dir, ["decide", "bug-2", "mis-read", "--reason", "Meant *so*."])).code).toBe(0);
    expect(read(dir, "BUGS.md")).toMatch(/## Dismissed[^#]*BUG-002.*mis-read: Meant \\\*so/);
    expect(read(dir, "BUGS.md")).not.toContain(`### ${SLUG}`);
    expect([has(dir, ".store"), has(dir, `pull-requests/${SLUG}.md`), (await check(dir)).verdict]).toEqual([
      false,
      false,
      "pass",
    ]);

    commit(dir, "Fix shipping", { "src/cart.js": replace("total > 50", "total >= 50") });
    const location = { ...BUGS.slug.report.location, quote: "title.toLowerCase()" };
    const again = {
      report: { ...BUGS.slug.report, title: "Slugs keep later spaces", location },
      edits: {
        "test/again.test.js": BUGS.slug.edits["test/slug.test.js"],
        "src/text.js": replace('" ",', "/ /g,"),
      },
    };
    const { pass } = await finishAudit(dir, { bugs: [again] });
    expect(pass.result).toMatchObject({
      bugs: [],
      remarks: expect.arrayContaining([expect.stringContaining(`closed: ${SLUG}`)]),
    });
    expect(manifestOf(dir)).toMatchObject([
      { id: SLUG, disposition: "mis-read", duplicates: [{ title: again.report.title }] },
    ]);
    expect(await fix(await open(dir), { ids: [] })).toMatchObject({
      branch: null,
      passedOver: [{ id: SLUG }],
    });
  });

  test("the live page stores a decision before it renders the reports, and renders none from edited evidence", async () => {
    const dir = await published();
    const page = await LivePage.open(dir, { overrides: {}, hasTerminal: true });
    await page.decideBug({ id: SLUG, choice: "deferred" });
    expect(JSON.parse(read(dir, "dispositions.json"))[SLUG].disposition).toBe("deferred");
    expect(read(dir, "BUGS.md")).not.toContain("## Dismissed");
    await page.catchUp();
    expect([read(dir, "BUGS.md").includes("## Dismissed"), (await check(dir)).verdict]).toEqual([
      true,
      "pass",
    ]);

    await expect(page.decideBug({ id: "BUG-009", choice: "deferred" })).rejects.toThrow('no bug "BUG-009"');
    write(dir, { "quality/bugs_manifest.json": replace("HIGH", "LOW") });
    await page.decideBug({ id: SHIPPING, choice: "deferred" });
    await page.catchUp();
    expect((await page.state()).problems).toEqual([
      expect.stringContaining("Your decisions are stored, but"),
    ]);
    expect((await check(dir)).verdict).toBe("fail");
  });

  test("a bug that a run never tried, or a dismissed one whose test stops holding, is kept for later runs", async () => {
    const dir = await published();
    await decide(dir, SLUG, "deferred");
    await publishIn(dir, {
      bugs: { [SLUG]: null, [SHIPPING]: null },
      unproven: [candidate({ was: SLUG, status: "challenged" })],
    });
    expect(inheritance(join(clone(dir), "quality")).earlier.map(({ bug }) => bug.id)).toEqual([
      SHIPPING,
      SLUG,
    ]);
  });

  test("a quick run does not bring back what an earlier challenge rejected", async () => {
    const { fingerprint } = result.bugs.find(({ bug }) => bug.id === SLUG).bug;
    const rejected = candidate({ ...BUGS.slug.report, fingerprint, status: "challenged" });
    const dir = await published({ bugs: { [SLUG]: null, [SHIPPING]: null }, unproven: [rejected] });
    const { pass } = await finishAudit(dir, { bugs: [BUGS.slug] });
    expect(pass.result).toMatchObject({ bugs: [], unproven: [{ fingerprint, status: "challenged" }] });
  });

  test("no decision launders an edit, and no banned pair is written", async () => {
    const dir = await published({
      bugs: { [SLUG]: { disposition: "spec-fix", fix_type: "code" }, [SHIPPING]: { fix_type: "both" } },
    });
    await decide(dir, SHIPPING, "mis-read");
    expect(manifestOf(dir).map(({ fix_type }) => fix_type)).toEqual(["code", "spec"]);
    await expect(decide(dir, "BUG-9", "deferred")).rejects.toThrow('no bug "BUG-9"');
    await expect(decide(dir, SLUG, "wontfix")).rejects.toThrow("mis-read, deferred, release");
    await expect(decide(dir, SLUG, "release")).rejects.toThrow("not private");
    write(dir, { "quality/bugs_manifest.json": replace("MEDIUM", "LOW") });
    await expect(decide(dir, SLUG, "deferred")).rejects.toThrow("bugs_manifest.json was edited");
    expect((await check(dir)).verdict).toBe("fail");
  });

  test("a spec-fix closes when its document changes as proposed, and reopens when it changes otherwise", async () => {
    const specFix = (before, after) => ({
      disposition: "spec-fix",
      fix_type: "spec",
      spec_change: { path: "README.md", before, after },
    });
    const dir = await published({
      bugs: {
        [SHIPPING]: specFix("of 50 or more", "over 50"),
        [SLUG]: specFix("no spaces", "one space fewer"),
      },
      contradictions: [contradiction()],
      artifacts: requirements(),
    });
    const edited =
      "# Shop\r\n\r\nOrders over\r\n50 ship free.\r\n\r\n`last` gives the last item.\r\n\r\nSlugs are short.\r\n";
    commit(dir, "Reword", { "README.md": edited });
    expect((await recheck(await open(dir))).recheck).toMatchObject({
      results: [
        { status: "FIXED", citation_stale: true },
        { status: "STILL_OPEN", evidence: expect.stringContaining("Reopened") },
        { id: "BUG-003", status: "FIXED" },
      ],
      stale_requirements: [{ id: "REQ-001", document: "README.md" }],
    });
    await publishIn(dir, { bugs: { [SHIPPING]: { citation: null }, [SLUG]: { citation: null } } });
    expect(read(dir, "BUGS.md")).toMatch(/### BUG-002[^#]*stale[^#]*Reopened[^#]*## Closed[^#]*BUG-001/);
  });

  test.each([
    ["Ships free.", "Ships free. Not abroad.", "Ships free.", undefined],
    ["Ships free.", "Ships free. Not abroad.", "Ships free.\nNot abroad.", "as-proposed"],
    ["Ships free, always.", "Ships free", "Ships free, always.", undefined],
    ["Ships free, always.", "Ships free", "Ships free.", "as-proposed"],
    ["Ships free.", "", "Welcome.", "as-proposed"],
    ["Ships free.", "", undefined, "otherwise"],
  ])("changing %j to %j, in a document that now says %j: %s", (before, after, text, outcome) => {
    expect(specOutcome({ spec_change: { path: "README.md", before, after } }, () => text)).toBe(outcome);
  });
});

test("nothing that git would take tells of a security bug, until it is released", async () => {
  const secrets = /first space|src\/text\.js:|"file": "src\/text|slug|replaceAll|SECRET/i;
  const leaksOf = (place) =>
    whatGitWouldTake(place)
      .split("\n")
      .filter((line) => secrets.test(line));
  const dir = await published({
    bugs: { [SLUG]: { duplicates: [candidate({ title: "SECRET second report", security: true })] } },
    unproven: [
      candidate({ title: "SECRET hunch", security: true }),
      candidate({ title: "SECRET twin", location: BUGS.slug.report.location }),
    ],
    units: result.units.map((unit) => ({ ...unit, notes: "SECRET notes", dropped: ["SECRET dropped"] })),
    artifacts: {
      "EXPLORATION.md": { text: "SECRET" },
      "code_reviews/a [1].md": { text: "SECRET" },
      "results/a [1].json": { text: "SECRET" },
    },
  });
  await decide(dir, SLUG, "code-fix", "SECRET reason");
  write(dir, { "quality/.gitignore": (text) => `${text}!/runs/\n` });
  await archive(await open(dir));
  expect(whatGitWouldTake(dir)).toContain("runs/");
  expect(leaksOf(dir)).toEqual([]);
  expect(read(dir, "BUGS.md")).toContain(`Private: ${SLUG}`);
  expect(read(dir, "private/BUGS.md")).toMatch(/first space[\s\S]*SECRET reason/);

  const fresh = clone(dir);
  const report = await check(fresh);
  expect([report.verdict, said(report, "note")]).toEqual(["pass", [expect.stringContaining(SLUG)]]);
  await expect(decide(fresh, SLUG, "release")).rejects.toThrow("clone that found it");
  expect(inheritance(join(fresh, "quality")).highest_bug_number).toBe(2);
  await publishIn(fresh, { bugs: { [SLUG]: null, [SHIPPING]: null } });
  expect(read(fresh, "BUGS.md")).toContain(`Private: ${SLUG}`);
  await decide(fresh, SLUG, "mis-read", "SECRET excuse");
  await decide(fresh, SHIPPING, "deferred");
  expect(leaksOf(fresh)).toEqual([]);

  git(dir, "add", "-f", "quality/private/BUGS.md");
  expect(said(await check(dir), "fail")).toEqual([expect.stringContaining("private/BUGS.md")]);
  git(dir, "reset", "-q");

  await decide(dir, SLUG, "release");
  expect(whatGitWouldTake(dir)).toMatch(/BUG-002-fix\.patch[\s\S]*replaceAll/);
  expect([has(dir, "private/patches"), (await check(dir)).verdict]).toEqual([false, "pass"]);
  expect(whatGitWouldTake(dir)).not.toContain("SECRET hunch");
});

test("a later run loses no edit, and the gate asks for cleanup", async () => {
  const artifacts = (text) => ({
    "QUALITY.md": { text, committed: true },
    "REQUIREMENTS.md": { text },
    "tests/test_functional.py": { text, committed: true },
  });
  const dir = await published({ artifacts: artifacts("first") });
  expect(readdirSync(join(dir, "quality/tests"))).toEqual(["test_functional.py.source"]);
  write(join(dir, "quality"), {
    "QUALITY.md": "mine",
    "REQUIREMENTS.md": "mine",
    [`patches/${SLUG}-fix.patch`]: (text) => `${text}mine`,
    ".gitignore": (text) => `/mine\n${text}`,
  });
  await publishIn(dir, { artifacts: artifacts("second") });
  await publishIn(dir, { artifacts: artifacts("third") });
  expect(["QUALITY.md", "REQUIREMENTS.md", "generated/QUALITY.md"].map((path) => read(dir, path))).toEqual([
    "mine",
    "mine",
    "third",
  ]);
  expect(read(dir, `edited/${readdirSync(join(dir, "quality/edited"))}/patches/${SLUG}-fix.patch`)).toMatch(
    /mine$/,
  );
  expect(read(dir, ".gitignore")).toMatch(/\n\/mine\n$/);
  expect(await proofbook(dir, ["gate"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Total: 0 FAIL, 3 WARN\nRESULT: GATE PASSED WITH CLEANUP NEEDED\n$/),
  });

  const outside = tempFolder();
  rmSync(join(dir, "quality/tests"), { recursive: true });
  symlinkSync(outside, join(dir, "quality/tests"));
  await expect(publishIn(dir, { artifacts: { "tests/deep/a.md": { text: "" } } })).rejects.toThrow("link");
  expect(readdirSync(outside)).toEqual([]);
});

test("bugs with one cause share a pull request text, and a contradiction is never counted as proof", async () => {
  const group = { title: "Mind the <edges>", cause: "Off by one." };
  const challenge = {
    triggers: ["security"],
    assessment: "A",
    counterargument: "B",
    verdict: "CONFIRMED",
    ruling: "C",
  };
  const dir = await published({
    bugs: { [SHIPPING]: { group, challenge }, [SLUG]: { group } },
    contradictions: [contradiction()],
    remarks: ["The documents promise little."],
  });
  expect(read(dir, "README.md")).toContain("The documents promise little.");
  expect(readdirSync(join(dir, "quality/pull-requests"))).toEqual([`${SHIPPING}.md`]);
  expect(read(dir, `pull-requests/${SHIPPING}.md`)).toMatch(
    /^# Mind the \\<edges>[\s\S]*An AI model.*BUG-001, BUG-002/,
  );
  expect(read(dir, `challenge/${SHIPPING}-challenge.md`)).toContain("**Verdict:** CONFIRMED");
  expect(read(dir, "BUGS.md")).toMatch(/2 proven bugs, and 1 contradiction[\s\S]*not proved[^#]*### BUG-003/);
  expect(read(dir, "results/tdd-results.json")).not.toContain("BUG-003");
  expect(inheritance(join(dir, "quality"))).toMatchObject({
    earlier_contradictions: [{ id: "BUG-003" }],
    highest_bug_number: 3,
  });
});

test("the gate fails a requirement, an excerpt or a quote that is not there", async () => {
  const unknown = await published({
    bugs: { [SLUG]: { req_id: "REQ-002" }, [SHIPPING]: { req_id: "REQ-001" } },
    artifacts: requirements(),
  });
  expect(said(await check(unknown), "fail")).toEqual([expect.stringContaining("BUG-002 breaks REQ-002")]);
  expect(has(unknown, "runs")).toBe(false);

  const bugs = { [SHIPPING]: null, [SLUG]: null };
  const honest = clone(
    await published({ bugs, contradictions: [contradiction()], artifacts: requirements() }),
  );
  write(honest, { "README.md": "Rewritten since." });
  expect((await check(honest, true)).verdict).toBe("pass");
  const invented = await published({
    bugs,
    contradictions: [contradiction({ quote: "gives the first item" })],
    artifacts: requirements({ citation_excerpt: "Orders of 40 or more" }),
  });
  expect(said(await check(invented, true), "fail")).toEqual([
    "BUG-003 quotes words that are not at README.md:6.",
    "REQ-001 cites words that are not at README.md:3.",
  ]);
});
