import type { Failure } from "../runner.ts";

const PANIC = /^thread '.*?'(?: \(\d+\))? panicked at /m;
const FRAME = /^ +(?:\d+: )?(.+)(?:\n +at (.+?):\d+(?::\d+)?)?$/gm;
const FOREIGN = /^\/rustc\/|^library\/|\/lib\/rustlib\/|\/(registry\/src|git\/checkouts)\/|(^|\/)vendor\//;
const TEST_SYMBOL = /(^|::)(tests?|\w+_tests|rust_out|doctest_\w+)::/;
const TEST_FILE = /(^|\/)tests\/|(^|[/_])tests?\.rs$/;
/** What goes wrong in a test's own code or surroundings, as opposed to a check that it makes. */
const MISHAP =
  /^(index out of bounds|attempt to \w+|(range|byte|start byte|end byte|slice) \w*\s?index|not (yet )?implemented)|\bOs \{ code: |\(os error \d+\)/;

/**
 * Rust fails every test by a panic. One that starts in the target is an error. One that starts in the test is an
 * assertion, `unwrap` and `panic!` included, because that is how Rust tests check a result.
 */
export function failureOf(test: string, output: string): Failure {
  const failure = (kind: Failure["kind"], message: string, frames: string[] = []): Failure => ({
    kind,
    message: message.trim(),
    frames,
  });
  if (/^Couldn't compile the test/m.test(output)) return failure("load", output);
  const [printed = "", ...panics] = output.split(PANIC);
  // Earlier panics were caught, or ended other threads.
  const panic = panics.at(-1);
  if (panic === undefined) {
    if (/^Test executable failed/m.test(printed) && !/^Error: /m.test(printed))
      return failure("crash", printed);
    return failure(MISHAP.test(printed.match(/^Error: .*/ms)?.[0] ?? "") ? "error" : "assertion", printed);
  }
  const [said = "", backtrace = ""] = panic.split("\nstack backtrace:\n");
  const message = said.replace(/^.*:\d+:\d+:\n/, "");
  const frames = [...backtrace.matchAll(FRAME)].flatMap(([, symbol = "", file]) =>
    file && !FOREIGN.test(file) ? [{ symbol, file }] : [],
  );
  // An inline test shares its file with the product, so only the function's name tells them apart.
  const firstOfTest = frames.findIndex(
    ({ symbol, file }) =>
      TEST_FILE.test(file) ||
      TEST_SYMBOL.test(symbol) ||
      `${symbol}::`.replace(/^\w+::/, "").startsWith(`${test}::`),
  );
  const inTarget = frames.slice(0, firstOfTest < 0 ? undefined : firstOfTest).map(({ file }) => file);
  // A failed check may quote the error that it did not expect.
  const isMishap = MISHAP.test(message) && !message.startsWith("assertion ");
  return failure(inTarget.length || isMishap ? "error" : "assertion", message, inTarget);
}
