import { resolve } from "node:path";
import { z } from "zod";
import { parseJsonLines } from "../../records/json.ts";
import { slashedRelative } from "../../workspace/files.ts";
import { brokenRun, type Invocation, type TestCase } from "../runner.ts";
import { failureOf, Thrown } from "./failure.ts";

/** What our reporters for vitest, jest and mocha write to `report.jsonl`, beside themselves. */
const Line = z.discriminatedUnion("event", [
  z.object({ event: z.enum(["start", "end"]) }),
  z.object({
    event: z.literal("result"),
    /** Mocha can fail a test that it has already passed; the later line has the same id. */
    id: z.number().optional(),
    file: z.string(),
    /** Outermost first; none for the file as a whole. */
    titles: z.array(z.string()),
    status: z.enum(["passed", "failed", "skipped"]),
    error: Thrown.optional(),
    kind: z.enum(["assertion", "load", "timeout", "crash"]).optional(),
  }),
]);

/** Runners take a file's name as a mere filter, so results from files that were not selected are dropped. */
export function readReport(cwd: string, selected: string[] | undefined): Invocation["read"] {
  return ({ stdout, stderr, exitCode }, reports) => {
    const lines = parseJsonLines(reports.read("report.jsonl"), Line);
    const cases = new Map<number | symbol, TestCase>();
    for (const line of lines) {
      if (line.event !== "result") continue;
      const { id = Symbol(), titles, status, error, kind } = line;
      if (cases.get(id)?.status === "failed") continue;
      const failure = status === "failed" ? failureOf(error ?? Thrown.parse({}), kind) : undefined;
      const file = slashedRelative(cwd, resolve(cwd, line.file));
      // An error that belongs to no file concerns them all.
      if (!file && failure) {
        for (const each of selected ?? ["."]) cases.set(Symbol(), { file: each, name: "", status, failure });
      } else if (selected?.includes(file) ?? true) {
        cases.set(id, { file, name: titles.join(" > "), status, failure });
      }
    }
    const saw = (wanted: string): boolean => lines.some(({ event }) => event === wanted);
    if (saw("end") || (exitCode === 0 && !saw("start"))) return [...cases.values()];
    const kind = saw("start") || exitCode === null ? "crash" : "load";
    const message = stderr.trim() || stdout.trim() || "The runner exited before its tests were done.";
    return [...cases.values(), ...brokenRun(selected, kind, message)];
  };
}
