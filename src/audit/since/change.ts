import type { Base, Change, ChangedFile } from "../../records/change.ts";
import { unique } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import { decodeText } from "../../records/text.ts";
import { type Definition, outlineOf } from "../../survey/outline.ts";
import { roleOf } from "../../survey/roles.ts";
import { isUnder } from "../../workspace/files.ts";
import { importCommit, resolveCommit } from "../../workspace/git/commits.ts";
import { Git } from "../../workspace/git/git.ts";
import { type Project, toProjectPath } from "../../workspace/project.ts";
import { type Entry, exists, type Snapshots, type Tree } from "../../workspace/snapshots.ts";

type Lines = ChangedFile["lines"];

const PARSED_LIMIT = 2 ** 20;
const DEEPEN = "This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";
/** Callers name the class, not these. */
const UNSPOKEN = /^(constructor|initialize|new|__\w+__)$/;
const ASSIGNED = /^(?:#define\s+([\w$]+)|(?=[^=]*=)[^=(]*?(?<![\w$])([\w$]+)\s*(?::[^=]*)?=)/;
const IN_PACKAGES = /\.(go|java)$/;
const PACKAGE = /^package\s+(?:\w+\.)*(\w+)\s*(?:;|\/\/|$)/m;
const GO_DECLARED = /^(?:const|var)\s+(?:(\w+)|\()/;

/** Where HEAD parted from `ref`, as a pull request shows it. */
export async function findBase(project: Project, ref: string): Promise<Base> {
  if (!project.inGit) throw badInput(`--since needs git, and ${project.dir} is in no repository.`);
  const git = Git.inFolder(project.root);
  const named = await resolveCommit(project, ref);
  const commit = named && (await git.ask(["merge-base", named, "HEAD"]));
  if (commit) return { ref, commit };

  const isShallow = (await git.ask(["rev-parse", "--is-shallow-repository"])) === "true";
  if (named) throw badInput(`HEAD and ${ref} share no commit here. ${isShallow ? DEEPEN : "Name another."}`);
  if (await resolveCommit(project, `origin/${ref}`))
    throw badInput(`There is no commit "${ref}" here. Use --since origin/${ref}.`);
  throw badInput(
    `There is no commit "${ref}" here. Check the name, or fetch it with \`git fetch origin BRANCH:refs/remotes/origin/BRANCH\`.${isShallow ? ` ${DEEPEN}` : ""}`,
  );
}

export async function readChange(snapshots: Snapshots, base: Base, tree: Tree): Promise<Change> {
  const { project } = snapshots;
  const files: ChangedFile[] = [];
  for (const change of await snapshots.changes(await importCommit(snapshots, base.commit), tree)) {
    const { before, after } = change;
    if (before.blob === after.blob || (project.prefix && !isUnder(project.prefix, change.path))) continue;
    const path = toProjectPath(project, change.path);
    const [removed, added] = await linesChanged(snapshots, before, after);
    const isCode = roleOf(path) === "code";
    const textOf = async (entry: Entry): Promise<string> => {
      const bytes = await snapshots.read(entry);
      return bytes.length > PARSED_LIMIT ? "" : decodeText(bytes);
    };
    const [then, now] = isCode ? [await textOf(before), await textOf(after)] : ["", ""];
    const names = isCode
      ? unique([...(await namesAt(path, then, removed)), ...(await namesAt(path, now, added))])
      : [];
    const packaged = IN_PACKAGES.test(path) ? ((then || now).match(PACKAGE)?.[1] ?? "") : undefined;
    const lines = added.map(({ start, end }) => ({ start, end: Math.max(start, end) }));
    if (lines.length) files.push({ path, lines, names, package: packaged, isDeleted: !exists(after) });
  }
  return { ...base, files };
}

/** On each side. A stretch that ends before it starts has no line on that side. */
async function linesChanged(snapshots: Snapshots, before: Entry, after: Entry): Promise<[Lines, Lines]> {
  const whole = [{ start: 1, end: Number.MAX_SAFE_INTEGER }];
  if (!exists(before) || !exists(after)) return [whole, whole];
  const flags = ["--unified=0", "--text", "--ignore-cr-at-eol"];
  const patch = await snapshots.git.text(["diff", ...flags, before.blob, after.blob]);
  const hunks = [...patch.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)];
  const side = (group: number): Lines =>
    hunks.map((hunk) => {
      const start = Math.max(1, Number(hunk[group]));
      return { start, end: start + Number(hunk[group + 1] ?? 1) - 1 };
    });
  return [side(1), side(3)];
}

/** The names by which other code would reach these lines. */
async function namesAt(path: string, text: string, stretches: Lines): Promise<string[]> {
  const { symbols } = await outlineOf(path, text);
  const lines = text.split("\n");
  const names = new Set<string | undefined>();
  for (const { start, end } of stretches) {
    for (let line = start; line <= Math.min(end, lines.length); line++) {
      if (!lines[line - 1]?.trim()) continue;
      const around = symbols.filter((symbol) => symbol.start <= line && line <= symbol.end);
      names.add(around.length ? spokenName(around) : constantAt(path, lines, line));
    }
  }
  return [...names].filter((name) => name !== undefined);
}

/** The function or method, and not one nested in it; outside any, the type. */
function spokenName(around: Definition[]): string | undefined {
  const outermost = around.find(({ owner }) => owner !== undefined);
  if (!outermost) return around.at(-1)?.name;
  return UNSPOKEN.test(outermost.name) ? outermost.owner || undefined : outermost.name;
}

/** What the top-level statement around a line assigns. */
function constantAt(path: string, lines: string[], line: number): string | undefined {
  let first = line;
  while (first > 1 && !/^[^\s)\]}]/.test(lines[first - 1] ?? "")) first--;
  // Go puts the type after the name, and declares many names in one block.
  const declared = path.endsWith(".go") && lines[first - 1]?.match(GO_DECLARED);
  if (declared)
    return (
      declared[1] ??
      lines
        .slice(first, line)
        .findLast((text) => /^\t\w/.test(text))
        ?.match(/\w+/)?.[0]
    );
  const [, macro, variable] = lines[first - 1]?.slice(0, 300).match(ASSIGNED) ?? [];
  return macro ?? variable;
}
