import type { Reply, Setback } from "../agent.ts";
import type { ServerCommand } from "../tool-server.ts";

/** Changes to the user's environment. Undefined removes a variable. */
export type EnvChanges = Record<string, string | undefined>;

export interface CliOutput {
  stdout: string;
  stderr: string;
  exitCode: number | null;
}

/** What to add to a bare call of the program. `files` go in its folder. */
export interface Invocation {
  args?: string[];
  env?: EnvChanges;
  files?: Record<string, string>;
}

/** Runs the program in an empty folder, for a question that costs nothing. */
export type Ask = (args: string[], env?: EnvChanges) => Promise<CliOutput>;

/** `note` says who will pay. The rest is added to every call, its `args` first. */
export type Account = ({ note?: string } & Invocation) | { problem: string };

interface CliJob {
  /** Unset, the user's own default applies. */
  model?: string;
  /** The empty folder that it starts in. */
  folder: string;
  server: ServerCommand;
  toolNames: string[];
  /** One tool call may take this long: it may run a whole proof. */
  deadlineMs: number;
}

/** An adapter describes an agent CLI; `cli-agent.ts` runs it, with the prompt on standard input. */
export interface CliAdapter {
  reportsDollars?: boolean;
  /**
   * Finds out which account would pay, without spending. An API key in the environment must not replace a
   * subscription, so `env` removes it where there is one.
   */
  account(ask: Ask): Promise<Account>;
  /** A call in which the model has our server's tools and no tool of the CLI's own. */
  invocation(job: CliJob): Invocation;
  /** For a CLI whose retries can't be turned off: the failure that this line of its output reports. */
  retryIn?(line: string): Setback | undefined;
  /** Exit 0 proves nothing. Also called after a timeout, for the usage so far. */
  read(output: CliOutput, readFile: (name: string) => string | undefined): Reply;
}
