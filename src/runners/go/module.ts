import { posix } from "node:path";
import { groupBy } from "../../records/collections.ts";
import type { Package } from "../package.ts";

// The go command passes over these folders and files. A folder named `vendor` may itself be a package.
const UNSEEN = /(^|\/)(testdata\/|vendor\/.*\/|[._])/;
const TEST_FUNCTION = /^func\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gmu;

export const isTestFile = (file: string, pkg: Package): boolean =>
  file.endsWith("_test.go") && !UNSEEN.test(file) && !/(^|\/)testdata(\/|$)/.test(pkg.dir);

/** The module's test files by folder. Nested modules are suites of their own. */
export function testFolders(pkg: Package): Map<string, string[]> {
  const nested = pkg.files
    .filter((file) => file.endsWith("/go.mod"))
    .map((file) => `${posix.dirname(file)}/`);
  const own = pkg.files.filter(
    (file) => isTestFile(file, pkg) && !nested.some((dir) => file.startsWith(dir)),
  );
  return groupBy(own, posix.dirname);
}

/** The file that declares each test function. Go's report names only the package. */
export const declaredTests = (pkg: Package, files: string[]): Map<string, string> =>
  new Map(
    files.flatMap((file) =>
      [...(pkg.read(file) ?? "").matchAll(TEST_FUNCTION)].map(([, name = ""]) => [name, file] as const),
    ),
  );

/** The lines of a go.mod or go.work file as words, each starting with its verb, also inside a block. */
function directivesOf(text = ""): string[][] {
  let block: string | undefined;
  return text.split("\n").flatMap((line) => {
    const words = (line.replace(/(^|\s)\/\/.*/, "").match(/"[^"]*"|[()]|[^\s()]+/g) ?? []).map((word) =>
      word.replaceAll('"', ""),
    );
    if (words[1] === "(" || words[0] === ")") block = words.includes(")") ? undefined : words[0];
    else if (words.length) return [block ? [block, ...words] : words];
    return [];
  });
}

export const importPathOf = (pkg: Package, folder: string): string =>
  posix.join(directivesOf(pkg.read("go.mod")).find(([verb]) => verb === "module")?.[1] ?? "", folder);

/** The folders, from the repository's root, that a file uses or puts in a module's place. */
const foldersNamedIn = (pkg: Package, file: string): string[] =>
  directivesOf(pkg.read(file))
    .filter((words) => words[0] === "use" || (words[0] === "replace" && words.at(-1)?.startsWith(".")))
    .map((words) => posix.join("/", pkg.dir, words.at(-1) ?? "").replace(/^\/|\/$/g, ""));

function workspaceModules(pkg: Package): string[] | undefined {
  const workspace = pkg.lineage.find((folder) => folder.has("go.work"));
  return workspace && foldersNamedIn(workspace, "go.work");
}

/** Go refuses to work in a module that stands under a go.work file which leaves it out. */
export const isLeftOutOfWorkspace = (pkg: Package): boolean =>
  workspaceModules(pkg)?.includes(pkg.dir) === false;

export const siblingModules = (pkg: Package): string[] => [
  ...foldersNamedIn(pkg, "go.mod"),
  ...(isLeftOutOfWorkspace(pkg) ? [] : (workspaceModules(pkg) ?? [])),
];

/** Whether a change to go.mod only requires new modules. Checksums never decide what is built. */
export function onlyGains({ path, before, after }: { path: string; before: string; after: string }): boolean {
  if (path.endsWith(".sum")) return true;
  const old = directivesOf(before);
  const isNew = ([verb, module]: string[]): boolean =>
    verb === "require" && !old.some((words) => words[0] === verb && words[1] === module);
  const canonical = (directives: string[][]): string => directives.map(String).sort().join("\n");
  return canonical(old) === canonical(directivesOf(after).filter((words) => !isNew(words)));
}
