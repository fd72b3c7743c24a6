import { oneLine } from "../../records/text.ts";

interface Diagnostic {
  /** As the tool wrote it. */
  path: string;
  line: number;
  message: string;
}

/** `a.go:3:1: text`, `a.ts(3,1): text` and `[WARN] A.java:[3,1] text`. */
const ON_ONE_LINE =
  /^(?:\[[\w:]+\] |vet: )*([^\s:(][^:(]*\.\w+)(?::\[?|\()(\d+)(?:[:,]\d+)?[)\]]?:?(?: -)? (.+)/;
/** rustc and ruff put the place under the message. */
const PLACE_BELOW = /^\s*--> (.+?):(\d+):\d+$/;
/** ESLint puts a file's name above its messages. */
const UNDER_A_FILE = /^\s+(\d+):\d+\s+(\S.*)/;
const LONGEST_MESSAGE = 200;

/** The messages in an analyser's output that name a line. */
export function diagnosticsIn(output: string): Diagnostic[] {
  let heading = "";
  return output.split("\n").flatMap((whole) => {
    const text = whole.slice(0, 1000).trimEnd();
    const [inline, below, under] = [ON_ONE_LINE, PLACE_BELOW, UNDER_A_FILE].map((form) =>
      text.match(form)?.slice(1),
    );
    const [path, line, message] =
      inline ?? (below && [...below, heading]) ?? (under && [heading, ...under]) ?? [];
    if (!below && !under && text) heading = text.trim();
    if (!path || !message || message.startsWith("note:")) return [];
    return [
      { path, line: Number(line), message: oneLine(message.replace(/━+/, "")).slice(0, LONGEST_MESSAGE) },
    ];
  });
}
