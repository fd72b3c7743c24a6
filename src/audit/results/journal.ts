import { OUTPUT } from "../../records/audit.ts";
import { type NewEvent, RunEvent } from "../../records/run-files.ts";
import { appendOutput, peek } from "./folder.ts";

/** Adds to `run_state.jsonl` what it does not say yet, so that a resumed run repeats nothing. */
export function logEvents(outputDir: string, run: string | undefined, events: NewEvent[]): void {
  const now = new Date().toISOString();
  const withoutTime = (line: string): string => line.replace(/^\{"ts":"[^"]*",/, "");
  const logged = new Set(peek(outputDir, OUTPUT.journal)?.toString().split("\n").map(withoutTime));
  const lines = events
    .map(({ ts = now, event, ...fields }) => JSON.stringify({ ts, event, run, ...fields }))
    .filter((line) => !logged.has(withoutTime(line)));
  const header = JSON.stringify({
    ts: events[0]?.ts ?? now,
    event: "_index",
    schema_version: "1",
    event_types: RunEvent.shape.event.options,
  });
  if (lines.length) appendOutput(outputDir, OUTPUT.journal, `${lines.join("\n")}\n`, header);
}
