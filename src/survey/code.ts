import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import type { Scope } from "../records/settings.ts";
import type { Survey } from "../records/survey.ts";
import { decodeText } from "../records/text.ts";
import { readPlain, type Skip } from "../workspace/files.ts";
import type { Project } from "../workspace/project.ts";
import { importResolver } from "./imports.ts";
import { leadsFrom } from "./leads/leads.ts";
import { Memory } from "./memory.ts";
import { BACKLOG, Readers } from "./readers.ts";
import type { Reading } from "./reading.ts";
import { skipRule } from "./scope.ts";
import { buildUnits, type SourceFile } from "./units.ts";

const SOURCE_LIMIT = 2 ** 20;
const LONGEST_AVERAGE_LINE = 300;
const GENERATED_MARK = /@generated\b|generated\b.{0,80}\bdo not (edit|modify)/is;

type Parsed = Reading & { path: string; lines: number };

export interface Code extends Pick<Survey, "units" | "leads" | "skipped"> {
  /** The files that were read. */
  sources: string[];
  tests: string[];
}

/** Reads the source files in `folder`, and gives those that prove to be generated that role. */
export async function surveyCode(
  project: Project,
  folder: string,
  files: Survey["files"],
  scope: Scope,
): Promise<Code> {
  const [memory, readers] = [new Memory(project, "files"), new Readers()];
  const skipReason = skipRule(scope);

  const read = async (file: Survey["files"][number]): Promise<Parsed | Skip | undefined> => {
    const { path, role } = file;
    const reason = skipReason(path, role);
    if (reason) return { skipped: reason };
    if (!(role === "code" || role === "skill-tool" || role === "test")) return undefined;
    // Parsing never yields by itself, which would freeze progress and let our locks go stale.
    await nextTurn();
    const isTest = role === "test";
    const text = readText(folder, path);
    if (typeof text !== "string") return isTest ? undefined : text;
    if (!text.trim()) return undefined;
    const lines = countLines(text.trimEnd());
    if (!isTest && (GENERATED_MARK.test(text.slice(0, 400)) || text.length / lines > LONGEST_AVERAGE_LINE)) {
      file.role = "generated";
      return { skipped: "generated" };
    }
    const reading = await memory.recall([path, role, text], () => readers.read({ path, text, isTest }));
    return { path, lines, ...reading };
  };
  const outcomes = await pLimit(BACKLOG + 1)
    .map(files, read)
    .finally(() => readers.close());
  memory.save();

  const [sources, tests]: [Parsed[], Parsed[]] = [[], []];
  const skipped: Survey["skipped"] = [];
  for (const [at, { path, role }] of files.entries()) {
    const outcome = outcomes[at];
    if (outcome && "skipped" in outcome) skipped.push({ path, reason: outcome.skipped });
    else if (outcome) (role === "test" ? tests : sources).push(outcome);
  }

  const pathsOf = (parsed: Parsed[]): string[] => parsed.map(({ path }) => path);
  const resolve = importResolver(pathsOf(sources));
  const linked = (file: Parsed): SourceFile => ({ ...file, imports: resolve(file.path, file.imports) });
  return {
    units: buildUnits(sources.map(linked), tests.map(linked)),
    leads: leadsFrom(sources.flatMap(({ facts }) => facts ?? [])),
    skipped,
    sources: pathsOf(sources),
    tests: pathsOf(tests),
  };
}

function readText(folder: string, path: string): string | Skip {
  const bytes = readPlain(folder, path, SOURCE_LIMIT);
  if ("skipped" in bytes) return bytes;
  const text = decodeText(bytes);
  return text.includes("\0") ? { skipped: "not text" } : text;
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
