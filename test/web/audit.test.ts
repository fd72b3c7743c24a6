import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { openContext } from "../../src/app/context.ts";
import { gatherAuditPage } from "../../src/app/results/audit-page.ts";
import { readDecidedResults } from "../../src/audit/results/read.ts";
import { renderReport } from "../../src/report/html/report.ts";
import { HOSTILE, hasChromium, isTooWide, seriousFindings, startPage, visit } from "../support/browser.ts";
import { proofbook } from "../support/cli.ts";
import { describeIf } from "../support/needs.ts";
import { commit, git, tempFolder, write } from "../support/project.ts";
import { auditWith } from "../support/scripted-model.ts";
import { answer, BUGS, finishAudit, makeShop, startAudit } from "../support/shop.ts";

const secret = { ...BUGS.slug, report: { ...BUGS.slug.report, security: true } };
const bugs = [BUGS.shipping, BUGS.last, secret];
const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };

const dir = makeShop();
const ownReport = join(dir, "quality/report.html");
let whileRunning: { page: Page; text: string; findings: string[] };

const dataIn = (file) =>
  gunzipSync(Buffer.from(readFileSync(file, "utf8").match(/id="data">([^<]*)/)[1], "base64")).toString();
const titleOf = (page) => page.locator("h1").innerText();
const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();

beforeAll(async () => {
  for (const order of (await startAudit(dir)).status.orders) await answer(dir, order, bugs);
  const proving = (await startAudit(dir)).status.orders.find(({ title }) => title.includes("text.js"));
  await answer(dir, proving, bugs);
  if (hasChromium) {
    const page = await visit((await startPage(dir)).url);
    whileRunning = {
      page,
      text: await page.locator("main").innerText(),
      findings: await seriousFindings(page),
    };
  }
  await finishAudit(dir, { bugs });
  await whileRunning?.page.getByRole("heading", { name: "3 proven bugs" }).waitFor();
});

test("an audit writes its report once, out of git, and a copy to share has no private bug", async () => {
  expect(dataIn(ownReport)).toContain(secret.report.title);
  const { mtimeMs, size } = statSync(ownReport);
  expect(size).toBeLessThan(200_000);
  await startAudit(dir);
  expect(statSync(ownReport).mtimeMs).toBe(mtimeMs);

  const shared = join(tempFolder(), "shared.html");
  const { stdout } = await proofbook(dir, ["report", "--out", shared]);
  expect(stdout).toContain("leaves out the details of 1 private bug");
  expect(dataIn(shared)).not.toMatch(/first space|replaceAll|slug\.test|Slugs have/);

  // A clone has no store and no private folder, and its code has moved on.
  commit(dir, "Add the audit");
  const clone = join(tempFolder(), "clone");
  git(dir, "clone", "-q", dir, clone);
  expect(git(clone, "ls-files")).not.toContain("report.html");
  write(clone, { "src/cart.js": "" });
  const { json } = await proofbook(clone, ["report", "--json"]);
  const cloned = JSON.parse(dataIn(json.path));
  expect(cloned).toMatchObject({ withheld: ["BUG-002"], summary: { orders: 4 } });
  expect(cloned.bugs[0].code).toMatchObject({
    before: expect.stringContaining("const shipping"),
    quote: "total > 50",
  });
  expect(git(clone, "status", "--porcelain", "quality")).toBe("");
});

