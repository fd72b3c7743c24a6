import { posix } from "node:path";
import type { TestResult } from "../runners/execute.ts";
import { describeFailure } from "./witnesses.ts";

export interface Surroundings {
  /** Ignored files and folders that the workspace was not given. */
  withheld: string[];
  /** What the test patch adds. A test of error handling may spell out the very words that we look for. */
  testText: string;
}

const NETWORK_CODES =
  /\b(connect|getaddrinfo|listen) E[A-Z_]+\b[^\n"'`]*|\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|EADDRINUSE|ConnectException|UnknownHostException|ConnectionRefusedError)\b/g;
const NETWORK_WORDS =
  /connection refused|could not (connect to server|translate host name|resolve host)|connection to server .* failed|can't connect to|no such host|name resolution|name or service not known|network is unreachable|address already in use/gi;
const NO_SUCH_FILE = /ENOENT|no such file|FileNotFound|NoSuchFile|Cannot find module/i;
/** Only a quoted path may hold a space. */
const PATHS = [/(?<=(["'`]))[^"'`\n]+(?=\1)/g, /[^"'`\s:()]+/g];

/** Why a test could not do its work, where that is no fault of the code. */
export function blockage(result: TestResult, { withheld, testText }: Surroundings): string | undefined {
  const message = result.failure?.message ?? "";
  const signs = [NETWORK_CODES, NETWORK_WORDS].flatMap((pattern) => message.match(pattern) ?? []);
  if (signs.some((sign) => !testText.toLowerCase().includes(sign.toLowerCase())))
    return `${describeFailure(result)} can't reach a service. Start it, and grant it with --allow-port, --allow-socket or --allow-network.`;
  const file = NO_SUCH_FILE.test(message) && withheld.find(isNamedIn(message));
  return file
    ? `${describeFailure(result)} needs the ignored file ${file}. Grant it with --allow-path.`
    : undefined;
}

/** A path in a message starts at a folder that we don't know, so only the ends of two paths can be compared. */
function isNamedIn(message: string): (path: string) => boolean {
  const named = PATHS.flatMap((pattern) => message.match(pattern) ?? [])
    .filter((path) => !path.startsWith("<scratch>"))
    .map((path) => posix.join("/", path, "/"));
  return (path) => {
    const own = `/${path}/`;
    return named.some((other) => other !== "/" && (own.endsWith(other) || other.endsWith(own)));
  };
}
