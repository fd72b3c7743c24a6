import { basename, posix } from "node:path";
import {
  type Artifact,
  type AuditRecord,
  type LocalRecord,
  OUTPUT,
  type Results,
} from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { isDismissed } from "../../records/disposition.ts";
import { sha256 } from "../../records/hash.ts";
import { renderPrivate, renderResults } from "../../report/audit-files.ts";
import { bugNumber } from "../conclude/bug-ids.ts";
import { decided, hashDispositions, readDispositions } from "./dispositions.ts";
import { Authorship, isDocument } from "./edits.ts";
import { inertName, readLocalRecord, readRecord, type Site, sealed } from "./folder.ts";
import { ignoredArtifacts } from "./ignore.ts";
import type { Artifacts } from "./keep.ts";
import { splitPrivate } from "./privacy.ts";
import { knownBugs } from "./read.ts";

/** The output folder as it should be. */
export interface Draft {
  record: AuditRecord;
  local: LocalRecord;
  /** In the order in which to write them. */
  texts: Record<string, string>;
}

type Files = Record<string, Artifact>;

/** Renders results under today's dispositions. Without `newArtifacts`, those in the folder stay as they are. */
export function draftResults(
  { project, outputDir }: Site,
  results: Results,
  newArtifacts?: Artifacts,
): Draft {
  const [previous, previousLocal] = [readRecord(outputDir), readLocalRecord(outputDir)];
  const dispositions = readDispositions(outputDir);
  const { open, hidden } = splitPrivate(decided(results, dispositions), dispositions);

  const here = new Set(knownBugs(results).map(({ id }) => id));
  const elsewhere = results.record.private.filter((id) => !here.has(id));
  const given = mapPaths(newArtifacts?.fresh ?? {}, inertName);
  const summary: Results["record"] = {
    ...results.record,
    private: unique([...elsewhere, ...knownBugs(hidden).map(({ id }) => id)]).sort(),
    highest_bug_number: Math.max(results.record.highest_bug_number, ...[...here].map(bugNumber)),
    ignored: ignoredArtifacts(given, previous?.ignored ?? []),
    specified: (newArtifacts ?? previous)?.specified,
  };

  const authorship = new Authorship(outputDir, previous, previousLocal);
  const withOwnVersions = (files: Files, isArtifact: boolean): Files => {
    const edited = Object.entries(files).filter(
      ([path, { text }]) => isDocument(path, isArtifact) && authorship.isEdited(path, text),
    );
    const copies = edited.map(([path, { text }]) => [`${OUTPUT.generated}/${path}`, { text }]);
    return { ...files, ...Object.fromEntries(copies) };
  };
  const artifacts = withOwnVersions(given, true);
  const kept = newArtifacts?.kept ?? {
    committed: previous?.artifacts,
    local: previousLocal?.run === summary.run.id ? previousLocal.artifacts : {},
  };
  const committedArtifacts = { ...kept.committed, ...hashes(artifacts, true) };
  const undismissed = summary.private.filter((id) => !isDismissed(dispositions[id] ?? {}));
  const shared = { ...results, record: { ...summary, private: undismissed } };
  const names = [...Object.keys(committedArtifacts), ...summary.ignored];
  const files = withOwnVersions(
    {
      ...mapPaths(renderPrivate({ ...shared, ...hidden }), (path) => posix.join(OUTPUT.private, path)),
      ...renderResults({ ...shared, ...open }, { project: basename(project.dir), artifacts: names }),
    },
    false,
  );

  const record = sealed({
    ...summary,
    unproven: open.unproven,
    dispositions: hashDispositions(outputDir),
    files: hashes(files, true),
    artifacts: committedArtifacts,
  });
  const local: LocalRecord = {
    format: 1,
    run: record.run.id,
    seal: record.seal,
    unproven: hidden.unproven,
    dropped: results.dropped,
    files: hashes(files, false),
    artifacts: { ...kept.local, ...hashes(artifacts, false) },
    writing: [],
  };
  const texts = Object.entries({ ...artifacts, ...files }).map(([path, { text }]) => [path, text]);
  return { record, local, texts: Object.fromEntries(texts) };
}

const mapPaths = (files: Files, rename: (path: string) => string): Files =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [rename(path), file]));

const hashes = (files: Files, committed: boolean): Record<string, string> =>
  Object.fromEntries(
    Object.entries(files)
      .filter(([, file]) => Boolean(file.committed) === committed)
      .map(([path, { text }]) => [path, sha256(text)]),
  );
