import { posix } from "node:path";
import { z } from "zod";
import type { Key } from "../../engine/key.ts";
import { resultName } from "../../engine/step.ts";
import type { Store } from "../../engine/store.ts";
import { fill } from "../../engine/template.ts";
import type { AuditRun } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { sha256 } from "../../records/hash.ts";
import { blocks, fence, prose } from "../../records/markdown.ts";
import { Document, GATHERED_FOLDER, OutsideFile, type Survey } from "../../records/survey.ts";
import { count, listSome, oneLine, printable } from "../../records/text.ts";
import { catalogue, sourcesOf } from "../../survey/documents/catalogue.ts";
import { pinFile } from "../../survey/documents/outside.ts";
import { slashedRelative } from "../../workspace/files.ts";
import type { Audit } from "../context.ts";
import { excerpt } from "../orders/excerpts.ts";
import { writeOutput } from "../results/folder.ts";
import instructions from "./gather.md?raw";

const INTRODUCTION_LINES = 80;
const PATHS_SHOWN = 100;

const Found = z.object({
  title: z.string().trim().min(1).max(200),
  url: z
    .url({ protocol: /^https?$/ })
    .max(250)
    .describe("The page that you copied it from"),
  version: z.string().trim().max(100).nullable().describe("As the document states it"),
  standard: z.boolean().describe("Whether it is a standard that someone outside the project published"),
  text: z.string().trim().min(1).describe("Word for word"),
});
type Found = z.infer<typeof Found>;

const Gathered = z.object({ files: z.array(OutsideFile), documents: z.array(Document) });
type Gathered = z.infer<typeof Gathered>;

const storingKey = (run: AuditRun): Key => ({ kind: "gathered-docs", version: 1, path: "", inputs: run.id });

/** The files that a run's own gathering added to those that it was pinned to. */
export const filesGatheredBy = (store: Store, run: AuditRun): OutsideFile[] =>
  store.read(resultName(storingKey(run)), Gathered)?.files ?? [];

export const isStillGathering = (store: Store, run: AuditRun): boolean =>
  run.gather_docs && !store.read(resultName(storingKey(run)), Gathered);

/** Asks an agent with web access for outside documents, and keeps them in the output folder for later runs too. */
export async function gatherDocuments(audit: Audit, survey: Survey): Promise<Gathered> {
  const { engine, run, project, outputDir } = audit;
  const result = await engine.order({
    key: { kind: "gather-docs", version: 1, path: "", inputs: run.id },
    title: "Gather outside documents from the web",
    role: "explore",
    access: "read",
    schema: z.object({ documents: z.array(Found).max(50) }),
    prompt: () => promptFor(audit, survey),
    check({ documents }) {
      const known = new Set(
        survey.documents.flatMap(({ url, private: isPrivate }) => (isPrivate ? [] : url)),
      );
      const isNew = documents.map(({ url }) => !known.has(url) && Boolean(known.add(url)));
      return {
        value: documents.filter((_, at) => isNew[at]),
        dropped: documents
          .filter((_, at) => !isNew[at])
          .map(({ url }) => `There is a document from ${url} already.`),
      };
    },
  });
  if ("failure" in result) return { files: [], documents: [] };

  const folder = posix.join(slashedRelative(project.dir, outputDir), GATHERED_FOLDER);
  // A step and not an effect, which would bring back a document that the user has read and deleted.
  return engine.step({
    key: storingKey(run),
    title: "Storing the gathered documents",
    schema: Gathered,
    async work() {
      // Other people's texts, which may not be ours to publish.
      writeOutput(outputDir, `${GATHERED_FOLDER}/.gitignore`, "*\n");
      writeOutput(outputDir, `${GATHERED_FOLDER}/README.md`, blocks("# Gathered documents", howToAdopt));
      const files = result.value.map((found) => {
        writeOutput(outputDir, `${GATHERED_FOLDER}/${nameOf(found)}`, fileOf(found, run));
        return pinFile(project, `${folder}/${nameOf(found)}`);
      });
      return {
        files,
        documents: (await catalogue(project, sourcesOf(project, project.dir, [], files))).documents,
      };
    },
    summarise: ({ documents }) =>
      documents.length
        ? `Stored ${count(documents.length, "document")} in ${folder}/. ${howToAdopt}`
        : "No document was gathered.",
  });
}

export const howToAdopt =
  "A model gathered these, and nobody has verified them. Compare each with its URL, then move it to reference_docs/cite/ to adopt it, or delete it.";

function promptFor(audit: Audit, { documents, units }: Survey): string {
  const shared = documents.filter((document) => !document.private);
  const readme = shared.find(({ path }) => /^readme(\.(md|markdown|rst|txt))?$/i.test(path));
  const listed = (items: string[]): string => fence(listSome(items, PATHS_SHOWN) || "none");
  return fill(instructions, {
    introduction: readme
      ? excerpt(audit, { path: readme.path, start: 1, end: INTRODUCTION_LINES })
      : "It has no README.",
    sources: listed(unique(units.flatMap(({ files }) => files))),
    documents: listed(shared.map(({ path, url }) => url ?? path)),
  });
}

function nameOf({ title, url }: Found): string {
  const words = title.toLowerCase().match(/[a-z\d]+/g) ?? ["document"];
  return `${words.join("-").slice(0, 60)}-${sha256(url).slice(0, 6)}.md`;
}

function fileOf({ title, url, version, standard, text }: Found, run: AuditRun): string {
  // The first marker of a name counts, so the text below can't set its own tier or source.
  const markers = { tier: standard ? 2 : 4, url, version, retrieved: run.started_at.slice(0, 10) };
  const lines = Object.entries(markers).flatMap(([name, value]) =>
    value ? `<!-- qpb-${name}: ${oneLine(String(value)).replaceAll(">", "")} -->` : [],
  );
  return blocks(
    lines.join("\n"),
    `# ${prose(title)}`,
    "> Gathered by a model, and not verified against its source.",
    printable(text),
  );
}
