import { CommanderError } from "commander";
import { EXIT, KnownFailure, knownFailureOf } from "../records/failure.ts";
import { printable } from "../records/text.ts";
import { buildProgram } from "./program.ts";

export async function main(): Promise<void> {
  // A reader that stops early, such as `head`, is no failure of ours.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    const program = buildProgram();
    if (process.argv.length <= 2) program.outputHelp();
    else await program.parseAsync();
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}

/** The one place where errors become exit codes. Known ones get a sentence; our own bugs get a stack. */
function reportFailure(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
  const known = asKnown(error);
  const message =
    known?.message ?? `Internal error. Please report it.\n${error instanceof Error ? error.stack : error}`;
  process.stderr.write(`proofbook: ${printable(message)}\n`);
  if (process.argv.includes("--json"))
    process.stdout.write(`${JSON.stringify({ error: printable(message) })}\n`);
  return known?.exitCode ?? EXIT.incomplete;
}

function asKnown(error: unknown): KnownFailure | undefined {
  if (error instanceof CommanderError) {
    return new KnownFailure(
      `${error.message.replace(/^error: /, "")}\nSee \`proofbook --help\`.`,
      EXIT.badInput,
    );
  }
  return knownFailureOf(error);
}
