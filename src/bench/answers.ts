import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { listFiles } from "../audit/results/folder.ts";
import { OUTPUT } from "../records/audit.ts";
import { unique } from "../records/collections.ts";
import { badInput } from "../records/failure.ts";
import { listSome } from "../records/text.ts";

/**
 * Gives one audit's folder the answers of another, but for some kinds of order, and the prompts that they cost.
 * Its bugs stay behind: they would be carried over, and then no lever could lose one.
 */
export function copyAnswers(from: string, to: string, except: string[]): void {
  const isKept = (path: string): boolean => !except.includes(kindOf(basename(path)));
  for (const part of [`${OUTPUT.store}/orders`, `${OUTPUT.store}/steps`, OUTPUT.logs])
    if (existsSync(join(from, part)))
      cpSync(join(from, part), join(to, part), { recursive: true, filter: isKept });
}

export function requireKinds(outputDir: string, kinds: string[]): void {
  const present = unique(listFiles(outputDir, OUTPUT.logs).map((path) => kindOf(basename(path))));
  const unknown = kinds.filter((kind) => !present.includes(kind));
  if (unknown.length)
    throw badInput(
      `The baseline has no order of the kind ${listSome(unknown)}. Choose from ${listSome(present, 20)}.`,
    );
}

/** Of the order that a file or folder is named after. */
export const kindOf = (name: string): string => name.replace(/-[0-9a-f]+(\.\d+\..*)?$/, "");
