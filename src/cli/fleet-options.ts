import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { peerDependencies } from "../../package.json";
import { EFFORTS } from "../records/efforts.ts";
import { cannotRun } from "../records/failure.ts";
import { withAgentOptions } from "./agent-options.ts";
import type { Lazily } from "./bench-options.ts";
import { numberUpTo, repeatable, withRunOptions } from "./options.ts";

type Handlers = typeof import("./fleet.ts");

const JSON_OPTION = ["--json", "print one JSON document on stdout"] as const;

/** The queue's libraries are an optional install, and nothing else imports them. */
function loadHandlers(): Promise<Handlers> {
  return import("./fleet.ts").catch((error) => {
    if (error.code !== "MODULE_NOT_FOUND") throw error;
    const packages = Object.entries(peerDependencies).map((entry) => entry.join("@"));
    throw cannotRun(
      `A fleet needs two more packages. Install them beside proofbook: \`npm install ${packages.join(" ")}\`, with -g if proofbook is global.`,
    );
  });
}

const withLimitOptions = (command: Command): Command =>
  command
    .option("--total-budget <amount>", "for all audits together: 500M (tokens), 300usd, 5000orders or none")
    .option("--rate <orders>", "the most orders that all workers start in a minute, or none", (text) =>
      text === "none" ? text : numberUpTo(60_000)(text),
    )
    .option(...JSON_OPTION);

export function addFleet(program: Command, lazily: Lazily): void {
  const fleet = program
    .command("fleet")
    .description("audit many repositories, on many machines, under one quota");
  const verb = (usage: string, description: string, handler: keyof Handlers): Command =>
    fleet
      .command(usage)
      .description(description)
      .addOption(
        new Option("--server <url>", "Valkey: redis://[:PASSWORD@]HOST, or rediss:// for TLS").env(
          "PROOFBOOK_FLEET_SERVER",
        ),
      )
      .addOption(
        new Option("--server-ca <file>", "the authority that signed its certificate").env(
          "PROOFBOOK_FLEET_CA",
        ),
      )
      .addOption(
        new Option("--fleet <name>", "one server can hold several").env("PROOFBOOK_FLEET").default("main"),
      )
      .action(lazily(async () => (await loadHandlers())[handler]));

  withLimitOptions(
    verb(
      "submit <list>",
      "queue the repositories in a file: a git address on each line, and perhaps a ref",
      "submitCommand",
    )
      .addOption(new Option("--effort <level>", "as for audit (default: the worker's)").choices(EFFORTS))
      .option("--attempts <n>", "failures before a repository is set aside", numberUpTo(10), 3)
      .option("--again", "audit those that have ended again, paying only for what changed"),
  );
  withRunOptions(
    withAgentOptions(
      verb("work", "audit queued repositories on this machine", "workCommand")
        .option("--at-once <n>", "repositories to audit side by side", numberUpTo(64), 1)
        .option("--until-done", "exit once nothing is left, or the budget is spent")
        .addOption(
          new Option("--install <mode>", "dependencies: with try, a failure does not stop the audit")
            .choices(["require", "try", "off"])
            .default("require"),
        )
        .option("--allow-unproven", "read the code even if no test can be run")
        .option(
          "--allow-local <folder>",
          "let jobs name repositories in this folder; repeatable",
          repeatable((path) => resolve(path)),
        )
        .option("--lease <seconds>", "silence after which another worker takes over", numberUpTo(3600), 60),
    ),
  );
  verb("status", "say what is done, running and set aside, and what was spent", "statusCommand").option(
    ...JSON_OPTION,
  );
  withLimitOptions(verb("limit", "change the budget or the rate that workers share", "limitCommand"));
  verb("retry", "queue again what is set aside or incomplete", "retryCommand").option(...JSON_OPTION);
  verb("collect <dir>", "fetch each audit's folder, and write one report across them", "collectCommand")
    .option("--private", "whole folders, with security bugs, logs and stores")
    .option(...JSON_OPTION);
  verb("clear", "delete the fleet from the server, results included", "clearCommand")
    .requiredOption("--yes", "confirms it")
    .option(...JSON_OPTION);
}
