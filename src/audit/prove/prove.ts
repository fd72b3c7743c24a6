import { z } from "zod";
import type { Checked, Claims, Examination } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import { type Candidate, loggedTitle } from "../../records/bug.ts";
import { evenBatches, unique } from "../../records/collections.ts";
import { blocks, fence } from "../../records/markdown.ts";
import type { Trial } from "../../records/receipt.ts";
import { clip, count, listSome } from "../../records/text.ts";
import { isShellScript } from "../../survey/languages.ts";
import { isUnder } from "../../workspace/files.ts";
import type { Audit } from "../context.ts";
import { asDuplicate, type Claimed, type Finding } from "../finding.ts";
import type { Toolchain } from "../survey.ts";
import { conventionsOf } from "./conventions.ts";
import instructions from "./prove.md?raw";
import repairInstructions from "./repair.md?raw";
import { retryClaim, trialStep } from "./trial.ts";

const Result = z.object({
  candidate: z.string().max(20).describe("Its name, such as C1"),
  outcome: z.enum(["claimed", "duplicate", "not-a-bug", "could-not-test"]),
  duplicateOf: z
    .string()
    .max(20)
    .nullable()
    .describe("For a duplicate, the claimed candidate whose fix cures it"),
  explanation: z
    .string()
    .trim()
    .min(1)
    .max(4000)
    .describe(
      "For a claim, the cause and what the fix changes, for a maintainer who sees no other candidate. Otherwise, why there is no claim",
    ),
  revival: z.string().max(4000).nullish().describe("If withdrawn, the evidence that would change your mind"),
});
type Result = z.infer<typeof Result>;
const ProveAnswer = z.object({ results: z.array(Result).max(200) });

/** One context proves this many with care, and batches run side by side. */
export const BATCH_SIZE = 6;

/** A candidate to prove, and for a repair the claim that broke the suite. */
interface Task {
  candidate: Candidate;
  failed?: Claimed;
}

export async function proveCandidates(
  audit: Audit,
  toolchain: Toolchain,
  batch: string,
  candidates: Candidate[],
): Promise<Finding[]> {
  const blocked = candidates.flatMap((candidate): Finding[] => {
    const reason = obstacle(audit, toolchain, candidate);
    return reason ? [{ candidate, batch: batch, duplicates: [], status: "not-run", reason }] : [];
  });
  // Neighbours in the code share a batch, where their author can see that two are one.
  const testable = candidates
    .filter((candidate) => !blocked.some((finding) => finding.candidate === candidate))
    .toSorted(byPlace);
  const proved = evenBatches(testable, BATCH_SIZE).map((some, number) =>
    proveBatch(
      audit,
      toolchain,
      `${batch} (${number + 1})`,
      some.map((candidate) => ({ candidate })),
    ),
  );
  return [...(await Promise.all(proved)).flat(), ...blocked];
}

export const repairClaims = (
  audit: Audit,
  toolchain: Toolchain,
  batch: string,
  failed: Claimed[],
): Promise<Finding[]> =>
  proveBatch(
    audit,
    toolchain,
    batch,
    failed.map((finding) => ({ candidate: finding.candidate, failed: finding })),
  );

export const byPlace = ({ location: a }: Candidate, { location: b }: Candidate): number =>
  a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1;

export function runnerFor(
  audit: Audit,
  { runners }: Toolchain,
  path: string,
): (Toolchain["runners"][number] & { advice: string }) | undefined {
  const able = runners.flatMap((used) => {
    const runner = audit.runners.find(({ name }) => name === used.name);
    const covers = used.dir.startsWith(".") || isUnder(used.dir, path);
    return runner && covers && (runner.sources.test(path) || isShellScript(path))
      ? [{ ...used, advice: runner.advice }]
      : [];
  });
  return able.sort((a, b) => b.dir.length - a.dir.length)[0];
}

function obstacle(audit: Audit, toolchain: Toolchain, candidate: Candidate): string | undefined {
  const runner = runnerFor(audit, toolchain, candidate.location.path);
  return runner
    ? runner.problem
    : `No known runner tests ${candidate.location.path}. Set testCommand in proofbook.json.`;
}