describeIf(hasChromium, "chromium", "in a browser", () => {
  test("the live page shows open orders, and a bug before the run has ended", () => {
    expect(whileRunning.text).toMatch(
      /1 bug so far.*Prove 2 candidates.*red, then green; suite to come.*Only the first space/s,
    );
    expect(whileRunning.findings).toEqual([]);
  });

  test("the report works from a file, by keyboard and by link", async () => {
    const page = await visit(`file://${ownReport}`);
    expect(await page.locator("main").innerText()).toMatch(
      /Don't pass this page on.*An order of 50.*633 of 633 lines/s,
    );
    expect(await seriousFindings(page)).toEqual([]);

    await page.keyboard.press("2");
    await page.locator(".bug").waitFor();
    expect(await page.locator(".promise mark").innerText()).toBe("Orders of 50 or more ship free.");
    expect(await page.locator(".culprit .marked").innerText()).toContain("total > 50 ? 0 : 5");
    expect(await page.locator(".verdict").innerText()).toMatch(/Red 3 of 3.*Green 3 of 3.*1 other test/s);
    expect(await page.locator(".added .changed").allInnerTexts()).toEqual(["="]);
    expect(await page.locator(".failing").innerText()).toContain("5 !== 0");
    expect(await page.locator(".passing").innerText()).toContain("pass 1");
    expect(await seriousFindings(page)).toEqual([]);

    await press(page, "Copy pull request");
    await page.getByText("Copied the pull request text").waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe(
      readFileSync(join(dir, "quality/pull-requests/BUG-001.md"), "utf8"),
    );
    await page.keyboard.press("j");
    await page.getByRole("heading", { name: secret.report.title }).waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("ITEMS.length");
    await expect.poll(() => page.locator(".row").count(), { timeout: 30_000 }).toBe(1);
    await page.reload();
    expect(await titleOf(page)).toBe("last returns nothing");
  });

  test("a thousand hostile bugs stay text, fit a phone, and are quick", async () => {
    const context = await openContext(dir, {});
    const results = readDecidedResults(context.outputDir);
    const [{ bug, claim, receipt }] = results.bugs;
    const text = `${HOSTILE}\u202e${"x".repeat(80)}`;
    const challenge = {
      triggers: [text],
      assessment: text,
      counterargument: text,
      verdict: "CONFIRMED",
      ruling: text,
    };
    const many = Array.from({ length: 1000 }, (_, at) => ({
      bug: {
        ...bug,
        ...{
          id: `BUG-${1000 + at}`,
          title: `${text} number${at}`,
          file: `${text}${at % 50}.js`,
          quote: text,
        },
        ...{ citation: { path: "a/../../b.md", line: 1, quote: text }, reproduction: text, challenge },
        group: { title: `${text}${at % 100}`, cause: text },
      },
      claim: { ...claim, test: text, fix: claim.fix.replace("total >= 50", text) },
      receipt: { ...receipt, executions: receipt.executions.map((run) => ({ ...run, output: text })) },
    }));
    const gone = { ...secret.report, title: text, status: "gone", reason: text, was: "BUG-001" };
    const summary = { ...results.record.summary, earlier: ["BUG-001", "BUG-1000"] };
    const record = { ...results.record, remarks: [text], gaps: [text], summary };
    const file = join(tempFolder(), "many.html");
    const data = await gatherAuditPage(
      context,
      { ...results, record, bugs: many, unproven: [gone] },
      { isShared: true },
    );
    writeFileSync(file, renderReport(data));

    const page = await visit(`file://${file}`, PHONE);
    expect(await page.locator("main").innerText()).toMatch(/999 new\s+1 still open\s+1 fixed/);
    expect(await page.locator(".ranked li").count()).toBe(10);
    for (const view of ["overview", "map", "trace", "unproved", "bugs?group=cause", "bugs/BUG-1999"]) {
      await page.evaluate(
        (hash) => new Promise((done) => requestAnimationFrame(done, location.assign(hash))),
        `#${view}`,
      );
      const shown = await page.locator("main").innerText();
      expect([view, shown.includes("<img src=x"), shown.includes("\u202e"), await isTooWide(page)]).toEqual([
        view,
        true,
        false,
        false,
      ]);
    }
    expect(await page.locator("main img, main script").count()).toBe(0);
    expect(await page.locator(".row").count()).toBe(1000);

    // The processor's own time, which a busy machine does not stretch.
    const probe = await page.context().newCDPSession(page);
    await probe.send("Performance.enable", { timeDomain: "threadTicks" });
    for (let step = 0; step < 10; step++) await page.keyboard.press("k");
    await page.locator("h1", { hasText: "number989" }).waitFor();
    const { metrics } = await probe.send("Performance.getMetrics");
    expect(metrics.find(({ name }) => name === "TaskDuration").value / 10).toBeLessThan(0.15);
  });

  test("the report of a change tells what it does not reach from what went unread", async () => {
    const changed = makeShop();
    write(changed, { "src/text.js": (text) => `// Changed.\n${text}` });
    await auditWith(changed, { explore: () => ({ notes: "Read.", candidates: [] }) }, { since: "main" });
    const page = await visit(`file://${join(changed, "quality/report.html")}`);
    const overview = await page.locator("main").innerText();
    expect(overview).toMatch(/302 of 302 lines in scope.*since main does not reach the other 332 lines/s);
    expect(overview).not.toContain("Not read");
    await page.getByRole("link", { name: "Code map" }).first().click();
    expect(await page.locator(".strip", { hasText: "cart.js" }).innerText()).toContain("outside the change");
  });

  test("every other view is accessible in the dark", async () => {
    const page = await visit(`file://${ownReport}#bugs/BUG-002`, PHONE);
    const findings = await seriousFindings(page);
    for (const name of ["Code map", "Trace"]) {
      await page.getByRole("link", { name }).click();
      await page.getByRole("heading", { name }).waitFor();
      findings.push(...(await seriousFindings(page)));
    }
    expect(await page.locator("main").innerText()).toMatch(
      /Orders of 50.*README.md:3.*BUG-001 50 ships free/s,
    );
    expect(findings).toEqual([]);
  });

  test("bugs are accepted, dismissed and put on a branch in the live page", async () => {
    const page = await visit(`${(await startPage(dir)).url}#bugs`);
    await page.keyboard.press("a");
    await page.getByRole("heading", { name: secret.report.title }).waitFor();
    await page.keyboard.press("d");
    await page.getByLabel("Why is it no bug?").fill("Later spaces are meant to stay.");
    expect(await seriousFindings(page)).toEqual([]);
    await page.keyboard.press("Enter");
    await page.getByText("BUG-002 is dismissed").waitFor();
    const stored = readFileSync(join(dir, "quality/dispositions.json"), "utf8");
    expect(JSON.parse(stored)).toMatchObject({
      "BUG-001": { disposition: "code-fix", via: "browser" },
      "BUG-002": { disposition: "mis-read", via: "browser" },
    });
    expect(stored).not.toContain("Later spaces");
    await expect
      .poll(() => JSON.parse(dataIn(ownReport)).bugs.map(({ status }) => status), { timeout: 60_000 })
      .toEqual(["accepted", "dismissed", "undecided"]);

    await page.getByLabel("Select BUG-001").check();
    await press(page, "Make a fix branch");
    await press(page, "Make the branch");
    await page.getByRole("heading", { name: "proofbook/fixes holds 1 bug" }).waitFor();
    expect(git(dir, "show", "proofbook/fixes:src/cart.js")).toContain("total >= 50");

    // A decision is shown before it is stored, so one that is refused must be taken back.
    await press(page, "Close");
    await page.route("**/decide-bug", (route) => route.fulfill({ status: 400, json: { error: "No." } }));
    page.removeAllListeners("console");
    await press(page, "Accept");
    await page.getByText("Your decision on BUG-003 was not stored").waitFor();
    expect(await page.locator(".bug .labels").innerText()).not.toContain("accepted");
  });
});
