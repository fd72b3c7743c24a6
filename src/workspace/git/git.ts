import { devNull } from "node:os";
import { badInput, cannotRun, diskFull } from "../../records/failure.ts";
import { oneLine } from "../../records/text.ts";
import { type ProcessResult, runProcess } from "../process.ts";
import { isNearlyFull } from "../room.ts";

interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** For staging in the user's own index, where a filter may be what encrypts a file. */
  runsFilters?: boolean;
}

const DEADLINE_MS = 10 * 60_000;
const OUTPUT_LIMIT = 2 ** 30;
const SAFE_OPTIONS = [
  // A repository's own configuration must not start programs.
  ...["core.fsmonitor=false", `core.hooksPath=${devNull}`],
  // A committed folder can be laid out as a repository, with a configuration of its own.
  "safe.bareRepository=explicit",
  // No spelling of `.git` enters a tree, whatever system later checks it out.
  "core.protectHFS=true",
].flatMap((setting) => ["-c", setting]);
/** The commands that would pass the user's files through the repository's filters. */
const FILTERING = /^(add|apply|checkout|checkout-index|diff|hash-object|status|update-index)$/;

/** Inside a git hook, other variables would point commands at the user's index. A bare `GIT_CONFIG` misleads `git config`. */
const INHERITED = /^GIT_(CONFIG_|AUTHOR|COMMITTER|EXEC_PATH)/;
const NO_OUTSIDE_SETTINGS = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_CONFIG_PARAMETERS: "",
  // These two default to files in `~/.config/git`.
  GIT_CONFIG_COUNT: "2",
  GIT_CONFIG_KEY_0: "core.excludesFile",
  GIT_CONFIG_VALUE_0: devNull,
  GIT_CONFIG_KEY_1: "core.attributesFile",
  GIT_CONFIG_VALUE_1: devNull,
};

/** Git's identity variables for commits that no person makes. */
export const OWN_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "proofbook"],
    [`GIT_${role}_EMAIL`, "proofbook@localhost"],
  ]),
);

/** Git, bound to one repository. */
export class Git {
  private filtersOff?: Promise<string[]>;

  private constructor(
    private readonly cwd: string,
    private readonly env: Record<string, string>,
  ) {}

  /** The user's repository, with the user's configuration (ignore rules, safe directories, identity). */
  static inFolder(folder: string): Git {
    // Fetching a partial clone's missing object would run whatever the repository names as its transport.
    return new Git(folder, { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1" });
  }

  /** A repository inside the user's. Its files are those in `folder`, whatever its `core.worktree` says. */
  static nestedAt(folder: string): Git {
    return new Git(folder, { ...Git.inFolder(folder).env, GIT_WORK_TREE: folder });
  }

  /** One of our own repositories, which no outside configuration reaches. */
  static isolated(gitDir: string): Git {
    return new Git(gitDir, { GIT_DIR: gitDir, ...NO_OUTSIDE_SETTINGS });
  }

  /** The same repository, working on the given index and, if one is given, the given folder of files. */
  withIndex(indexFile: string, workTree?: string): Git {
    const env = { ...this.env, GIT_INDEX_FILE: indexFile, ...(workTree ? { GIT_WORK_TREE: workTree } : {}) };
    return new Git(workTree ?? this.cwd, env);
  }

  /** Runs git and leaves its exit code to the caller. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<ProcessResult> {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !name.startsWith("GIT_") || INHERITED.test(name),
    );
    const mayFilter = !this.env.GIT_DIR && !options.runsFilters && args.some((word) => FILTERING.test(word));
    const result = await runProcess({
      argv: ["git", ...SAFE_OPTIONS, ...(mayFilter ? await this.withoutFilters() : []), ...args],
      cwd: this.cwd,
      env: { ...Object.fromEntries(inherited), LC_ALL: "C", NOTHING: "", ...this.env, ...options.env },
      input: options.input,
      deadlineMs: DEADLINE_MS,
      outputLimit: OUTPUT_LIMIT,
    });
    if (result.ending === "not-started") throw cannotRun("proofbook needs git. Install it and try again.");
    // Callers would take this for git's answer, such as that a patch does not apply.
    if (result.exitCode !== 0 && this.lackedRoom(result.stderr))
      throw diskFull(`git ${args[0]}: ${oneLine(result.stderr)}`);
    return result;
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (result.exitCode !== 0) throw cannotRun(`git ${args[0]} failed: ${oneLine(result.stderr)}`);
    return result.stdout;
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** The answer to a question that git may decline, such as whether a ref exists. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    return result.exitCode === 0 ? result.stdout.toString().trimEnd() : undefined;
  }

  /** The entries of a listing made with `-z`. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split("\0").filter(Boolean);
  }

  /** Git does not always say why a write failed. */
  private lackedRoom(stderr: string): boolean {
    return (
      /^(fatal|error): .*(No space left on device|quota exceeded|Out of diskspace)$/m.test(stderr) ||
      (/^(fatal|error): .*\bwrite\b/m.test(stderr) && isNearlyFull(this.cwd))
    );
  }

  /** Git has no switch for all filters, so each is emptied. Unlike `-c`, this option takes any name. */
  private withoutFilters(): Promise<string[]> {
    this.filtersOff ??= this.ask(["config", "-z", "--name-only", "--get-regexp", "^filter\\."]).then(
      (names = "") => {
        // No argument can spell such a name, so its filter would run.
        if (names.includes("\uFFFD"))
          throw badInput(
            `The git configuration of ${this.cwd} has a filter whose name is not UTF-8. Rename or remove it.`,
          );
        return names
          .split("\0")
          .filter(Boolean)
          .map((name) => `--config-env=${name}=NOTHING`);
      },
    );
    return this.filtersOff;
  }
}

export const nulSeparated = (entries: readonly string[]): string => entries.map((e) => `${e}\0`).join("");
