import { stringify } from "smol-toml";
import type { Runner } from "../runner.ts";
import { parseToml, valueAt } from "../toml.ts";
import { TEST_GROUPS } from "./dependencies.ts";

type Table = Record<string, unknown>;

const TEST_KEYS = [
  ...["pytest", "coverage", "tox", "hatch.envs", "poetry.group"].map((name) => `tool.${name}`),
  ...["poetry", "pdm", "uv"].map((name) => `tool.${name}.dev-dependencies`),
  ...TEST_GROUPS.map((name) => `project.optional-dependencies.${name}`),
  "dependency-groups",
].map((path) => path.split("."));
const TEST_SECTION = /^\[\s*(tool:pytest|pytest|coverage:|tox:|testenv)/;

export const mixedFiles: Runner["mixedFiles"] = {
  match: /(^|\/)(pyproject\.toml|setup\.cfg)$/,
  // pytest takes its options from the first file that has some, so adding or deleting one changes them.
  dividesWholeFiles: true,
  graft: ({ path, product, tests }) => (path.endsWith(".toml") ? graftToml : graftIni)(product, tests),
};

function graftToml(product: string, tests: string): string {
  const [kept, donor] = [parseToml(product), parseToml(tests)];
  if (!kept) return product;
  // All go before any comes back, so that the order of the result is the same wherever they stood.
  const bare = TEST_KEYS.reduce((table, keys) => withValue(table, keys, undefined), kept);
  const grafted = TEST_KEYS.reduce((table, keys) => withValue(table, keys, valueAt(donor, keys)), bare);
  return stringify(grafted, { numbersAsFloat: true });
}

/** Undefined removes the key, and the tables that this leaves empty. */
function withValue(table: Table, [key = "", ...deeper]: string[], value: unknown): Table {
  const inner = deeper.length ? withValue({ ...(table[key] as Table) }, deeper, value) : value;
  const { [key]: _, ...others } = table;
  const isGone = inner === undefined || (deeper.length > 0 && Object.keys(inner as Table).length === 0);
  return isGone ? others : { ...table, [key]: inner };
}

function graftIni(product: string, tests: string): string {
  const sections = (text: string, ofTests: boolean): string[] =>
    text
      .split(/^(?=\[)/m)
      .filter((section) => section.trim() && TEST_SECTION.test(section) === ofTests)
      .map((section) => `${section.trimEnd()}\n`);
  return [...sections(product, false), ...sections(tests, true)].join("\n");
}
