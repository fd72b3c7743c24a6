import { join } from "node:path";
import { EXIT } from "../src/records/failure.ts";
import { timeChanges } from "./speed-changes.ts";
import { emptyFolder, type Setting, timeNode, withServer } from "./speed-clock.ts";
import { copyTree } from "./speed-trees.ts";
import { fileWith, Stopwatch } from "./speed-watch.ts";

/** A reader's answer that reports nothing. */
const ANSWER = { notes: "Every function was read, and none departs from its comments.", candidates: [] };

export const BARE_NODE = "Node, doing nothing";
export const QUICK_COMMANDS = ["--help", "next", "status", "submit"];

/** Seconds for each command, in the order of an audit's life. A quick one gives the median of `repeats` runs. */
export async function timeCommands(source: string, repeats: number): Promise<Map<string, number>> {
  const setting: Setting = { cwd: copyTree(source, emptyFolder()), cache: emptyFolder() };
  const watch = new Stopwatch(setting, repeats);
  const { seconds } = watch;

  const manual = ["audit", "--agent", "manual"];
  watch.once("audit, to its first orders", manual, [EXIT.incomplete]);
  watch.once("audit, resumed", manual, [EXIT.incomplete]);
  await watch.repeated(BARE_NODE, () => timeNode(setting, ["-e", ""]).seconds);
  await watch.quick("--help", () => ["--help"]);
  await watch.quick("next", () => ["next"]);
  await watch.quick("status", () => ["status"]);

  const readingOrder = (): string => watch.openOrder("explore").id;
  await watch.quick("submit", () => ["submit", readingOrder(), fileWith(ANSWER)]);
  const order = readingOrder();
  watch.once("exec, making the workspace", ["exec", order, "--", "true"]);
  watch.once("exec, again", ["exec", order, "--", "true"]);

  await withServer(setting, async ({ startSeconds, time }) => {
    seconds.set("MCP: start", startSeconds);
    seconds.set("MCP: audit, resumed", await time("audit"));
    for (const tool of ["next", "status"]) await watch.repeated(`MCP: ${tool}`, () => time(tool));
    seconds.set("MCP: order", await time("order", { order }));
    seconds.set("MCP: exec", await time("exec", { order, command: "true" }));
    seconds.set("MCP: submit", await time("submit", { order, answer: ANSWER }));
  });

  // No project's dependencies are installed, so a runner may be missing and a check may fail.
  const anyVerdict = [EXIT.done, EXIT.refused, EXIT.incomplete];
  watch.once("audit --agent none", ["audit", "--agent", "none", "--restart"], anyVerdict);
  watch.once("gate", ["gate"], anyVerdict);
  watch.once("recheck", ["recheck"], anyVerdict);
  for (const format of ["html", "sarif"])
    watch.once(`report --format ${format}`, [
      "report",
      "--format",
      format,
      "--out",
      join(emptyFolder(), "report"),
    ]);
  watch.once("archive", ["archive", "--status", "partial"]);
  watch.once("audit --dry-run", ["audit", "--agent", "manual", "--dry-run"]);
  watch.once("doctor", ["doctor"], anyVerdict);
  await withServer(setting, async ({ time }) => {
    for (const tool of ["survey", "gate"]) seconds.set(`MCP: ${tool}`, await time(tool));
  });
  return new Map([...seconds, ...(await timeChanges(setting, repeats))]);
}
