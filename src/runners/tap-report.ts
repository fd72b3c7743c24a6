import { Parser, type Result } from "tap-parser";
import { requireFewResults } from "./excess.ts";

/** A test point with the subtest that it closes. */
export interface TapPoint {
  name: string;
  status: "passed" | "failed" | "skipped";
  /** The YAML block under the point. */
  details: Record<string, unknown>;
  /** The last comment before the point. tape names its tests that way. */
  heading: string;
  subtest?: TapStream;
}

export interface TapStream {
  points: TapPoint[];
  /** It has a plan, as many points as the plan says, and no bail-out. */
  complete: boolean;
}

export function parseTap(text: string): TapStream {
  requireFewResults(text, /^[ \t]*(?:not )?ok\b/gm);
  const parser = new Parser();
  const stream = follow(parser);
  // The parser recurses, and reads the line again, for each level of indentation.
  parser.end(text.replaceAll("\r\n", "\n").replace(/^( {128}) +/gm, "$1"));
  // The parser takes no output at all for a complete, empty plan.
  return { ...stream, complete: stream.complete && /^1\.\.\d/m.test(text) };
}

function follow(parser: Parser): TapStream {
  const stream: TapStream = { points: [], complete: false };
  let subtest: TapStream | undefined;
  let heading = "";
  parser.on("child", (child: Parser) => {
    subtest = follow(child);
  });
  parser.on("comment", (comment: string) => {
    heading = comment.replace(/^#\s?/, "").trimEnd();
  });
  parser.on("assert", (point: Result) => {
    const status = point.skip || point.todo ? "skipped" : point.ok ? "passed" : "failed";
    stream.points.push({ name: point.name, status, details: point.diag ?? {}, heading, subtest });
    subtest = undefined;
  });
  parser.on("complete", ({ plan, bailout, count }) => {
    stream.complete = !bailout && plan.end !== null && plan.end === count;
  });
  return stream;
}
