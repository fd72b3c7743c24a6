import { z } from "zod";
import { WORK } from "../../engine/order.ts";
import type { StepSpec } from "../../engine/step.ts";
import { applyClaim } from "../../proof/claim.ts";
import type { StoredClaim } from "../../records/receipt.ts";
import { submoduleChanged } from "../../workspace/git/branches.ts";
import { ServiceDown } from "../../workspace/sandbox/endpoints.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Job } from "../job.ts";
import { keep } from "../trees.ts";

/** Why some work does not hold. One that `mayPass` depends on luck or on the machine, and is not remembered. */
export const Refusal = z.object({ refused: z.string(), mayPass: z.boolean().optional() });
export type Refusal = z.infer<typeof Refusal>;

/** Work that holds. `tree` is what was handed in, after the project's formatter. */
export const Held = z.object({ tree: z.string(), report: z.string() });
export type Held = z.infer<typeof Held>;

/** The program's checks of some work. */
export interface Judge<V extends Held> {
  schema: z.ZodType<V>;
  rule(tree: Tree): Promise<V | Refusal>;
}

export const Report = z.object({
  outcome: z.enum(["done", "blocked"]),
  explanation: z
    .string()
    .describe("What you did or, if you are blocked, what the user must decide or change"),
});
type Report = z.infer<typeof Report>;

interface ChangeOrder<V extends Held, A extends Report> {
  kind: string;
  /** Starts with the task's name, if it is for one. */
  place: string;
  /** All that the prompt and the judge depend on. */
  inputs: unknown;
  title: string;
  from: Tree;
  prompt(): string;
  judge: Judge<V>;
  answer: z.ZodType<A>;
  /** What is wrong with an answer, given what the program saw. */
  objections?(answer: A, verdict: V): string[];
}

export type Stuck = { stuck: string };

/** Has a model change the code. What it says counts for nothing until the judge has passed what it did. */
export async function changeOrder<V extends Held, A extends Report>(
  job: Job,
  order: ChangeOrder<V, A>,
): Promise<{ verdict: V; answer: A } | Stuck> {
  const { kind, place, from, title, judge } = order;
  const inputs = [from, order.inputs];
  const ruling = (work: StoredClaim): StepSpec<V | Refusal> => ({
    ...rulingStep(job, [kind, inputs, work], judge, async () => {
      const claim = await applyClaim(job.snapshots, from, work);
      return "problem" in claim ? { refused: claim.problem } : (claim.green ?? claim.red);
    }),
    isFailure: (verdict) => "refused" in verdict && verdict.mayPass === true,
  });
  const result = await job.engine.order<A, { verdict: V; answer: A } | Stuck>({
    key: job.key(`${job.phase.step}-${kind}`, place, inputs),
    title,
    role: "develop",
    access: "change",
    tree: from,
    schema: order.answer,
    prompt: order.prompt,
    async examine(_, work, step) {
      const verdict = await step(ruling(work));
      return "refused" in verdict
        ? { holds: false, report: verdict.refused }
        : { holds: true, report: verdict.report };
    },
    check(answer, { claims, fault = "No work was handed in." }) {
      if (answer.outcome === "blocked")
        return { value: { stuck: `Its author says: ${answer.explanation}` }, dropped: [] };
      const verdict = claims[WORK] && job.recall(ruling(claims[WORK]));
      if (!verdict || "refused" in verdict) return { refused: [fault] };
      const refused = order.objections?.(answer, verdict) ?? [];
      return refused.length ? { refused } : { value: { verdict, answer }, dropped: [] };
    },
  });
  return "failure" in result ? { stuck: result.failure } : result.value;
}

/** The judge's ruling on work from anywhere: an order, an audit, or the user's own hands. */
export function rulingStep<V extends Held>(
  job: Job,
  inputs: unknown,
  judge: Judge<V>,
  fetch: () => Promise<Tree | Refusal>,
): StepSpec<V | Refusal> {
  return {
    key: job.key("ruling", "", inputs),
    title: "Checking the work",
    schema: z.union([Refusal, judge.schema]),
    runsTests: true,
    async work() {
      const tree = await fetch();
      if (typeof tree !== "string") return tree;
      const submodule = await submoduleChanged(job.snapshots, job.phase.head.base, tree);
      if (submodule)
        return {
          refused: `It changes the submodule ${submodule}, which is another repository. Leave that as it is.`,
        };
      const verdict = await judge.rule(tree).catch((error): Refusal => {
        if (error instanceof ServiceDown) return { refused: error.message, mayPass: true };
        throw error;
      });
      if (!("refused" in verdict)) await keep(job, verdict.tree);
      return verdict;
    },
  };
}
