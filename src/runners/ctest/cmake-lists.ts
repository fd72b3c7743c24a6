import { unique } from "../../records/collections.ts";
import { fingerprint } from "../../records/hash.ts";
import { graftStatements, type Statement, sideOfBlock } from "../statements.ts";

export const CMAKE_FILE = /(^|\/)CMakeLists\.txt$|\.cmake$/;

interface Call {
  /** In lower case. */
  name: string;
  args: string[];
  text: string;
}

const TOKEN =
  /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|"(?:\\[\s\S]|[^"\\])*"|[()]|(?:\\.|[^\s()#"\\])+(?:"(?:\\.|[^"\\])*"[^\s()#"]*)*/g;
const TEST_WORD = /(?<![a-z])(unit_?|[cg])?test(s|ing)?(?![a-z])|googletest|gmock|catch2|doctest|cmocka/i;
const isTestName = (word: string): boolean => TEST_WORD.test(word.replace(/([a-z])([A-Z])/g, "$1_$2"));
const BLOCK = /^(if|foreach|while|function|macro|block)$/;
const REGISTERS = /^(add_(executable|test)|target_\w+|set_(tests|target)_properties|\w+_discover_tests)$/;
/** These can switch off the `assert` calls of every test, so neither half of a claim may change them. */
const DECIDES_ASSERTIONS = /NDEBUG|set\(CMAKE_BUILD_TYPE|assert\W*=/i;

/** The calls in a CMake file, without comments. */
function callsOf(text: string): Call[] {
  const calls: Call[] = [];
  let words: string[] = [];
  let depth = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    words.push(token);
    depth += Number(token === "(") - Number(token === ")");
    if (token !== ")" || depth > 0) continue;
    const [name = "", , ...args] = words.slice(0, -1);
    calls.push({ name: name.toLowerCase(), args, text: `${name}(${args.join(" ")})` });
    [words, depth] = [[], 0];
  }
  return calls;
}

/** The options that a project's tests are built under. */
export const testSwitches = (lists: string[]): string[] =>
  unique(
    lists
      .flatMap(callsOf)
      .flatMap(({ name, args }) => (/^(cmake_dependent_)?option$/.test(name) ? args.slice(0, 1) : []))
      .filter((name) =>
        /(^|_)(BUILD|ENABLE|WITH)_(\w+_)?(UNIT)?TEST(S|ING)?$|^[^\W_]+_(UNIT_?)?TESTS?$/i.test(name),
      )
      .filter((name) => !/(^|_)(NO|DISABLE|SKIP|FUZZ\w*|PERF\w*|CUDA|LONG|SLOW|g(test|mock))_/i.test(name)),
  );

/** The calls whose effect may stay in CMake's cache: all but those that declare programs and tests. */
export const cachedSettings = (text: string): string[] =>
  callsOf(text).flatMap((call) => (REGISTERS.test(call.name) ? [] : call.text));

/** What declares and registers tests belongs to them; the product's targets and flags belong to the product. */
export function graftCmake(versions: { product: string; tests: string; amongTests?: boolean }): string {
  const { product, tests, amongTests = false } = versions;
  const deciding = callsOf(tests).filter(({ text }) => DECIDES_ASSERTIONS.test(text));
  // The calls come from one version and this line from the other, so a change to them shows on both sides.
  const mark = deciding.length && !amongTests ? `# assertions: ${fingerprint(deciding)}\n` : "";
  return graftStatements(statementsOf(product, amongTests), statementsOf(tests, amongTests)) + mark;
}

function statementsOf(text: string, amongTests: boolean): Statement[] {
  const calls = callsOf(text);
  const testTargets = calls
    .filter(({ name, args }) =>
      amongTests ? /^add_/.test(name) : name === "add_executable" && args.some(isTestName),
    )
    .map(({ args }) => args[0]);
  const isTestTarget = (target: string): boolean =>
    isTestName(target) ||
    testTargets.includes(target) ||
    (amongTests && /^"?\$\{(?!PROJECT_NAME)/.test(target));

  const readBlock = (within: string[]): Statement[] => {
    const statements: Statement[] = [];
    for (let call = calls.shift(); call; call = calls.shift()) {
      if (within.length && call.name.startsWith("end")) break;
      const { text } = call;
      if (!BLOCK.test(call.name)) {
        const side = isForTests(call, isTestTarget, amongTests) ? "tests" : "product";
        statements.push({ text, within, side });
        continue;
      }
      const inside = [...within, text];
      const inner = readBlock(inside);
      const isBranch = (statement: Statement): boolean =>
        statement.within === inside && /^else(if)?\(/i.test(statement.text);
      const side = sideOfBlock(inner.filter((statement) => !isBranch(statement)));
      for (const branch of inner.filter(isBranch)) branch.side = side;
      statements.push({ text, within, side }, ...inner, { text: `end${call.name}()`, within: inside, side });
    }
    return statements;
  };
  return readBlock([]);
}

function isForTests(
  { name, args }: Call,
  isTestTarget: (name: string) => boolean,
  amongTests: boolean,
): boolean {
  const [first = "", second = ""] = args;
  if (name === "set_target_properties") return args.slice(0, args.indexOf("PROPERTIES")).every(isTestTarget);
  if (/^target_|^add_(executable|dependencies)$/.test(name)) return isTestTarget(first);
  if (name === "set_property" && first === "TARGET") return isTestTarget(second);
  // A folder's settings stay in it, unless they say otherwise.
  if (amongTests) {
    const leaves = args.some((arg) => /^(PARENT_SCOPE|FORCE|(TARGET_)?DIRECTORY)$/.test(arg));
    return !leaves || name === "file" || isTestName(first) || first.startsWith("gtest");
  }
  if (/^(list|string)$/.test(name)) return isTestName(second);
  if (/^(set|option|include|find_package|add_subdirectory|set_property|fetchcontent_\w+)$/.test(name))
    return isTestName(first);
  return isTestName(name);
}
