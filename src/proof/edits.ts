import { structuredPatch } from "diff";
import { decodeText } from "../records/text.ts";
import type { Snapshots } from "../workspace/snapshots.ts";
import type { SidedChange } from "./sides.ts";

/** Lines that one place of a file lost and gained. Line numbers count from 1. */
interface Hunk {
  oldLine: number;
  newLine: number;
  removed: string[];
  added: string[];
}

/** A changed file with its text. */
export interface Edit extends SidedChange {
  oldText: string;
  newText: string;
  hunks: Hunk[];
}

// Past this the diff is not worth its time, and the file counts as rewritten.
const LONGEST_EDIT = 5000;

export async function editsOf(snapshots: Snapshots, changes: SidedChange[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const change of changes) {
    const [oldBytes, newBytes] = await Promise.all([
      snapshots.read(change.before),
      snapshots.read(change.after),
    ]);
    const [oldText, newText] = [decodeText(oldBytes), decodeText(newBytes)];
    edits.push({ ...change, oldText, newText, hunks: hunksBetween(oldText, newText) });
  }
  return edits;
}

function hunksBetween(oldText: string, newText: string): Hunk[] {
  const patch = structuredPatch("", "", oldText, newText, "", "", {
    context: 0,
    maxEditLength: LONGEST_EDIT,
  });
  if (!patch) return [{ oldLine: 1, newLine: 1, removed: oldText.split("\n"), added: newText.split("\n") }];
  return patch.hunks.map(({ oldStart, newStart, lines }) => {
    const marked = (sign: string): string[] =>
      lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
    return { oldLine: oldStart, newLine: newStart, removed: marked("-"), added: marked("+") };
  });
}

export const addedLines = (edit: Edit): string[] => edit.hunks.flatMap(({ added }) => added);
