import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { Failure } from "../runner.ts";

const Text = z.string().catch("");
export const Thrown = z.object({ name: Text, code: Text, message: Text, stack: Text });
export type Thrown = z.infer<typeof Thrown>;

const FRAME = /^\s*at (?:.*? \((.+):\d+:\d+\)|(?:async )?(.+):\d+:\d+)(?: \{)?$/;
const LONGEST_FRAME = 2000;
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|coffee)$/;

/** The project's files in a V8 stack trace, innermost first. */
export function framesOf(stack: string): string[] {
  return stack.split(/\r?\n/).flatMap((line) => {
    const [, named, bare] = (line.length <= LONGEST_FRAME && line.match(FRAME)) || [];
    const place = pathOf(named ?? bare ?? "");
    return SCRIPT.test(place) && !/^node:|(^|\/)node_modules\//.test(place) ? [place] : [];
  });
}

/** ES modules go by URL. */
export function pathOf(place: string): string {
  try {
    return fileURLToPath(place);
  } catch {
    return place;
  }
}

const NOT_LOADED = [
  /Cannot find (module|package) |does not provide an export/,
  /ERR_(MODULE_NOT_FOUND|REQUIRE_ESM|PACKAGE_PATH_NOT_EXPORTED|UNKNOWN_FILE_EXTENSION)/,
  /Transform failed with |Failed to (load url|resolve import|resolve entry|parse source)|Unable to compile TypeScript|Jest encountered an unexpected token/,
];
// JSON.parse and RegExp raise a SyntaxError too, but not from inside a module loader.
const NOT_COMPILED =
  /^SyntaxError.*\n\s+at .*(wrapSafe|compileFunction|compileSourceTextModule|moduleStrategy|Module\._compile|@babel\/parser)/im;

/** A module that could not be loaded, also when a test imports it late. */
export const isLoadError = (message: string, stack = ""): boolean =>
  NOT_LOADED.some((sign) => sign.test(message)) || NOT_COMPILED.test(stack);

const ASSERTION_CLASS = /^(\w*AssertionError|AssertError|UnexpectedError|TestingLibraryElementError)$/;
// These libraries fail with a plain Error.
const PLAIN_ASSERTION = /node_modules\/(supertest|expect\.js|expect)\//;

const isAssertion = ({ name, code, message, stack }: Thrown): boolean =>
  code === "ERR_ASSERTION" ||
  ASSERTION_CLASS.test(name) ||
  (/^expect(ed |\()/.test(message) && PLAIN_ASSERTION.test(stack));

/** What an error amounts to. `known` is the kind that the runner itself gives it. */
export function failureOf(thrown: Thrown, known?: Failure["kind"]): Failure {
  const { name, code, message, stack } = thrown;
  const kind = known ?? (isAssertion(thrown) ? "assertion" : "error");
  return {
    kind: isLoadError(`${code} ${message}`, stack) ? "load" : kind,
    // A refused connection may have a code and no message.
    message: [name, message || code].filter(Boolean).join(": "),
    frames: framesOf(stack),
  };
}
