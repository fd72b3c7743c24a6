import { posix } from "node:path";
import { listSome } from "../records/text.ts";
import { isUnder } from "../workspace/files.ts";
import type { Supplies } from "../workspace/sandbox/supplies.ts";
import { exists, isLink } from "../workspace/snapshots.ts";
import type { Edit } from "./edits.ts";

/** Why a claim's patches overstep their roles, if they do. Decided from the text alone, before any run. */
export function breachOfRoles(test: Edit[], fix: Edit[] | undefined, supplies: Supplies): string | undefined {
  const paths = (edits: Edit[], keep: (edit: Edit) => boolean): string =>
    listSome(edits.filter(keep).map(({ path }) => path));
  const all = [...test, ...(fix ?? [])];

  if (test.length === 0) return "The test patch changes nothing. Add a test that fails because of the bug.";
  if (fix?.length === 0) return "The fix changes nothing.";
  const product = paths(test, (edit) => edit.product);
  if (product)
    return `The test patch changes product code (${product}). Keep it to test files and fixtures, and move the rest to the fix.`;
  const tests = paths(fix ?? [], (edit) => edit.tests);
  if (tests)
    return `The fix changes a test, helper, fixture or runner configuration (${tests}). Move that to the test patch.`;
  const installed = paths(all, ({ path }) =>
    [...supplies.folders, ...supplies.files].some((own) => isUnder(own, path)),
  );
  if (installed)
    return `The claim changes ignored or installed files (${installed}). Change their source instead.`;
  const links = paths(all, (edit) => exists(edit.after) && isLink(edit.after) && leavesTree(edit));
  if (links) return `The claim adds a link that leads out of the project (${links}).`;
  return undefined;
}

/** A `..` after a name may climb out of wherever another link leads. */
const leavesTree = ({ path, newText }: Edit): boolean =>
  posix.isAbsolute(newText) ||
  newText
    .replace(/^(\.{1,2}(\/+|$))+/, "")
    .split("/")
    .includes("..") ||
  isUnder("..", posix.join(posix.dirname(path), newText));
