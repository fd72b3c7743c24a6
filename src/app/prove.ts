import { proveAll } from "../proof/prove.ts";
import { proveRange, type RangeResult, readRange } from "../proof/range.ts";
import { badInput } from "../records/failure.ts";
import type { Receipt, Symptom } from "../records/receipt.ts";
import { readInput } from "../workspace/files.ts";
import { type Context, openLab } from "./context.ts";

export interface ProveRequest {
  test?: string;
  fix?: string;
  range?: string;
  symptom: Symptom;
}

const PATCH_LIMIT = 16 * 2 ** 20;

export async function prove(
  context: Context,
  { test, fix, range, symptom }: ProveRequest,
): Promise<Receipt | RangeResult> {
  const { snapshots } = context;
  if (range !== undefined && test === undefined && fix === undefined) {
    const commits = await readRange(snapshots, range);
    return proveRange(await openLab(context, commits.from, await snapshots.take()), commits, symptom);
  }
  if (test === undefined || range !== undefined)
    throw badInput("Give either --test PATCH, with or without --fix PATCH, or --range A..B.");
  const claim = {
    test: readPatch(test),
    fix: fix === undefined ? undefined : readPatch(fix),
    symptom,
    isForeign: true,
  };
  const [receipt] = await proveAll(await openLab(context, await snapshots.take()), [claim]);
  return receipt as Receipt;
}

function readPatch(path: string): Buffer {
  const patch = readInput(path, "patch", PATCH_LIMIT);
  const text = patch.toString("latin1").replaceAll("\0", "");
  if (text.trim() && !/(\+\+\+|diff --git) /.test(text))
    throw badInput(`${path} is not a patch. Make one with \`git diff\`.`);
  return patch;
}
