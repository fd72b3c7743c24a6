import { Command, Option } from "commander";
import { version } from "../../package.json";
import { NoSandbox } from "../records/failure.ts";
import { withAgentOptions } from "./agent-options.ts";
import { withAuditOptions } from "./audit-options.ts";
import { addBench } from "./bench-options.ts";
import { withDevelopOptions } from "./develop-options.ts";
import { addFleet } from "./fleet-options.ts";
import {
  type CommonFlags,
  numberUpTo,
  withCommonOptions,
  withRunOptions,
  withScopeOptions,
} from "./options.ts";
import { type Response, respond } from "./respond.ts";

const DIR = ["[dir]", "the project's folder", "."] as const;
const DIR_OPTION = ["-C, --dir <dir>", "the project's folder", "."] as const;

const RUN_OPTION = ["--run <id>", "the run that is meant, where several are open"] as const;

const symptomOption = (): Option =>
  new Option("--symptom <kind>", "how the test goes red")
    .choices(["failure", "hang", "crash", "intermittent"])
    .default("failure");

/** A command's code is loaded only when it runs, which keeps help and the quick commands quick. */
function lazily<A extends unknown[]>(load: () => Promise<(...args: A) => Promise<Response>>) {
  return async function (this: Command, ...args: unknown[]): Promise<void> {
    await import("./zod-config.ts");
    const handler = await load();
    const flags = this.opts<CommonFlags>();
    const response = await handler(...(args as A)).catch(async (error) => {
      if (!(error instanceof NoSandbox)) throw error;
      const { canAsk, confirm } = await import("./ask.ts");
      if (!canAsk(flags) || !(await confirm(`${error.message} Run them unconfined now?`))) throw error;
      flags.sandbox = "off";
      return handler(...(args as A));
    });
    respond(response, flags.json);
  };
}

