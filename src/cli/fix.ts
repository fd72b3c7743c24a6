import { statSync } from "node:fs";
import { openContext } from "../app/context.ts";
import { type FixRequest, fix } from "../app/results/fix.ts";
import { EXIT } from "../records/failure.ts";
import { count } from "../records/text.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import { whileShowing } from "./progress.ts";
import type { Response } from "./respond.ts";

const OUTCOMES = {
  passed: "passed",
  failed: "FAILED",
  "failed-before": "fails, as it did before",
  "not-run": "could not run",
};

export async function fixCommand(
  words: string[],
  flags: CommonFlags & Omit<FixRequest, "ids"> & { dir: string },
): Promise<Response> {
  // Every other command takes the project's folder first.
  const [first = ""] = words;
  const namesFolder =
    !/^(bug-?)?\d/i.test(first) && statSync(first, { throwIfNoEntry: false })?.isDirectory();
  const context = await openContext(namesFolder ? first : flags.dir, overridesFrom(flags));
  const result = await whileShowing("Applying the fixes and testing them together", () =>
    fix(context, { ...flags, ids: words.slice(namesFolder ? 1 : 0) }),
  );
  const { branch, applied, leftOut, passedOver, suite, checks, formatted } = result;
  const lines = [
    branch
      ? `The branch ${branch} holds ${count(applied.length, "bug")}, a commit each${formatted ? ", and one by the project's formatter" : ""}. ${suite}`
      : "Nothing was applied, so there is no branch.",
    ...applied.map(({ id, title }) => `  ${id}  ${title}`),
    ...(leftOut.length ? ["", "Left out:", ...leftOut.map(({ id, reason }) => `  ${id}  ${reason}`)] : []),
    ...(passedOver.length
      ? [
          "",
          `Taken only if you name them: ${passedOver.map(({ id, reason }) => `${id} (${reason})`).join(", ")}.`,
        ]
      : []),
    ...(branch
      ? [
          "",
          checks.length
            ? "The project's own checks:"
            : "The project has no formatter, linter or type check that proofbook recognises.",
        ]
      : []),
    ...checks.flatMap(({ name, outcome, output, added = [] }) => [
      `  ${name}: ${OUTCOMES[outcome]}${added.length ? `, and has ${count(added.length, "new complaint")}:` : ""}`,
      ...added.map((complaint) => `    ${complaint}`),
      ...(outcome === "failed" ? [output.replace(/^/gm, "    ")] : []),
    ]),
    ...(branch
      ? ["", `Next: review it with \`git log -p HEAD..${branch}\`, then \`git merge ${branch}\`.`]
      : []),
  ];
  return {
    data: result,
    lines,
    exitCode: leftOut.length || checks.some(({ outcome }) => outcome === "failed") ? EXIT.refused : EXIT.done,
  };
}
