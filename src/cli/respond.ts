import { printable, printableJson } from "../records/text.ts";

/** A command's result, for a program and for a person. */
export interface Response {
  data: unknown;
  lines: string[];
  exitCode: number;
}

export function respond({ data, lines, exitCode }: Response, json = false): void {
  if (json || lines.length)
    process.stdout.write(`${json ? printableJson(data) : printable(lines.join("\n"))}\n`);
  process.exitCode = exitCode;
}
