import type { Artifact } from "../../records/audit.ts";
import type { Quotation } from "../../records/bug.ts";
import type { Document, Survey } from "../../records/survey.ts";
import { History, historyOf } from "../../survey/documents/history.ts";
import type { Audit } from "../context.ts";
import { type Authority, authorityJudge } from "./authority.ts";
import { documentManifest } from "./document-manifest.ts";
import { gatherDocuments } from "./gather.ts";
import { privacyFilter } from "./private-notes.ts";
import { passageSelector } from "./selection.ts";
import { showPassages } from "./shown.ts";
import { textReader } from "./texts.ts";

const COMMITS_SHOWN = 8;

/** The documents that a run is pinned to. */
export interface Library {
  documents: Document[];
  /** No document can be cited. */
  isCodeOnly: boolean;
  /** Any file that may be quoted, as text. */
  read(path: string): string | undefined;
  /**
   * What the documents say about some code, named by its files and then its symbols: as a prompt shows it, and as
   * its key holds it. Background is shown and not keyed.
   */
  passagesAbout(terms: string[]): { shown: string; inputs: string };
  /** For a located quotation. */
  authorityOf(quotation: Quotation): Authority;
  /** A model's answer without the words that it copied from private notes. Locate its quotations first. */
  withoutPrivate<T>(answer: T): T;
  artifacts(): Record<string, Artifact>;
}

export async function openLibrary(audit: Audit, survey: Survey): Promise<Library> {
  const { run } = audit;
  const gathered = run.gather_docs ? await gatherDocuments(audit, survey) : { files: [], documents: [] };
  const documents = [...survey.documents, ...gathered.documents];
  const citable = documents.filter(({ tier }) => tier <= 2);
  const read = await textReader(audit, survey, documents, [...run.outside, ...gathered.files]);
  const [select, withoutPrivate, history] = await Promise.all([
    passageSelector(audit, survey, documents, read),
    privacyFilter(audit, survey, documents, read),
    readHistory(audit),
  ]);
  return {
    documents,
    isCodeOnly: citable.length === 0,
    read,
    passagesAbout(terms) {
      const { places, inputs } = select(terms);
      return {
        inputs,
        // Only an open order needs it.
        get shown() {
          const commits = history.filter(({ files }) => files.some((file) => terms.includes(file)));
          return showPassages(
            { read },
            documents,
            places,
            commits.slice(0, COMMITS_SHOWN).map(({ summary }) => summary),
          );
        },
      };
    },
    authorityOf: authorityJudge(survey, documents, read),
    withoutPrivate,
    artifacts: () => ({ "formal_docs_manifest.json": documentManifest(run, survey, citable) }),
  };
}

async function readHistory({ engine, project, run }: Audit): Promise<History> {
  const { commit } = run.snapshot;
  if (!commit || !run.with_model) return [];
  return engine.step({
    key: { kind: "history", version: 1, path: "", inputs: commit },
    title: "Reading the commit history",
    schema: History,
    work: () => historyOf(project, commit),
  });
}
