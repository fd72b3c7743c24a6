import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { OUTPUT } from "../records/audit.ts";

/**
 * Gives one audit's folder the answers of another, but for some kinds of order, and the prompts that they cost.
 * Its bugs stay behind: they would be carried over, and then no lever could lose one.
 */
export function copyAnswers(from: string, to: string, except: string[]): void {
  const isKept = (path: string): boolean => !except.includes(kindOf(basename(path)));
  for (const part of [`${OUTPUT.store}/orders`, `${OUTPUT.store}/steps`, "logs"])
    if (existsSync(join(from, part)))
      cpSync(join(from, part), join(to, part), { recursive: true, filter: isKept });
}

/** Of the order that a file or folder is named after. */
export const kindOf = (name: string): string => name.replace(/-[0-9a-f]+(\.\d+\..*)?$/, "");
