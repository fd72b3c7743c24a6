import { applyPatch, type StructuredPatch, structuredPatch } from "diff";
import { filesOfPatch } from "../records/patch.ts";

interface Replacement {
  deletedRegion: Record<"startLine" | "startColumn" | "endLine" | "endColumn", number>;
  insertedContent: { text: string };
}

const PATCH_LIMIT = 64 * 1024;

const pathOf = ({ newFileName = "" }: StructuredPatch): string => newFileName.replace(/^b\//, "");

/** SARIF's first column comes after a byte order mark. */
const withoutMark = (text: string): string => text.replace(/^\uFEFF/, "");

export const filesChangedBy = (patch: string): string[] =>
  patch.length > PATCH_LIMIT ? [] : filesOfPatch(patch).map(pathOf);

/**
 * A patch as replacements in the audited files. Its own line numbers won't do: it may date from an earlier audit.
 * Undefined unless all of it can be said that way, which a new, deleted or binary file can't.
 */
export function editsOf(
  patch: string,
  read: (path: string) => string | undefined,
): { path: string; replacements: Replacement[] }[] | undefined {
  if (patch.length > PATCH_LIMIT) return undefined;
  const edits = filesOfPatch(patch).map((file) => {
    const before = read(pathOf(file));
    const after = before !== undefined && applyPatch(before, file);
    const replacements = after === false ? [] : replacementsOf(withoutMark(before ?? ""), withoutMark(after));
    return { path: pathOf(file), replacements };
  });
  return edits.length && edits.every(({ replacements }) => replacements.length) ? edits : undefined;
}

function replacementsOf(before: string, after: string): Replacement[] {
  const [old, fresh] = [before.split("\n"), after.split(/(?<=\n)/)];
  return structuredPatch("", "", before, after, "", "", { context: 0 }).hunks.map((hunk) => {
    const next = hunk.oldStart + hunk.oldLines;
    // A last line without a line break has no line after it.
    const end =
      next > old.length
        ? { endLine: old.length, endColumn: (old.at(-1)?.length ?? 0) + 1 }
        : { endLine: next, endColumn: 1 };
    return {
      deletedRegion: { startLine: hunk.oldStart, startColumn: 1, ...end },
      insertedContent: { text: fresh.slice(hunk.newStart - 1, hunk.newStart - 1 + hunk.newLines).join("") },
    };
  });
}
