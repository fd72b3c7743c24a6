import { existsSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { sha256 } from "../../records/hash.ts";
import { decodeText, printable } from "../../records/text.ts";
import { readPlain, type Skip, writeAtomically } from "../../workspace/files.ts";
import type { Project } from "../../workspace/project.ts";
import { convert } from "./convert.ts";
import type { Format } from "./converter.ts";

const TEXT_LIMIT = 16 * 2 ** 20;
/** Its parser can take some hundred times that in memory. */
export const MARKDOWN_LIMIT = 2 * 2 ** 20;
const BINARY_LIMIT = 64 * 2 ** 20;
/** Raised by hand when a converter's lines change. */
export const CONVERSION = 2;

const FORMATS: Record<string, Format> = {
  ".pdf": "pdf",
  ".docx": "docx",
  ".html": "html",
  ".htm": "html",
  ".xhtml": "html",
};

const formatOf = (path: string): Format | undefined => FORMATS[extname(path).toLowerCase()];

/** Whether its lines are those of a conversion, and not those of the file. */
export const isConverted = (path: string): boolean => formatOf(path) !== undefined;
const isMarkdown = (path: string): boolean => /\.(md|markdown|mdx)$/i.test(path);
export const isBinary = (path: string): boolean => /\.(pdf|docx)$/i.test(path);

/** It ignores line endings and a byte order mark, so that another checkout makes no citation stale. */
export const checksumOf = (path: string, bytes: Buffer): string =>
  sha256(isBinary(path) ? bytes : decodeText(bytes));

export function documentBytes(folder: string, path: string): Buffer | Skip {
  const limit = isBinary(path) ? BINARY_LIMIT : isMarkdown(path) ? MARKDOWN_LIMIT : TEXT_LIMIT;
  const bytes = readPlain(folder, path, limit);
  if ("skipped" in bytes || isBinary(path) || !decodeText(bytes).includes("\0")) return bytes;
  return { skipped: "not text, HTML, PDF or DOCX" };
}

/** A document as lines that can be quoted. Each version of a file is converted once. */
export async function documentText(
  { cacheDir }: Project,
  path: string,
  bytes: Buffer,
): Promise<string | Skip> {
  const format = formatOf(path);
  if (!format) return decodeText(bytes);
  const kept = join(cacheDir, "documents", `${checksumOf(path, bytes)}-${CONVERSION}.txt`);
  if (existsSync(kept)) return readFileSync(kept, "utf8");

  const converted = await convert({ format, bytes });
  if (typeof converted !== "string") return converted;
  if (converted.length > TEXT_LIMIT) return { skipped: `more than ${TEXT_LIMIT >> 20} MB of text` };
  const text = printable(converted.replace(/[\u00a0\u2028\u2029]/g, " "));
  writeAtomically(kept, text);
  return text;
}
