import type { Symptom } from "../records/receipt.ts";
import type { TestResult } from "../runners/execute.ts";
import { blockage, type Surroundings } from "./blockage.ts";
import { type NewNames, namesIn } from "./new-symbols.ts";
import { describeFailure } from "./witnesses.ts";

/** What a failure without the fix amounts to. */
type Redness =
  | { is: "red" }
  /** Something that only the fix adds is missing. That is red for a feature alone. */
  | { is: "missing"; reason: string }
  /** The test lacks something that the user can grant or start. */
  | { is: "blocked"; reason: string }
  | { is: "not-red"; reason: string };

export interface RedContext extends Surroundings {
  symptom: Symptom;
  newNames: NewNames;
  /** Whether a frame in this file is the target's own code. */
  isProduct(path: string): boolean;
}

const NO_SUCH_NAME =
  /(?<![\p{L}\p{N}_$])[\p{L}\p{N}_$]+\)?(?= is not (a function|a constructor|defined))|(?<=(no attribute|keyword argument|name) ')[\p{L}\p{N}_]+/gu;

export const usesNewName = (name: string): string =>
  `The test uses \`${name}\`, which only the fix adds. Show the bug through what exists today.`;

export function judgeRed(result: TestResult, context: RedContext): Redness {
  const { symptom, newNames, isProduct } = context;
  const { kind = "crash", message = "", frames = [] } = result.failure ?? {};
  const failure = describeFailure(result);
  const blocked = blockage(result, context);
  if (blocked) return { is: "blocked", reason: blocked };

  // An assertion may wrap the error, and the test may build the name at run time.
  const lacking =
    frames[0] && isProduct(frames[0]) ? [] : (message.match(NO_SUCH_NAME) ?? []).flatMap(namesIn);
  const needed = newNames.used[0] ?? lacking.find((name) => newNames.all.includes(name));
  if (needed) return { is: "missing", reason: usesNewName(needed) };
  switch (kind) {
    case "assertion":
      return { is: "red" };
    case "load":
      return {
        is: "missing",
        reason: `${failure} does not load, build or set up, so it shows nothing about the bug.`,
      };
    case "timeout":
      return symptom === "hang"
        ? { is: "red" }
        : { is: "not-red", reason: `${failure} timed out. If the bug is a hang, declare that symptom.` };
    case "crash":
      return symptom === "crash"
        ? { is: "red" }
        : {
            is: "not-red",
            reason: `${failure} died before it reported. If the bug is a crash, declare that symptom.`,
          };
    case "error":
      if (frames[0] !== undefined && isProduct(frames[0])) return { is: "red" };
      return {
        is: "missing",
        reason: `${failure} fails with an error of the test's own, not one from the target's code. Assert on the wrong value instead.`,
      };
  }
}
