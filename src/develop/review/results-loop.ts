import type { Choice } from "../../engine/decision.ts";
import { blocks } from "../../records/markdown.ts";
import { twoDigits } from "../documents/ids.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";

export interface Action extends Choice {
  take(comment: string, round: number): Promise<unknown>;
}

export interface Results {
  shown: string;
  /** Nothing failed, so there is nothing to ask. */
  passUnasked?: boolean;
  /** The choice that ends the loop. */
  accept: Choice & { name: string };
  /** What else the user can do, after which the results are taken again. */
  actions: Record<string, Action | false>;
}

interface ResultsLoop<R extends Results> {
  /** Names its rounds, and their folder under `reviews/`. */
  source: string;
  question: string;
  run(): Promise<R>;
}

/** Pattern 3: results that no reviewer's mood can change, such as those of tests or CI. Returns the last. */
export async function resultsLoop<R extends Results>(
  job: Job,
  { source, question, run }: ResultsLoop<R>,
): Promise<R> {
  for (;;) {
    const round = job.phase.nextRound(source);
    const results = await run();
    const { shown, accept, actions } = results;
    job.phase.records[`reviews/${source}/round-${twoDigits(round)}-review.md`] = blocks(
      `# Results: ${source}`,
      shown,
    );
    if (results.passUnasked) return results;
    const offered = Object.entries(actions).map(([name, action]) => [
      name,
      action && { does: action.does, asks: action.asks },
    ]);
    const { choice, comment } = await gate<string>(job, {
      place: `${source} ${round}`,
      question,
      shown,
      choices: { [accept.name]: { does: accept.does }, ...Object.fromEntries(offered) },
      also: ["idea", "back", "stop"],
    });
    const action = actions[choice];
    if (!action) return results;
    await action.take(comment, round);
  }
}
