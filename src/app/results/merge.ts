import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { combine } from "../../audit/branches/combine.ts";
import { parentsOf } from "../../audit/branches/parents.ts";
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
  readOptional,
  readRecord,
  writeOutput,
} from "../../audit/results/folder.ts";
import { checkFiles } from "../../audit/results/integrity.ts";
import { readResults } from "../../audit/results/read.ts";
import { writeDraft } from "../../audit/results/write.ts";
import { type AuditRecord, Dormant, OUTPUT } from "../../records/audit.ts";
import { BugsManifest } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import { fingerprint } from "../../records/hash.ts";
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

/** One commit's output folder, laid out apart. */
interface Copy {
  folder: string;
  record: AuditRecord;
}

/** Resolves git's conflicts in the output folder from the two branches' commits, and stages the result. */
export async function mergeResults(context: Context, other?: string): Promise<Merged> {
  const { host, guest, base } = await parentsOf(context.project, other);
  const withCopy = <T>(commit: string, use: (copy: Copy) => Promise<T>): Promise<T> =>
    withCommittedCopy(context, commit, (folder) => use(soundCopy(folder, commit)));
  const common = base && (await withCommittedCopy(context, base, readBase));

  return withCopy(host, (hostCopy) =>
    withCopy(guest, async (guestCopy) => {
      lendPrivateBugs(context, [hostCopy, guestCopy]);
      const [one, another] = [readSide(hostCopy.folder), readSide(guestCopy.folder)];
      const renamings = renumber(one, another, common ? highestOf(common) : 0);
      const merged = combine(
        renamed(one, renamings.host),
        renamed(another, renamings.guest),
        common || undefined,
      );
      // Requirements go together, so they come whole from the host, unless only the guest has written any.
      const isHostIdle =
        fingerprint(hostCopy.record.artifacts) === fingerprint(common ? common.artifacts : {});
      const author = isHostIdle ? guestCopy : hostCopy;
      if (fingerprint(author.record.artifacts) !== fingerprint(hostCopy.record.artifacts))
        for (const { bug } of merged.results.bugs) bug.req_id = null;

      const paths = await exclusively(context, () =>
        write(context, merged, author, isHostIdle ? hostCopy : guestCopy),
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

function readBase(folder: string): (Side & Pick<AuditRecord, "artifacts">) | undefined {
  const record = readRecord(folder);
  return record && OUTPUT.manifest in record.files
    ? { ...readSide(folder), artifacts: record.artifacts }
    : undefined;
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

/** Git never saw the private folder. It belongs to the side that this clone audited. */
function lendPrivateBugs({ outputDir }: Context, copies: Copy[]): void {
  const source = join(outputDir, OUTPUT.private);
  if (!existsSync(source)) return;
  const run = readLocalRecord(outputDir)?.run;
  const ids = [
    ...(readOptional(source, OUTPUT.manifest, BugsManifest)?.records ?? []),
    ...(readOptional(source, OUTPUT.dormant, Dormant) ?? []).map(({ bug }) => bug),
  ].map(({ id }) => id);
  const owner =
    copies.find(({ record }) => record.run.id === run) ??
    copies.find(({ record }) => ids.every((id) => record.private.includes(id)));
  if (!owner)
    throw badInput(
      `${source} holds ids of neither branch, as it does once they are joined. If they are not, move it away while you merge, and keep it: it is those bugs' only copy.`,
    );
  cpSync(source, join(owner.folder, OUTPUT.private), { recursive: true });
  const local = peek(outputDir, OUTPUT.localRecord);
  if (local) writeOutput(owner.folder, OUTPUT.localRecord, local);
}

/** Returns the committed files that it wrote or removed. */
function write(context: Context, { results, dispositions }: Side, author: Copy, other: Copy): string[] {
  const { outputDir } = context;
  const remove = (path: string): void => rmSync(placeInside(outputDir, path), { force: true });
  const rendered = Object.keys({ ...author.record.files, ...other.record.files });
  // Where both audits wrote the same text, git has merged whatever people made of it.
  const artifacts = Object.keys({ ...author.record.artifacts, ...other.record.artifacts }).filter(
    (path) => author.record.artifacts[path] !== other.record.artifacts[path],
  );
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
  const draft = draftResults(context, results);
  writeDraft(outputDir, draft);
  return [...rendered, ...artifacts, ...Object.keys(draft.record.files), OUTPUT.record, OUTPUT.dispositions];
}

async function stage({ outputDir }: Context, paths: string[]): Promise<void> {
  // People's own rules in it may still conflict.
  const rules = peek(outputDir, ".gitignore")?.includes("<<<<<<<") ? [] : [".gitignore"];
  await Git.inFolder(outputDir).bytes(["update-index", "--add", "--remove", "-z", "--stdin"], {
    input: nulSeparated(unique([...paths, ...rules])),
    runsFilters: true,
  });
}
