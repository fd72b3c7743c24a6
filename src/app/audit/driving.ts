import { describeEstimate, estimate } from "../../audit/estimate.ts";
import { preflight } from "../../audit/pipeline.ts";
import { SEATS } from "../../audit/review/council.ts";
import { cannotRun } from "../../records/failure.ts";
import { type Plan, runsPhase } from "../../records/plan.ts";
import { type Driving, type DrivingRequest, startDriving } from "../driving/driving.ts";
import type { AuditSession } from "./session.ts";

export interface AuditDrivingRequest extends DrivingRequest {
  /** Reads the code even though no test can be run. */
  allowUnproven?: boolean;
}

/** Only the models that a plan will call are checked. */
const rolesOf = (plan: Plan): string[] =>
  plan.benchmark_mode
    ? ["explore"]
    : [
        "explore",
        "prove",
        ...(runsPhase(plan, "audit") ? SEATS : []),
        ...(plan.effort === "quick" ? [] : ["secondReviewer"]),
      ];

/** Sets up an audit's agents. Nothing is spent unless a test can run. */
export async function driveAudit(session: AuditSession, request: AuditDrivingRequest): Promise<Driving> {
  const { onProgress } = request;
  const { result } = await session.passOf(preflight, { runsTests: true, onProgress });
  if (!result) throw new Error("The preflight waits for something, though it may run tests.");
  const { survey, toolchain } = result;
  const { orders, open } = await session.pass({ runsTests: false });
  return startDriving(session, request, rolesOf(session.run), () => {
    const problems = toolchain.runners.flatMap(({ problem }) => problem ?? []);
    // A skill's prose is audited without a test.
    if (
      problems.length === toolchain.runners.length &&
      survey.classification !== "Skill" &&
      !request.allowUnproven
    ) {
      const cause =
        problems[0] ??
        "No test runner that proofbook knows fits this project. Set testCommand in proofbook.json.";
      throw cannotRun(
        `Nothing was spent, because no bug could be proved. ${cause} To read the code anyway, pass --allow-unproven.`,
      );
    }
    const expected = estimate(
      survey,
      session.run,
      session.context.settings.jobs,
      orders.length - open.length,
    );
    return `Expect ${describeEstimate(expected)}.`;
  });
}
