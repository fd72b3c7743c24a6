import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT } from "../src/records/failure.ts";
import { emptyFolder, median, PROOFBOOK, type Setting, timeNode, withServer } from "./speed-clock.ts";
import { copyTree } from "./speed-trees.ts";

/** A reader's answer that reports nothing. */
const ANSWER = { notes: "Every function was read, and none departs from its comments.", candidates: [] };

export const BARE_NODE = "Node, doing nothing";
export const QUICK_COMMANDS = ["--help", "next", "status", "submit"];

/** Seconds for each command, in the order of an audit's life. A quick one gives the median of `repeats` runs. */
export async function timeCommands(source: string, repeats: number): Promise<Map<string, number>> {
  const setting: Setting = { cwd: copyTree(source, emptyFolder()), cache: emptyFolder() };
  const seconds = new Map<string, number>();
  const once = (label: string, args: string[], exitCodes?: number[]): string => {
    const timing = timeNode(setting, [PROOFBOOK, ...args], exitCodes);
    seconds.set(label, timing.seconds);
    return timing.stdout;
  };
  const repeated = async (label: string, time: () => number | Promise<number>): Promise<void> => {
    const runs: number[] = [];
    while (runs.length < repeats) runs.push(await time());
    seconds.set(label, median(runs));
  };
  const quick = (label: string, args: () => string[], exitCodes?: number[]): Promise<void> =>
    repeated(label, () => timeNode(setting, [PROOFBOOK, ...args()], exitCodes).seconds);

  const manual = ["audit", "--agent", "manual"];
  once("audit, to its first orders", manual, [EXIT.incomplete]);
  once("audit, resumed", manual, [EXIT.incomplete]);
  await repeated(BARE_NODE, () => timeNode(setting, ["-e", ""]).seconds);
  await quick("--help", () => ["--help"]);
  await quick("next", () => ["next"], [EXIT.done, EXIT.incomplete]);
  await quick("status", () => ["status"], [EXIT.done, EXIT.incomplete]);

  const readingOrder = (): string => {
    const { stdout } = timeNode(setting, [PROOFBOOK, "next", "--json"], [EXIT.done, EXIT.incomplete]);
    const orders: { id: string; kind: string }[] = JSON.parse(stdout).orders;
    const order = orders.find(({ kind }) => kind === "explore");
    if (!order) throw new Error("No reading order is open.");
    return order.id;
  };
  const answerFile = join(emptyFolder(), "answer.json");
  writeFileSync(answerFile, JSON.stringify(ANSWER));
  await quick("submit", () => ["submit", readingOrder(), answerFile]);
  const order = readingOrder();
  once("exec, making the workspace", ["exec", order, "--", "true"]);
  once("exec, again", ["exec", order, "--", "true"]);

  await withServer(setting, async ({ startSeconds, time }) => {
    seconds.set("MCP: start", startSeconds);
    seconds.set("MCP: audit, resumed", await time("audit"));
    for (const tool of ["next", "status"]) await repeated(`MCP: ${tool}`, () => time(tool));
    seconds.set("MCP: order", await time("order", { order }));
    seconds.set("MCP: exec", await time("exec", { order, command: "true" }));
    seconds.set("MCP: submit", await time("submit", { order, answer: ANSWER }));
  });

  // No project's dependencies are installed, so a runner may be missing and a check may fail.
  const anyVerdict = [EXIT.done, EXIT.refused, EXIT.incomplete];
  once("audit --agent none", ["audit", "--agent", "none", "--restart"], anyVerdict);
  once("gate", ["gate"], anyVerdict);
  once("recheck", ["recheck"], anyVerdict);
  for (const format of ["html", "sarif"])
    once(`report --format ${format}`, ["report", "--format", format, "--out", join(emptyFolder(), "report")]);
  once("archive", ["archive", "--status", "partial"]);
  once("audit --dry-run", ["audit", "--agent", "manual", "--dry-run"]);
  once("doctor", ["doctor"], anyVerdict);
  await withServer(setting, async ({ time }) => {
    for (const tool of ["survey", "gate"]) seconds.set(`MCP: ${tool}`, await time(tool));
  });
  return seconds;
}
