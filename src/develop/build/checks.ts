import { applyProjectChecks, type CheckResult } from "../../proof/project-checks.ts";
import { sidedChanges, withTestSide } from "../../proof/sides.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Job } from "../job.ts";
import type { Refusal } from "./change-order.ts";

/** Runs the project's checks on a change to its tests. Whatever else the formatter does is left out. */
export async function checkTests(
  job: Job,
  base: Tree,
  handedIn: Tree,
): Promise<{ tree: Tree; results: CheckResult[] }> {
  const { snapshots, runners, labAt } = job.workshop;
  const { tree, results } = await applyProjectChecks(await labAt(base), handedIn);
  const changes = await sidedChanges(snapshots, runners, base, tree);
  return { tree: await withTestSide(snapshots, base, changes), results };
}

export function brokenCheck(results: CheckResult[]): Refusal | undefined {
  const failed = results.find(({ outcome }) => outcome === "failed");
  return (
    failed && { refused: `\`${failed.name}\` passed before your change, and now fails:\n${failed.output}` }
  );
}

/** What checks that were failing already have to say about a change. */
export const complaintsOf = (results: CheckResult[]): string[] =>
  results.flatMap(({ name, added = [] }) => added.map((complaint) => `${name}: ${complaint}`));
