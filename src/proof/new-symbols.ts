import { groupBy, unique } from "../records/collections.ts";
import { decodeText } from "../records/text.ts";
import { languageOf } from "../survey/languages.ts";
import { outlineOf } from "../survey/outline.ts";
import type { Snapshots, Tree } from "../workspace/snapshots.ts";
import { addedLines, type Edit } from "./edits.ts";
import { mentionsIn, NAME } from "./mentions.ts";
import { namesOfferedBy } from "./offered-names.ts";

/** Names in a fix that no code had before it. */
export interface NewNames {
  all: string[];
  /** Those that the fix offers, as functions, classes or exported values, and that the test uses. */
  used: string[];
}

/** A word that more files hold is taken to exist, and they are not parsed. */
const MOST_FILES = 20;
/** Signs that a test may take a string for a name: reflection, `lib[name]` and `name in lib`. */
const LOOKS_UP_NAMES =
  /attr\w*\(|\b(dir|vars|keys|entries)\b|__(all|dict)__|hasOwn|property|reflect|member|method|field|respond_?to|spyOn|[\w)]\[[^\]\d-]|['"] in |\([\w ]+ in /i;

export const namesIn = (text: string): string[] => unique(text.match(NAME) ?? []);

const codeOf = (edits: Edit[]): Edit[] => edits.filter(({ path }) => languageOf(path));
const addedCode = (edits: Edit[]): string => codeOf(edits).flatMap(addedLines).join("\n");

const gather = async <T>(edits: Edit[], read: (path: string, text: string) => Promise<T[]>): Promise<T[]> =>
  (await Promise.all(codeOf(edits).map(({ path, newText }) => read(path, newText)))).flat();

// Every object has these already, so a test can call one before the fix overrides it.
const isInherited = (name: string): boolean =>
  name in Object.prototype || /^(__\w+__|equals|hashCode)$/.test(name);

export async function newNamesOf(
  snapshots: Snapshots,
  base: Tree,
  test: Edit[],
  fix: Edit[],
): Promise<NewNames> {
  const inTest = new Set(namesIn(addedCode(test)));
  const offered = new Set(await gather(fix, namesOfferedBy));
  const relevant = namesIn(addedCode(fix)).filter((name) => offered.has(name) || inTest.has(name));
  const all = await absentFrom(snapshots, base, relevant);
  const suspects = all.filter((name) => offered.has(name) && inTest.has(name) && !isInherited(name));
  return { all, used: suspects.length ? await usedBy(test, suspects) : [] };
}

/** The names that a tree's code lacks. A comment may well speak of what is not there yet. */
async function absentFrom(snapshots: Snapshots, tree: Tree, names: string[]): Promise<string[]> {
  const found = await snapshots.search(tree, names, { wholeWords: true });
  const filesWith = (name: string): string[] => [...(found.get(name) ?? [])].filter(languageOf);
  const absent = new Set(names.filter((name) => filesWith(name).length <= MOST_FILES));
  const paths = unique([...absent].flatMap(filesWith));
  const contents = paths.length ? await snapshots.readBlobs(paths.map((path) => `${tree}:${path}`)) : [];
  for (const [at, path] of paths.entries()) {
    const text = decodeText(contents[at] ?? Buffer.alloc(0));
    for (const { name } of await mentionsIn(path, text, absent)) absent.delete(name);
  }
  return [...absent];
}

async function usedBy(test: Edit[], names: string[]): Promise<string[]> {
  const wanted = new Set(names);
  const mentions = groupBy(
    await gather(test, (path, text) => mentionsIn(path, text, wanted)),
    ({ name }) => name,
  );
  const testsOwn = await gather(test, async (path, text) => (await outlineOf(path, text)).symbols);
  const looksUpNames = LOOKS_UP_NAMES.test(addedCode(test));
  return names.filter((name) => {
    const roles = new Set(mentions.get(name)?.map(({ role }) => role));
    if (roles.has("field") || testsOwn.some((symbol) => symbol.name === name)) return false;
    return (
      roles.has("member") ||
      (roles.has("bare") && !roles.has("variable")) ||
      (roles.has("quoted") && looksUpNames)
    );
  });
}
