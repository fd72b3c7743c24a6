import { expect, test } from "vitest";
import { develop } from "../../src/app/develop/develop.ts";
import { goalsOf, taskOf } from "../develop/support/documents.ts";
import { files } from "../develop/support/model.ts";
import { Run, startPlanned } from "../develop/support/run.ts";
import { makeWords } from "../develop/support/words.ts";
import { HOSTILE, hasChromium, isTooWide, seriousFindings, startPage, visit } from "../support/browser.ts";
import { describeIf, sandbox } from "../support/needs.ts";
import { replace, tempFolder, write } from "../support/project.ts";

const EXTRAS = `
${HOSTILE} [run](javascript:window.owned=1) ![a picture](picture.png)

\`\`\`mermaid
%%{init: {"securityLevel": "loose", "htmlLabels": true}}%%
flowchart LR
  a["<script>window.owned=1</script>zebra"] --> b
  click b "javascript:window.owned=1"
\`\`\`

\`\`\`mermaid
no such diagram
\`\`\`
`;

async function decide(page, choice) {
  await page.getByRole("radio", { name: new RegExp(`^${choice}`) }).check();
  await page.getByRole("button", { name: `Decide: ${choice}` }).click();
  await page.getByText(`Decided: ${choice}`).waitFor();
}

describeIf(hasChromium, "chromium", "develop in a browser", () => {
  test("an artifact is shown safely, rejected with feedback, approved, and compared after an edit", async () => {
    const dir = makeWords();
    const run = await Run.start(
      dir,
      { route: "quick" },
      { "goals-draft": [files({ "goals.md": goalsOf("beta") + EXTRAS })] },
    );
    await run.advance();
    const page = await visit((await startPage(dir)).url);
    expect(await page.locator(".route [aria-current]").innerText()).toBe("goals");
    await page.getByText("Mermaid could not draw").waitFor();
    const picture = page.locator("main img");
    expect(decodeURIComponent(await picture.getAttribute("src"))).toMatch(/^data:image\/svg.*zebra/s);
    expect(await picture.evaluate((image) => image.decode().then(() => image.naturalWidth))).toBeGreaterThan(
      0,
    );
    expect(await page.locator(".matter").innerText()).toContain(HOSTILE);
    expect(await page.locator(".matter a, .matter script").count()).toBe(0);
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByRole("textbox").fill("It should be alpha.");
    await decide(page, "reject");
    await run.advance();
    expect(run.lastPrompt("goals-draft")).toContain("It should be alpha.");
    await page.getByText("Changes since you last looked").waitFor();
    await decide(page, "approve");
    expect(run.read("decisions.md")).toMatch(
      /reject \| It should be alpha\. \| browser.*approve \| +\| browser/s,
    );

    run.edit({ "goals.md": replace("No alpha.", "No alpha at all.") });
    await page.getByText("What kind of change is it?").waitFor();
    await page.getByRole("link", { name: "goals draft" }).click();
    await page.getByText("Changes since the last approval").waitFor();
    expect(await page.locator(".added .changed").allInnerTexts()).toEqual([" at all"]);
  });

  test("after a decision in the page, the run's own agent goes on to the next one", async () => {
    const [dir, answers] = [makeWords(), tempFolder()];
    write(answers, { "draft.json": JSON.stringify(files({ "goals.md": goalsOf("alpha") })) });
    const agentCommand = `case "$PWD" in *-review-*) echo '{"findings":[]}';; *) cat ${answers}/draft.json;; esac`;
    await develop(dir, {
      overrides: { agent: "command", agentCommand, sandbox },
      choices: {},
      goal: "Words",
    });
    const page = await visit((await startPage(dir, { agent: "command" })).url);
    await decide(page, "quick");
    await page.getByText("Approve the goals?").waitFor();
    expect(await page.locator("main").innerText()).toMatch(/No alpha.*Cost.*\d calls/s);
  });

  test("the task graph shows what waits for what, and each built task's receipt", async () => {
    const dir = makeWords();
    const tasks = [
      taskOf(1, "alpha"),
      taskOf(2, "beta", { after: "Task 1" }),
      taskOf(3, "gamma", { after: "Task 2" }),
    ];
    const run = await startPlanned(dir, tasks, {
      "implement-tests": [undefined, { outcome: "blocked", explanation: "Stuck." }],
    });
    await run.advance();
    const page = await visit(`${(await startPage(dir)).url}#develop/tasks`, {
      viewport: { width: 360, height: 740 },
      colorScheme: "dark",
    });
    expect(await page.locator(".task .tag").allInnerTexts()).toEqual(["built", "needs you", "planned"]);
    expect(await page.locator(".matter").innerText()).toMatch(
      /Wave 3.*Receipt for task-01.*red 3 times, then green 3/s,
    );
    await page.getByRole("link", { name: /Add gamma/ }).click();
    await page.getByText("task-03 waits for task-02.").waitFor();
    expect([await isTooWide(page), await seriousFindings(page)]).toEqual([false, []]);
  });
});
