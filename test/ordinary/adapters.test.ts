import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createTwoFilesPatch } from "diff";
import { expect, onTestFinished, test, vi } from "vitest";
import { adapter as gemini } from "../../src/agents/cli/gemini.ts";
import { buildServer } from "../../src/mcp/server.ts";
import { editsOf } from "../../src/report/sarif-fixes.ts";
import { Files } from "../../src/runners/package.ts";
import { RUNNERS } from "../../src/runners/registry.ts";
import { SuiteMap } from "../../src/runners/suites.ts";
import { Run } from "../develop/support/run.ts";
import { makeWords } from "../develop/support/words.ts";
import { makeProject } from "../support/project.ts";

/** The command that runs the whole suite of a package with this test script. */
function commandFor(script) {
  const files = {
    "package.json": JSON.stringify({ scripts: { test: script } }),
    ...Object.fromEntries(
      ["setup.js", "test/v1.test.js", "test/slow.test.js"].map((path) => [path, 'test("a", () => {});']),
    ),
  };
  const dir = makeProject(files, { inGit: false });
  const repository = new Files(dir, Object.keys(files), dir);
  const { runner } = new SuiteMap(RUNNERS, repository, "").suiteFor("test/v1.test.js");
  const context = {
    pkg: repository.packageAt(""),
    root: dir,
    cwd: dir,
    origin: dir,
    scratch: "/s",
    cache: "/c",
    changed: [],
  };
  return runner.plan(context).at(-1).argv.join(" ");
}

test.each([
  ["jest --globalSetup ./setup.js --bail 1", /^jest --globalSetup \.\/setup\.js --rep.*=false --pass/],
  ["jest --testPathIgnorePatterns e2e slow -i", /^jest --testPathIgnorePatterns e2e slow -i .*=false --pass/],
  ["jest --test-environment jsdom --run-in-band", /^jest --test-environment jsdom --run-in-band /],
  ["jest --testPathPatterns=v1 --coverageReporters text setup", /=false --testPathPatterns=v1 --pass/],
  ["react-scripts test --transformIgnorePatterns x", /^react-scripts test --transformIgnorePatterns x /],
  [
    "vitest run --retry 1 --minWorkers 1 --isolate=false",
    /^vitest run --minWorkers 1 --isolate=false .*--bail=0$/,
  ],
  ["vitest --coverage.exclude setup.js slow", /--bail=0 slow$/],
  ["tap --coverage-map setup.js --exclude test/slow.test.js", /--no-bail$/],
  [
    "node --env-file-if-exists .env --test test/v1.test.js",
    / --env-file-if-exists \.env --test .*jsonl test\/v1\.test\.js$/,
  ],
  ["node --test --test-global-setup setup.js", / --test-global-setup setup\.js --test .*v1.*slow/],
])("`%s` keeps its settings, and no option's value narrows the suite", (script, command) => {
  expect(commandFor(script)).toMatch(command);
});

test("Gemini CLI gets the first variable of a .env with a byte order mark", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv(
    "GEMINI_CLI_HOME",
    makeProject({ ".gemini/.env": "\uFEFFFIRST_SETTING=one\r\n" }, { inGit: false }),
  );
  expect((await gemini.account()).env.FIRST_SETTING).toBe("one");
});

test("a SARIF fix to a file's first line does not repeat its byte order mark", () => {
  const patch = createTwoFilesPatch("a/a.js", "b/a.js", "\uFEFFone\n", "\uFEFFtwo\n");
  expect(editsOf(patch, () => "\uFEFFone\n")[0].replacements[0].insertedContent.text).toBe("two\n");
});

test("an MCP form that is answered an hour later still counts", async () => {
  const { dir } = await Run.start(makeWords(), {});
  const HOUR_MS = 3_600_000;
  const [near, far] = InMemoryTransport.createLinkedPair();
  serveStdio(() => buildServer({}), { transport: far });
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: {} }, versionNegotiation: { mode: "legacy" } },
  );
  client.setRequestHandler("elicitation/create", () => {
    vi.advanceTimersByTime(HOUR_MS);
    return { action: "accept", content: { choice: "quick" } };
  });
  await client.connect(near);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => {
    vi.useRealTimers();
    return client.close();
  });
  const { structuredContent } = await client.callTool(
    { name: "next", arguments: { dir } },
    { timeout: 2 * HOUR_MS },
  );
  expect(structuredContent).toMatchObject({ orders: [{ kind: "goals-draft" }] });
});
