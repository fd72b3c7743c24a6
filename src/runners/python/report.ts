import { z } from "zod";
import { groupBy } from "../../records/collections.ts";
import { parseJsonLines } from "../../records/json.ts";
import { type CommandOutput, type Failure, fileFailure, type TestCase } from "../runner.ts";

/** A line of `proofbook_report.py`. One without a file is about the whole run. */
const Event = z.object({
  file: z.string(),
  name: z.string(),
  event: z.enum(["started", "passed", "failed", "skipped", "finished", "ended", "refused"]),
  failure: z
    .object({
      kind: z.enum(["assertion", "error", "load", "timeout"]),
      message: z.string(),
      frames: z.array(z.string()),
    })
    .nullable(),
});
type Event = z.infer<typeof Event>;

const OUTPUT_QUOTED = 1500;

/** `files` are the ones to blame when the run fails outside any test. */
export function readReport(text: string | undefined, output: CommandOutput, files: string[]): TestCase[] {
  const events = parseJsonLines(text, Event);
  const lastWords = (output.stderr.trim() || output.stdout.trim()).slice(-OUTPUT_QUOTED);
  const crash: Failure = { kind: "crash", message: `Python ended early. ${lastWords}`, frames: [] };
  const byTest = groupBy(
    events.filter(({ file }) => file !== ""),
    ({ file, name }) => `${file}\0${name}`,
  );
  const cases = [...byTest.values()].map((history) => conclude(history, crash));

  const ending = events.find(({ file }) => file === "");
  if (ending?.event === "ended" || cases.some(({ failure }) => failure === crash)) return cases;
  const { kind, message } = ending ? (ending.failure ?? { kind: "load", message: lastWords }) : crash;
  return [...cases, ...files.map((file) => fileFailure(file, kind, message))];
}

/** A test passes only if every phase, subtest and retry of it did, and it ran to its end. */
function conclude(history: Event[], crash: Failure): TestCase {
  const { file, name } = history[0] as Event;
  const count = (wanted: Event["event"]): number => history.filter(({ event }) => event === wanted).length;
  const failure =
    history.find((event) => event.failure)?.failure ??
    (count("started") > count("finished") ? crash : undefined);
  if (failure) return { file, name, status: "failed", failure };
  return { file, name, status: count("passed") > 0 && count("skipped") === 0 ? "passed" : "skipped" };
}
