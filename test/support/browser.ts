import { spawnSync } from "node:child_process";
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { LivePage } from "../../src/app/live/ui.ts";
import { serve } from "../../src/web/server.ts";
import { sandbox } from "./needs.ts";

const executablePath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();
export const hasChromium = executablePath !== "";

/** Text that would run, load or break out, if any part of a page took it for markup. */
export const HOSTILE = `</script><!--<script>window.owned=1</script><img src=x onerror="window.owned=1">`;

let browser: Browser;
const pages = [];
const servers = [];
const complaints = [];

afterEach(async () => {
  for (const page of pages.splice(0)) {
    for (const frame of page.frames())
      if (await frame.evaluate("window.owned")) complaints.push("outside text ran as a script");
    await page.context().close();
  }
  expect(complaints.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  for (const server of servers) server.close().closeAllConnections();
});

/** The test fails if the page logs an error or asks for anything that is not its own. */
export async function visit(url: string, options = {}) {
  browser ??= await chromium.launch({ executablePath });
  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  pages.push(page);
  page.setDefaultTimeout(60_000);
  const [own] = url.split("#");
  page.on("request", (request) => request.url().startsWith(own) || complaints.push(request.url()));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  await page.goto(url);
  await page.locator("main").waitFor();
  return page;
}

export async function seriousFindings(page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })(), 0`);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

export const isTooWide = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");

export async function startPage(dir: string, overrides = {}) {
  const { url, server } = await serve(
    await LivePage.open(dir, { overrides: { sandbox, ...overrides }, hasTerminal: false }),
  );
  servers.push(server);
  return { url, server };
}