async function proveBatch(
  audit: Audit,
  toolchain: Toolchain,
  batch: string,
  tasks: Task[],
): Promise<Finding[]> {
  const named = new Map(tasks.map((task, at) => [`C${at + 1}`, task]));
  const isRepair = tasks.some(({ failed }) => failed);
  const files = unique(tasks.map(({ candidate }) => candidate.location.path));
  const result = await audit.engine.order({
    key: {
      kind: isRepair ? "repair" : "prove",
      version: 1,
      path: batch,
      inputs: tasks.map(({ candidate, failed }) => [
        candidate.fingerprint,
        candidate.expected,
        failed?.claim,
      ]),
    },
    title: `${isRepair ? "Repair the fixes of" : "Prove"} ${count(tasks.length, "candidate")} in ${listSome(files, 2)}`,
    role: "prove",
    access: "write",
    schema: ProveAnswer,
    prompt: () =>
      fill(instructions, {
        advice: blocks(
          ...unique(
            tasks.map(({ candidate }) => runnerFor(audit, toolchain, candidate.location.path)?.advice),
          ),
        ).trimEnd(),
        conventions: conventionsOf(audit),
        candidates: blocks(isRepair && repairInstructions, ...[...named].map(describeTask)),
      }),
    async examine(name, claim, step) {
      const task = named.get(name);
      if (!task)
        return {
          holds: false,
          report: `There is no candidate ${name}. Use one of: ${[...named.keys()].join(", ")}.`,
        };
      return examination(await step(trialStep(audit, toolchain, claim, loggedTitle(task.candidate))));
    },
    check: ({ results }, { claims }) => checkResults([...named.keys()], results, claims),
  });

  const findings = [...named].map(async ([name, { candidate, failed }]): Promise<Finding[]> => {
    const reported = { candidate, batch, duplicates: failed?.duplicates ?? [] };
    if ("failure" in result)
      return [{ ...reported, status: "not-run", reason: `No test was written: ${result.failure}` }];
    const { results, claims } = result.value;
    const { outcome, explanation, revival } = results.get(name) as Result;
    const claim = claims[name];
    if (outcome === "duplicate") return [];
    if (outcome !== "claimed" || !claim) {
      const reason = failed ? `${failed.suite?.reason} It was then withdrawn: ${explanation}` : explanation;
      return [
        { ...reported, status: failed ? "rejected" : "withdrawn", reason, revival: revival ?? undefined },
      ];
    }
    const copies = [...named].filter(
      ([other]) => results.get(other)?.outcome === "duplicate" && results.get(other)?.duplicateOf === name,
    );
    const duplicates = [...reported.duplicates, ...copies.map(([, copy]) => asDuplicate(copy.candidate))];
    return [
      {
        ...reported,
        duplicates,
        explanation,
        suite: null,
        ...(await retryClaim(audit, toolchain, claim, loggedTitle(candidate))),
      },
    ];
  });
  const tried = (await Promise.all(findings)).flat();
  audit.onTried?.(tried);
  return tried;
}

function describeTask([name, { candidate, failed }]: [string, Task]): string {
  const { title, location, intent, expected, actual, reproduction } = candidate;
  const report = { title, location, intent, expected, actual, reproduction };
  return blocks(
    `### ${name}`,
    fence(JSON.stringify(report, null, 1), "json"),
    failed && fence(`${failed.claim.test}${failed.claim.fix}`, "diff"),
    failed && fence(failed.suite?.reason ?? ""),
  );
}

export function examination({ outcome, reason, executions }: Trial): Examination {
  const output = executions.findLast((execution) => execution.output)?.output;
  // A claim that can't run here is kept, so that the next audit can try it without another order.
  if (outcome === "not-run") return { holds: true, report: `Saved, but it could not be run: ${reason}` };
  if (outcome === "red-then-green" || outcome === "reproduced") return { holds: true, report: reason };
  return { holds: false, report: output ? `${reason}\n\n${clip(output, 3000)}` : reason };
}

function checkResults(
  names: string[],
  given: Result[],
  claims: Claims,
): Checked<{ results: Map<string, Result>; claims: Claims }> {
  const results = new Map(given.map((result) => [result.candidate, result]));
  const problems = names.flatMap((name) => {
    const result = results.get(name);
    if (!result) return [`${name} has no result. Give one for each candidate.`];
    if (result.outcome === "claimed" && !claims[name]) {
      return [
        `${name} is marked as claimed, but no claim of it has held. Write its test and fix in the workspace, and run the claim command.`,
      ];
    }
    const isOrphan =
      result.outcome === "duplicate" && results.get(result.duplicateOf ?? "")?.outcome !== "claimed";
    return isOrphan
      ? [`${name} is marked as a duplicate, so duplicateOf must name a candidate that you claimed.`]
      : [];
  });
  const strangers = [...results.keys()]
    .filter((name) => !names.includes(name))
    .map((name) => `There is no candidate ${name}.`);
  return problems.length || strangers.length
    ? { refused: [...problems, ...strangers] }
    : { value: { results, claims }, dropped: [] };
}
