import { expect, onTestFinished, test } from "vitest";
import { installCli, only } from "../support/agent-clis.ts";
import { proofbook } from "../support/cli.ts";
import { mockModel } from "../support/mock-model.ts";
import { describeIf } from "../support/needs.ts";
import { git, makeProject } from "../support/project.ts";
import { BUGS, claimed, shopFiles } from "../support/shop.ts";

const { report, edits } = BUGS.shipping;
const READING = [
  { call: "read", input: { path: "README.md" } },
  { call: "run", input: { command: "echo probed-$((6 * 7))" } },
  { call: "answer", input: { notes: "Read it all.", candidates: [report] } },
];
const WRITING = [
  { call: "write", input: { path: "test/shipping.test.js", content: edits["test/shipping.test.js"] } },
  { call: "edit", input: { path: "src/cart.js", from: "total > 50", to: "total >= 50" } },
  { call: "claim", input: { candidate: "C1" } },
  { call: "answer", input: { results: [claimed("C1")] } },
];

for (const name of ["claude", "codex", "copilot", "gemini"]) {
  const envFor = await installCli(name);
  describeIf(Boolean(envFor), "the npm registry", name, () => {
    test("is found when it is the only one installed, and takes an audit from reading to a proven bug", async () => {
      const mock = await mockModel(
        ({ tools, results }) =>
          (tools.includes("claim") ? WRITING : READING)[results.length] ?? { text: "Done." },
      );
      onTestFinished(() => mock.close());
      const dir = makeProject(shopFiles);
      const env = { ...only(envFor(mock.url)), PROOFBOOK_AGENT: undefined };
      const { code, json, stderr } = await proofbook(dir, ["audit", "--exclude", "text.js", "--json"], {
        env,
      });
      expect([code, mock.errors], stderr).toEqual([0, []]);
      expect(stderr).toContain(`Using ${name}, which is installed.`);
      expect(json).toMatchObject({
        bugs: [{ verdict: "proven", title: report.title }],
        usage: ["explore", "prove"].map((phase) => ({ phase, calls: 1, estimated: 0 })),
      });
      expect(mock.turns.flatMap(({ results }) => results).join("\n")).toMatch(
        /Slugs have no spaces.*probed-42/s,
      );
      expect(git(dir, "status", "--porcelain")).toBe("?? quality/\n");
    });
  });
}
