import { badInput } from "../records/failure.ts";
import { decodeText } from "../records/text.ts";
import { readInput } from "../workspace/files.ts";
import { type Address, isRef, parseAddress } from "./address.ts";
import { DEFAULT_REF } from "./job.ts";

export interface Listed extends Address {
  ref: string;
}

export interface List {
  repositories: Listed[];
  /** The numbers of the lines that were taken for a title or column names. */
  headings: number[];
}

const SIZE_LIMIT = 8 * 2 ** 20;
const PROBLEMS_SHOWN = 5;
/** A quoted word, or one that ends at a space or at a spreadsheet's separator. */
const WORD = /"([^"]*)"|[^\s,;]+/g;

export const readList = (file: string): List =>
  parseList(decodeText(readInput(file, "list of repositories", SIZE_LIMIT)), file);

/** A repository on each line: its address, then perhaps a ref. One bad line refuses the whole list. */
export function parseList(text: string, file: string): List {
  const list: List = { repositories: [], headings: [] };
  const problems: string[] = [];
  for (const [at, line] of text.split(/[\r\n]/).entries()) {
    const words = wordsOf(line);
    if (words.length === 0) continue;
    const listed = parseLine(words);
    if ("url" in listed) list.repositories.push(listed);
    else if (list.repositories.length === 0 && isHeading(words)) list.headings.push(at + 1);
    else if (problems.push(`${file}, line ${at + 1}: ${listed.problem}.`) === PROBLEMS_SHOWN) break;
  }
  if (problems.length) throw badInput([...problems, "Nothing was submitted."].join("\n"));
  if (list.repositories.length === 0)
    throw badInput(
      `${file} names no repository. Give a git address on each line, and perhaps a ref after it.`,
    );
  return list;
}

function wordsOf(line: string): string[] {
  const words = [...line.matchAll(WORD)].map(([bare, quoted]) => (quoted ?? bare).trim()).filter(Boolean);
  const comment = words.findIndex((word) => word.startsWith("#"));
  return comment < 0 ? words : words.slice(0, comment);
}

/** Nothing in it looks like an attempt at an address. */
const isHeading = (words: string[]): boolean =>
  !/[/:@]\S/.test(words[0] ?? "") &&
  words.every((word) => !word.includes("://") && "problem" in parseAddress(word));

function parseLine([given = "", ref = DEFAULT_REF, ...rest]: string[]): Listed | { problem: string } {
  const address = parseAddress(given);
  if ("problem" in address) return address;
  if (rest.length) return { problem: "Give only an address and a ref. Quote an address that holds , or ;" };
  return isRef(ref) ? { ...address, ref } : { problem: "The ref is not a branch, a tag or a commit" };
}