export function buildProgram(): Command {
  const program = new Command("proofbook")
    .description("Finds where code departs from its documented intent, and proves each bug with a test.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const addGroup of [addAuditing, addDeveloping, addWithoutModel, addAnswering, addSetup, addSkill])
    addGroup(program);
  addFleet(program.commandsGroup("Many repositories:"), lazily);
  addBench(program.commandsGroup("Measuring:"), lazily);
  return program;
}

function addAuditing(program: Command): void {
  program.commandsGroup("Auditing:");
  const audit = program
    .command("audit")
    .description("start or resume an audit")
    .argument("[dirs...]", "the projects' folders (default: this one)");
  withRunOptions(withScopeOptions(withAgentOptions(withAuditOptions(audit)))).action(
    lazily(async () => (await import("./audit.ts")).auditCommand),
  );

  const status = program
    .command("status")
    .description("say where a run stands")
    .argument(...DIR)
    .option(...RUN_OPTION);
  withCommonOptions(status).action(lazily(async () => (await import("./next.ts")).nextCommand));

  const ui = program
    .command("ui")
    .description("follow runs, triage bugs and approve steps in a browser")
    .argument(...DIR)
    .option("--port <port>", "on 127.0.0.1 (default: any that is free)", numberUpTo(65_535));
  withRunOptions(ui).action(lazily(async () => (await import("./ui.ts")).uiCommand));

  const stop = program
    .command("stop")
    .description("end a running command, keeping what it has")
    .argument(...DIR);
  withCommonOptions(stop).action(lazily(async () => (await import("./stop.ts")).stopCommand));
}

function addDeveloping(program: Command): void {
  program.commandsGroup("Developing:");
  const develop = program
    .command("develop")
    .description("take a goal through approved steps to a tested branch")
    .argument("[goal]", "what you want, in your own words (default: go on with the open run)")
    .option(...DIR_OPTION);
  withRunOptions(withAgentOptions(withDevelopOptions(develop))).action(
    lazily(async () => (await import("./develop.ts")).developCommand),
  );
}

function addWithoutModel(program: Command): void {
  program.commandsGroup("Without a model:");
  const prove = program
    .command("prove")
    .description("run a test red without its fix and green with it")
    .argument(...DIR)
    .option("--test <patch>", "the patch that adds the test")
    .option("--fix <patch>", "the patch that fixes the bug")
    .option("--range <A..B>", "take both from commits instead")
    .addOption(symptomOption());
  withRunOptions(prove).action(lazily(async () => (await import("./prove.ts")).proveCommand));

  const gate = program
    .command("gate")
    .description("check an audit's results")
    .argument(...DIR)
    .option("--rerun", "run every proof again");
  withRunOptions(gate).action(lazily(async () => (await import("./gate.ts")).gateCommand));

  const recheck = program
    .command("recheck")
    .description("say which of an audit's bugs are fixed now")
    .argument(...DIR);
  withRunOptions(recheck).action(lazily(async () => (await import("./recheck.ts")).recheckCommand));

  const fix = program
    .command("fix")
    .description("put fixes and their tests on a new branch")
    .argument("[bugs...]", "such as BUG-001 (default: all that are open and public)")
    .option(...DIR_OPTION)
    .option("--branch <name>", "its name (default: proofbook/fixes)")
    .option("--tests-only", "add only the tests, guarded so that the suite stays green");
  withRunOptions(fix).action(lazily(async () => (await import("./fix.ts")).fixCommand));

  const report = program
    .command("report")
    .description("render an audit's results")
    .argument(...DIR)
    .option("--format <format>", "html, sarif or markdown", "html")
    .option("--out <file>", "write a copy to share, which leaves out private bugs");
  withCommonOptions(report).action(lazily(async () => (await import("./report.ts")).reportCommand));

  const merge = program
    .command("merge")
    .description("resolve git's conflicts between two branches' results")
    .argument(...DIR)
    .option("--with <ref>", "the other branch, after git merge --squash");
  withCommonOptions(merge).action(lazily(async () => (await import("./merge.ts")).mergeCommand));

  const archive = program
    .command("archive")
    .description("keep a copy of the audit's run in its runs/ folder")
    .argument(...DIR)
    .addOption(
      new Option("--status <status>", "for a run that does not pass the gate").choices(["failed", "partial"]),
    );
  withCommonOptions(archive).action(lazily(async () => (await import("./archive.ts")).archiveCommand));

  const survey = program
    .command("survey")
    .description("list file roles, units, documents and runners")
    .argument(...DIR);
  withCommonOptions(withScopeOptions(survey)).action(
    lazily(async () => (await import("./survey.ts")).surveyCommand),
  );
}

function addAnswering(program: Command): void {
  program.commandsGroup("Answering orders with your own agent:");
  const next = program
    .command("next")
    .description("list the open orders")
    .argument(...DIR)
    .option(...RUN_OPTION)
    .option("--wait", "first run the tests that are due")
    .option("--claim", "take one order that no other worker has taken");
  withRunOptions(next).action(lazily(async () => (await import("./next.ts")).nextCommand));

  const onOrder = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("<order>")
      .option(...RUN_OPTION)
      .option(...DIR_OPTION);
  const exec = onOrder("exec", "run a command in an order's workspace, in the sandbox").argument(
    "<command...>",
    "the command, after --",
  );
  withRunOptions(exec).action(lazily(async () => (await import("./orders.ts")).execCommand));

  const claim = onOrder("claim", "run the test and fix in an order's workspace, and keep them")
    .argument("<candidate>")
    .addOption(symptomOption())
    .option("--discard", "reset the workspace instead");
  withRunOptions(claim).action(lazily(async () => (await import("./orders.ts")).claimCommand));

  const submit = onOrder("submit", "check and store an order's answer").argument("<file>");
  withRunOptions(submit).action(lazily(async () => (await import("./orders.ts")).submitCommand));

  const decide = program
    .command("decide")
    .description("answer a decision, or say what to do with a bug")
    .argument("[decision]", "its id, which may be left out if only one is open; or a bug's id")
    .argument(
      "[choice]",
      "one of its choices (default: ask); for a bug: code-fix, spec-fix, upstream-spec-issue, mis-read, deferred or release",
    )
    .option("--reason <words>", "why, for a bug")
    .option("--comment <words>", "your feedback or reason; for a relayed decision, the user's own words")
    .option(...DIR_OPTION)
    .option(...RUN_OPTION);
  withCommonOptions(decide).action(lazily(async () => (await import("./decide.ts")).decideCommand));

  const mcp = program.command("mcp").description("serve these commands to an MCP client, over stdio");
  withRunOptions(withScopeOptions(mcp)).action(lazily(async () => (await import("./mcp.ts")).mcpCommand));
}

function addSetup(program: Command): void {
  program.commandsGroup("Setting up:");
  const init = program
    .command("init")
    .description("propose settings for a project, and save those you accept")
    .argument(...DIR)
    .option("--yes", "accept the proposed scope; grants still need their flags")
    .option("--test-command <command>", "save this test command")
    .addOption(
      new Option("--test-format <format>", "what it writes").choices(["tap", "junit"]).default("tap"),
    );
  withRunOptions(withScopeOptions(init)).action(lazily(async () => (await import("./init.ts")).initCommand));

  const doctor = program
    .command("doctor")
    .description("try git, the sandbox, the runners and the suite")
    .argument(...DIR);
  withRunOptions(doctor).action(lazily(async () => (await import("./doctor.ts")).doctorCommand));

  program
    .command("clean")
    .description("free the cache of workspaces that are no longer needed")
    .option("--dry-run", "only list them")
    .option("--force", "also those that hold unsaved work")
    .option("--json", "print one JSON document on stdout")
    .action(lazily(async () => (await import("./clean.ts")).cleanCommand));
}

function addSkill(program: Command): void {
  program.commandsGroup("The skill for your own agent:");
  const onSkill = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("[dir]", "the project's folder (default: this one)")
      .option("--into <dir>", "the same as [dir]")
      .option(
        "--ai-tool <tool>",
        "claude, copilot, cursor, continue, codex, windsurf, cline, aider, gemini, opencode or agents; repeatable (default: those found)",
        (tool: string, earlier: string[] = []) => [...earlier, tool],
      )
      .addOption(new Option("--target <folder>", "the skill's own folder, anywhere").conflicts("aiTool"))
      .option("--json", "print one JSON document on stdout");
  const noSmoke = ["--no-smoke", "don't try starting the program through the skill"] as const;

  onSkill("install", "teach your agent to run audits")
    .option("--force", "replace edited files, keeping a backup")
    .option(...noSmoke)
    .option("--agents-md", "add a pointer to the skill in AGENTS.md")
    .option("--no-agents-md", "don't offer that")
    .action(lazily(async () => (await import("./install.ts")).installCommand));
  onSkill("validate", "check the installed skill")
    .option(...noSmoke)
    .action(lazily(async () => (await import("./install.ts")).validateCommand));
  onSkill("uninstall", "remove the skill, keeping a backup of any edit").action(
    lazily(async () => (await import("./install.ts")).uninstallCommand),
  );
}
