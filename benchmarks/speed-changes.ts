// Times the commands that prove or change code. They need a known bug and a runner that works, so they run in a
// small package that is added to the tree: snapshots and workspaces still hold all of it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT } from "../src/records/failure.ts";
import { report } from "./engine/model.ts";
import { makeProject, Part } from "./engine/project.ts";
import { shell } from "./projects.ts";
import type { Setting } from "./speed-clock.ts";
import { commitAll } from "./speed-trees.ts";
import { fileWith, Stopwatch } from "./speed-watch.ts";

const BUG = new Part(0, 0);
const GOALS = `# Goals: The larger

## Goals

### G1 — Pick the larger

#### Problem

The smaller is picked.

#### Why we care

Callers rely on it.

#### What we know so far

The documents promise it.
`;

export async function timeChanges(tree: Setting, repeats: number): Promise<Map<string, number>> {
  const watch = new Stopwatch({ ...tree, cwd: makeProject(tree.cwd, 1) }, repeats);
  // Or it would take the runner of the tree around it, which is not installed.
  writeFileSync(
    join(watch.setting.cwd, "package.json"),
    JSON.stringify({ scripts: { test: "node --test" } }),
  );
  commitAll(watch.setting.cwd);
  timeProofs(watch);
  await timeDevelop(watch);
  return watch.seconds;
}

function timeProofs(watch: Stopwatch): void {
  const { test, fix } = BUG.claim(watch.setting.cwd);
  watch.once("prove", ["prove", "--test", fileWith(test), "--fix", fileWith(fix)]);

  watch.run(["audit", "--agent", "manual", "--effort", "quick"], [EXIT.incomplete]);
  const found = { notes: "One function picks the smaller.", candidates: [report(BUG)] };
  watch.run(["submit", watch.openOrder("explore").id, fileWith(found)]);
  const { id, workspace } = watch.openOrder("prove");
  shell(workspace, "patch -p1", test + fix);
  watch.once("claim", ["claim", id, "C1"]);
  const claimed = {
    candidate: "C1",
    outcome: "claimed",
    duplicateOf: null,
    explanation: "It picks the larger.",
  };
  watch.run(["submit", id, fileWith({ results: [claimed] })]);
  watch.once("next --wait, to the results", ["next", "--wait"]);
  watch.once("fix", ["fix", "BUG-001"]);
}

async function timeDevelop(watch: Stopwatch): Promise<void> {
  const start = ["develop", "Pick the larger", "--route", "quick", "--agent", "manual"];
  watch.once("develop, to its first order", start, [EXIT.incomplete]);
  for (const command of ["next", "status"]) await watch.quick(`develop: ${command}`, () => [command]);
  const draft = fileWith({ files: [{ path: "goals.md", text: GOALS }] });
  watch.once("develop: submit", ["submit", watch.openOrder("goals-draft").id, draft]);
  for (const review of watch.status().orders) watch.run(["submit", review.id, fileWith({ findings: [] })]);
  const [decision] = watch.status().decisions;
  if (!decision) throw new Error("The goals did not come up for approval.");
  watch.once("develop: decide", ["decide", decision.id, "approve", "--comment", "Yes."]);
}
