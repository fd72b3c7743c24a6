import { posix } from "node:path";
import type { Symptom } from "../records/receipt.ts";
import { clip, oneLine } from "../records/text.ts";
import type { TestResult } from "../runners/execute.ts";
import { type NewNames, namesIn } from "./new-symbols.ts";

/** What a failure without the fix amounts to. */
export type Redness =
  | { is: "red" }
  /** Something that only the fix adds is missing. That is red for a feature alone. */
  | { is: "missing"; reason: string }
  /** The test lacks something that the user can grant or start. */
  | { is: "blocked"; reason: string }
  | { is: "not-red"; reason: string };

export interface Surroundings {
  /** Ignored files that the workspace was not given. */
  withheld: string[];
  /** What the test patch adds. A test of error handling may spell out the very words that we look for. */
  testText: string;
}

export interface RedContext extends Surroundings {
  symptom: Symptom;
  newNames: NewNames;
  /** Whether a frame in this file is the target's own code. */
  isProduct(path: string): boolean;
}

const UNREACHABLE =
  /\b(connect|getaddrinfo|listen) E[A-Z_]+\b[^\n"'`]*|\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|EADDRINUSE|ConnectException|UnknownHostException|ConnectionRefusedError)\b|connection refused|could not (connect to server|translate host name|resolve host)|connection to server .* failed|can't connect to|no such host|name resolution|name or service not known|network is unreachable|address already in use/gi;
const NO_SUCH_FILE = /ENOENT|no such file|FileNotFound|NoSuchFile/i;
const NO_SUCH_NAME =
  /(?<![\w$])[\w$]+\)?(?= is not (a function|a constructor|defined))|(?<=(no attribute|keyword argument|name) ')\w+/g;

export const describeFailure = ({ id, failure }: TestResult): string =>
  `${id} (${clip(oneLine(failure?.message ?? "no message"), 400)})`;

/** Why a test could not do its work, where that is no fault of the code. */
export function blockage(result: TestResult, { withheld, testText }: Surroundings): string | undefined {
  const message = result.failure?.message ?? "";
  if (message.match(UNREACHABLE)?.some((sign) => !testText.includes(sign))) {
    return `${describeFailure(result)} can't reach a service. Start it, and grant it with --allow-port, --allow-socket or --allow-network.`;
  }
  const file =
    NO_SUCH_FILE.test(message) &&
    withheld.find((path) => message.split(/["'`/\s:]/).includes(posix.basename(path)));
  return file
    ? `${describeFailure(result)} needs the ignored file ${file}. Grant it with --allow-path.`
    : undefined;
}

export function judgeRed(result: TestResult, context: RedContext): Redness {
  const { symptom, newNames, isProduct } = context;
  const { kind = "crash", message = "", frames = [] } = result.failure ?? {};
  const failure = describeFailure(result);
  const blocked = blockage(result, context);
  if (blocked) return { is: "blocked", reason: blocked };

  // An assertion may wrap the error, and the test may build the name at run time.
  const lacking =
    frames[0] && isProduct(frames[0]) ? [] : (message.match(NO_SUCH_NAME) ?? []).flatMap(namesIn);
  const needed = newNames.used[0] ?? lacking.find((name) => newNames.all.includes(name));
  if (needed) {
    return {
      is: "missing",
      reason: `The test uses \`${needed}\`, which only the fix adds. Show the bug through what exists today.`,
    };
  }
  switch (kind) {
    case "assertion":
      return { is: "red" };
    case "load":
      return {
        is: "missing",
        reason: `${failure} does not load, build or set up, so it shows nothing about the bug.`,
      };
    case "timeout":
      return symptom === "hang"
        ? { is: "red" }
        : { is: "not-red", reason: `${failure} timed out. If the bug is a hang, declare that symptom.` };
    case "crash":
      return symptom === "crash"
        ? { is: "red" }
        : {
            is: "not-red",
            reason: `${failure} died before it reported. If the bug is a crash, declare that symptom.`,
          };
    case "error":
      if (frames[0] !== undefined && isProduct(frames[0])) return { is: "red" };
      return {
        is: "missing",
        reason: `${failure} fails with an error of the test's own, not one from the target's code. Assert on the wrong value instead.`,
      };
  }
}
