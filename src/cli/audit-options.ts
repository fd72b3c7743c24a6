import { type Command, InvalidArgumentError, Option } from "commander";
import { EFFORTS } from "../records/efforts.ts";

function severity(text: string): string {
  if (!/^(high|medium|low)$/i.test(text)) throw new InvalidArgumentError("Give high, medium or low.");
  return text.toUpperCase();
}

export const withAuditOptions = (command: Command): Command =>
  command
    .addOption(new Option("--effort <level>", "how far to go (default: quick)").choices(EFFORTS))
    .addOption(new Option("--full-run", "the same as --effort deep").conflicts("effort"))
    .option("--since <ref>", "read only what changed since this ref, and what depends on that")
    .option(
      "--fail-on <severity>",
      "exit 1 for a new, undismissed bug this grave: high, medium or low",
      severity,
    )
    .option("--phase <n>", "pause after this phase, from 1 to 6")
    .option("--next-iteration", "add an iteration to the last audit")
    .option("--strategy <list>", "the iterations: gap, unfiltered, parity, adversarial or all")
    .option("--benchmark-mode", "let one model do all the work, with no council")
    .addOption(
      new Option("--with-seeds", "start from the bugs of earlier audits (default)").conflicts("seeds"),
    )
    .option("--no-seeds", "start from no earlier bug or answer; implied by --benchmark-mode")
    .option("--dry-run", "show the orders, tokens and time to expect, and stop")
    .option("--restart", "archive an unfinished run, and start anew on today's files")
    .option("--require-docs", "stop at once unless the project has a document to cite")
    .option("--gather-docs", "first have your agent fetch outside standards (with --agent manual)")
    .option("--parallel", "audit several folders at once")
    .addOption(new Option("--kill", "the same as `proofbook stop`").hideHelp())
    .option("--recording <file>", "the answers that --agent recorded replays")
    .option("--record <file>", "save the accepted answers as a recording")
    .option("--allow-unproven", "read the code even if no test can be run");
