import { decide } from "../app/decide.ts";
import { type DevelopRequest, develop } from "../app/develop/develop.ts";
import { standingData } from "../app/status.ts";
import type { Choices } from "../records/develop.ts";
import { EXIT } from "../records/failure.ts";
import { type AgentFlags, overridesWithAgent } from "./agent-options.ts";
import { canAsk } from "./ask.ts";
import { askAtTerminal } from "./decide.ts";
import { withProgress } from "./progress.ts";
import type { Response } from "./respond.ts";
import { standingLines } from "./standing.ts";
import { exitOnStop } from "./stop.ts";

type DevelopFlags = AgentFlags &
  Choices &
  Pick<DevelopRequest, "from" | "run" | "step" | "comment" | "byHand" | "abandon" | "wait"> & { dir: string };

/** At a terminal it asks each decision as it comes, and goes on. Elsewhere it stops at the first. */
export async function developCommand(goal: string | undefined, flags: DevelopFlags): Promise<Response> {
  const { from, run, step, comment, byHand, abandon, wait, route, reviewDepth, reviewMode, secondReviewer } =
    flags;
  const common = {
    overrides: overridesWithAgent(flags),
    wait,
    onStop: exitOnStop("proofbook develop", flags),
  };
  const advance = (request: Omit<DevelopRequest, keyof typeof common>) =>
    withProgress((onProgress) => develop(flags.dir, { ...common, ...request, onProgress }));

  const choices = { route, reviewDepth, reviewMode, secondReviewer };
  let now = await advance({ goal, from, run, step, comment, byHand, abandon, choices });
  let isPutOff = false;
  while (canAsk(flags) && now.pass.decisions[0] && !isPutOff) {
    const [decision] = now.pass.decisions;
    const answer = await askAtTerminal(decision);
    isPutOff = !answer;
    // The user may have edited a file while the question stood. Then the new one is asked.
    const { decisions } = await now.session.pass({ runsTests: false });
    if (answer && decisions.some(({ id }) => id === decision.id))
      await decide(now.session, decision.id, answer);
    if (answer) now = await advance({ run: now.session.id, choices: {} });
  }
  const { paused, agent, status } = now;
  return {
    data: { ...standingData(now), agent, paused },
    lines: isPutOff
      ? [`\`${now.session.command}\` takes it up again.`]
      : [...(paused ? [`Paused. ${paused.agent}: ${paused.message}`, ""] : []), ...standingLines(now)],
    exitCode: status.state === "done" ? EXIT.done : EXIT.incomplete,
  };
}
