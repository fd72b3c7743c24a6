import { type Command, InvalidArgumentError, Option } from "commander";
import { EFFORTS } from "../records/efforts.ts";
import { withAgentOptions } from "./agent-options.ts";
import { repeatable, withRunOptions } from "./options.ts";
import type { Response } from "./respond.ts";

type Handlers = typeof import("./bench.ts");
export type Lazily = (
  load: () => Promise<(...args: never[]) => Promise<Response>>,
) => (this: Command, ...args: unknown[]) => Promise<void>;

const JSON_OPTION = ["--json", "print one JSON document on stdout"] as const;
const METRICS_OPTION = ["--metrics <folder>", "where cycles, cells and charts are kept", "metrics"] as const;

function share(text: string): number {
  if (/^(0|0?\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a share below 1, such as 0.05.");
}

const withMethodOptions = (command: Command): Command =>
  withRunOptions(
    withAgentOptions(
      command
        .addOption(new Option("--effort <level>", "as for audit").choices(EFFORTS))
        .option("--strategy <list>", "the iterations, as for audit"),
    ),
  );

export function addBench(program: Command, lazily: Lazily): void {
  const bench = program.command("bench").description("measure how many real bugs an audit finds");
  const verb = (usage: string, description: string, handler: keyof Handlers): Command =>
    bench
      .command(usage)
      .description(description)
      .option("--cases <folder>", "the folder of cases", "cases")
      .action(lazily(async () => (await import("./bench.ts"))[handler]));

  verb("list", "list the cases", "listCommand").option(...JSON_OPTION);
  withRunOptions(verb("check <case>", "run a case's oracles on both its releases", "checkCommand"));
  withRunOptions(verb("score <case> <dir>", "score the finished audit in a folder", "scoreCommand"));
  withMethodOptions(
    verb("run [cases...]", "audit cases and score them (default: all but those set aside)", "runCommand")
      .addOption(
        new Option("--control <kind>", "instead of an audit, ask one agent to find all the bugs")
          .choices(["plain"])
          .conflicts(["effort", "strategy"]),
      )
      .option("--label <name>", "the same label resumes a run, and a new one starts afresh", "first"),
  );
  withRunOptions(
    verb("add <name>", "make a case from commits that fix a bug and test it", "addCommand")
      .requiredOption("--repo <repository>", "its address or folder")
      .requiredOption("--fix <commit>", "repeatable", repeatable(String))
      .option(
        "--requirement <package>",
        "a Python package that its tests need; repeatable",
        repeatable(String),
      ),
  );
  withMethodOptions(
    verb("cycle <name>", "measure before and after one change", "cycleCommand")
      .option("--lever <name>", "what will be changed")
      .option("--target <case>", "the case that it should help")
      .option("--against <case>", "one that it must not hurt; repeatable (default: all)", repeatable(String))
      .option("--noise-floor <share>", "a change this small means nothing (default: 0.05)", share)
      .option("--pulled <summary>", "the change is made: measure again")
      .option("--extend", "with --pulled: keep the baseline's answers, and pay only for new orders")
      .option(
        "--redo <kind>",
        "as --extend, but ask this kind of order again; repeatable",
        repeatable(String),
      )
      .option("--label <name>", "name this half's runs, or take those that have the name")
      .option(...METRICS_OPTION),
  );
  verb("charts", "draw the charts of all cycles", "chartsCommand")
    .option(...METRICS_OPTION)
    .option(...JSON_OPTION);
}
