import { rmSync } from "node:fs";
import { combine } from "../../audit/branches/combine.ts";
import { authorOf, type Copy, haveSameRequirements } from "../../audit/branches/copies.ts";
import { parentsOf } from "../../audit/branches/parents.ts";
import { lendPrivateBugs } from "../../audit/branches/private-bugs.ts";
import { highestOf, renamed, renumber, type Side } from "../../audit/branches/renumber.ts";
import { withCommittedCopy } from "../../audit/results/committed.ts";
import { readDispositions, replaceDispositions } from "../../audit/results/dispositions.ts";
import { draftResults } from "../../audit/results/draft.ts";
import { setAside } from "../../audit/results/edits.ts";
import {
  exclusively,
  hashOf,
  peek,
  readLocalRecord,
  readRecord,
  writeOutput,
} from "../../audit/results/folder.ts";
import { checkFiles } from "../../audit/results/integrity.ts";
import { knownBugs, readResults } from "../../audit/results/read.ts";
import { writeDraft } from "../../audit/results/write.ts";
import { type AuditRecord, OUTPUT } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import { placeInside, toJson } from "../../workspace/files.ts";
import { Git, nulSeparated } from "../../workspace/git/git.ts";
import type { Context } from "../context.ts";
import { keepReportCurrent } from "./report.ts";

export interface Merged {
  /** `commit` is the side that knew the bug by its old id. */
  renamed: { from: string; to: string; commit: string }[];
  /** The bugs that only the joining branch had. */
  added: string[];
}

/** Resolves git's conflicts in the output folder from the two branches' commits, and stages the result. */
export async function mergeResults(context: Context, other?: string): Promise<Merged> {
  const { host, guest, base } = await parentsOf(context.project, other);
  const withCopy = <T>(commit: string, use: (copy: Copy) => Promise<T>): Promise<T> =>
    withCommittedCopy(context, commit, (folder) => use(soundCopy(folder, commit)));
  const common = base ? await withCommittedCopy(context, base, readBase) : undefined;

  return withCopy(host, (hostCopy) =>
    withCopy(guest, async (guestCopy) => {
      lendPrivateBugs(context.outputDir, hostCopy, guestCopy, common?.record);
      const [one, another] = [readSide(hostCopy.folder), readSide(guestCopy.folder)];
      const renamings = renumber(one, another, common ? highestOf(common) : 0);
      const merged = combine(renamed(one, renamings.host), renamed(another, renamings.guest), common);
      const author = authorOf(hostCopy, guestCopy, common?.record);
      if (!haveSameRequirements(author.record, hostCopy.record))
        for (const bug of knownBugs(merged.results)) bug.req_id = null;

      const modified = await Git.inFolder(context.outputDir).list(["ls-files", "--modified", "-z"]);
      const paths = await exclusively(context, () =>
        write(context, merged, author, author === hostCopy ? guestCopy : hostCopy, modified),
      );
      await stage(context, paths);
      await keepReportCurrent(context);
      const moves = (renaming: Map<string, string>, commit: string): Merged["renamed"] =>
        [...renaming].map(([from, to]) => ({ from, to, commit }));
      return {
        renamed: [...moves(renamings.guest, guest), ...moves(renamings.host, host)],
        added: merged.added,
      };
    }),
  );
}

const readSide = (folder: string): Side => ({
  results: readResults(folder),
  dispositions: readDispositions(folder),
});

function readBase(folder: string): (Side & { record: AuditRecord }) | undefined {
  const record = readRecord(folder);
  return record && OUTPUT.manifest in record.files ? { ...readSide(folder), record } : undefined;
}

/** Rendering from an edited record would put a fresh seal on the edit. */
function soundCopy(folder: string, commit: string): Copy {
  const record = readRecord(folder);
  const where = `commit ${commit.slice(0, 10)}`;
  if (!record || record.state === "open")
    throw badInput(
      `There is no finished audit in ${where}, so there is nothing to join. Keep the other side's files.`,
    );
  const problem = checkFiles(folder, record).find(({ status }) => status === "fail");
  if (problem)
    throw badInput(`In ${where}, ${problem.message} Abort the merge, and restore it on that branch.`);
  return { folder, record };
}

/** Returns the committed files that it wrote or removed. `modified` differ from what git has staged. */
function write(
  context: Context,
  { results, dispositions }: Side,
  author: Copy,
  other: Copy,
  modified: string[],
): string[] {
  const { outputDir } = context;
  const remove = (path: string): void => rmSync(placeInside(outputDir, path), { force: true });
  const rendered = Object.keys({ ...author.record.files, ...other.record.files });
  // Where both audits wrote the same text, git has merged whatever people made of it.
  const artifacts = Object.keys({ ...author.record.artifacts, ...other.record.artifacts }).filter(
    (path) => author.record.artifacts[path] !== other.record.artifacts[path],
  );
  const replaced = new Set([...rendered, ...artifacts, OUTPUT.dispositions]);
  for (const path of modified)
    if (replaced.has(path) && isUncommittedEdit(outputDir, path, [author, other])) setAside(outputDir, path);
  for (const path of artifacts) {
    const theirs = peek(other.folder, path);
    if (theirs && hashOf(other.folder, path) !== other.record.artifacts[path]) {
      writeOutput(outputDir, path, theirs);
      setAside(outputDir, path);
    }
    const kept = peek(author.folder, path);
    if (kept) writeOutput(outputDir, path, kept);
    else remove(path);
  }
  for (const path of rendered) remove(path);
  const ignored = unique([...author.record.ignored, ...other.record.ignored]).filter(
    (path) => !(path in author.record.artifacts),
  );
  writeOutput(outputDir, OUTPUT.record, toJson({ ...author.record, ignored, files: {} }));
  replaceDispositions(outputDir, dispositions, results.record.private);
  // The ignored artifacts are of one piece with the requirements of the run that wrote them.
  const local = readLocalRecord(outputDir);
  const alike = [author, other].filter(({ record }) => haveSameRequirements(record, author.record));
  const isKept = [results, ...alike].some(({ record }) => record.run.id === local?.run);
  const draft = draftResults(context, results, {
    fresh: {},
    kept: { committed: author.record.artifacts, local: local && isKept ? local.artifacts : {} },
    specified: author.record.specified,
  });
  writeDraft(outputDir, draft);
  return [...rendered, ...artifacts, ...Object.keys(draft.record.files), OUTPUT.record, OUTPUT.dispositions];
}

const hasConflict = (outputDir: string, path: string): boolean =>
  Boolean(peek(outputDir, path)?.includes("<<<<<<<"));

const isUncommittedEdit = (outputDir: string, path: string, copies: Copy[]): boolean =>
  !hasConflict(outputDir, path) &&
  copies.every(({ folder }) => hashOf(folder, path) !== hashOf(outputDir, path));

async function stage({ outputDir }: Context, paths: string[]): Promise<void> {
  // People's own rules in it may still conflict.
  const rules = hasConflict(outputDir, ".gitignore") ? [] : [".gitignore"];
  await Git.inFolder(outputDir).bytes(["update-index", "--add", "--remove", "-z", "--stdin"], {
    input: nulSeparated(unique([...paths, ...rules])),
    runsFilters: true,
  });
}
