import type { Role } from "../records/survey.ts";
import { decodeText } from "../records/text.ts";
import type { Runner } from "../runners/runner.ts";
import { isRunnerConfig, roleOf } from "../survey/roles.ts";
import { withParser } from "../survey/syntax.ts";
import { isUnder } from "../workspace/files.ts";
import { type Project, toProjectPath } from "../workspace/project.ts";
import { type Change, type Entry, exists, type Snapshots, type Tree } from "../workspace/snapshots.ts";

/** Which half of a claim may change a file. Documents may go with either. */
export type Side = "tests" | "product" | "either";

/** What a change does to each side. A mixed file, such as a manifest, can touch both. */
export interface SidedChange extends Change {
  tests: boolean;
  product: boolean;
  /** It only adds dependencies, which either side may need. */
  shared?: boolean;
  /** The file with only its test side changed. */
  testsOnly: Entry;
}

// Products read text files too, and MDX among the source is a page, so only prose is neutral.
const PROSE = /\.(md|markdown|rst|adoc)$|^(?!(.*\/)?(src|app|pages)\/).*\.mdx$/i;
const NOTICE = /(^|\/)(README|CHANGELOG|CHANGES|NEWS|LICENSE|COPYING)(\.txt)?$/;

// A project that lives under someone's `tests/` folder still has product code.
const localPath = (project: Project, path: string): string =>
  isUnder(project.prefix, path) ? toProjectPath(project, path) : path;

export const roleIn = (project: Project, path: string): Role => roleOf(localPath(project, path));

export function sideOf(project: Project, path: string): Side {
  const local = localPath(project, path);
  const role = roleOf(local);
  if (role === "test" || role === "fixture" || isRunnerConfig(local)) return "tests";
  return role === "docs" && (PROSE.test(local) || NOTICE.test(local)) ? "either" : "product";
}

export async function sidedChanges(
  snapshots: Snapshots,
  runners: readonly Runner[],
  from: Tree,
  to: Tree,
): Promise<SidedChange[]> {
  const sided: SidedChange[] = [];
  for (const change of await snapshots.changes(from, to))
    sided.push(await takeSides(snapshots, runners, change));
  return sided;
}

async function takeSides(
  snapshots: Snapshots,
  runners: readonly Runner[],
  change: Change,
): Promise<SidedChange> {
  const side = sideOf(snapshots.project, change.path);
  const tests = side === "tests";
  if (side === "product" && (await isShared(snapshots, runners, change))) {
    return { ...change, tests: false, product: false, shared: true, testsOnly: change.after };
  }
  const mixed = runners.find(({ mixedFiles }) => mixedFiles?.match.test(change.path))?.mixedFiles;
  // A new or deleted file usually has no other version to take a part from.
  const isDivided = tests
    ? mixed?.alsoAmongTests && exists(change.after)
    : side === "product" && (mixed?.dividesWholeFiles || (exists(change.before) && exists(change.after)));
  if (mixed && isDivided) return divideMixed(snapshots, mixed, change, tests);
  return { ...change, tests, product: side === "product", testsOnly: tests ? change.after : change.before };
}

async function isShared(snapshots: Snapshots, runners: readonly Runner[], change: Change): Promise<boolean> {
  const { path } = change;
  const shared = runners.find(({ sharedFiles }) => sharedFiles?.match.test(path))?.sharedFiles;
  if (!shared) return false;
  const [before, after] = await Promise.all([snapshots.read(change.before), snapshots.read(change.after)]);
  return shared.onlyGains({ path, before: decodeText(before), after: decodeText(after) });
}

async function divideMixed(
  snapshots: Snapshots,
  mixed: NonNullable<Runner["mixedFiles"]>,
  change: Change,
  amongTests: boolean,
): Promise<SidedChange> {
  const { path } = change;
  const [before, after] = [
    decodeText(await snapshots.read(change.before)),
    decodeText(await snapshots.read(change.after)),
  ];
  const { grafted, tests, product } = await withParser(path, (parse) => {
    const graft = (product: string, tests: string): string =>
      mixed.graft({ path, product, tests, amongTests }, parse);
    const grafted = graft(before, after);
    // Grafting a file onto itself gives its normal form, so that layout alone never counts as a change.
    const essence = (text: string): string => mixed.essence?.({ path, text }, parse) ?? text;
    const differsFrom = (text: string): boolean => essence(grafted) !== essence(graft(text, text));
    return { grafted, tests: differsFrom(before), product: differsFrom(after) };
  });
  const testsOnly = !tests
    ? change.before
    : !product
      ? change.after
      : await snapshots.rewrite(change.before, grafted);
  return { ...change, tests, product, testsOnly };
}

/** Splits one change into a claim: the tree with only its test side applied. */
export const withTestSide = (snapshots: Snapshots, from: Tree, changes: SidedChange[]): Promise<Tree> =>
  snapshots.withEntries(
    from,
    changes.filter(({ tests, shared }) => tests || shared).map(({ testsOnly }) => testsOnly),
  );
