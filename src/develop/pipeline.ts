import { ROUTES, type StepName } from "../records/develop.ts";
import { configure } from "./artifacts/configure.ts";
import { settle } from "./artifacts/settle.ts";
import { acceptAndDeliver } from "./build/acceptance.ts";
import { implement } from "./build/implement.ts";
import { integrate } from "./build/integrate.ts";
import { parallelize } from "./build/parallelize.ts";
import { type Job, StartOver } from "./job.ts";
import { DESIGN } from "./steps/design.ts";
import { GOALS } from "./steps/goals.ts";
import { hasNextPhase, PHASING, prune } from "./steps/phasing.ts";
import { PLAN } from "./steps/plan.ts";
import { QUESTIONS } from "./steps/questions.ts";
import { promote, REPLAN } from "./steps/replan.ts";
import { RESEARCH } from "./steps/research.ts";
import { STRUCTURE } from "./steps/structure.ts";

const STAGES: Record<StepName, (job: Job) => Promise<void>> = {
  goals: (job) => settle(job, GOALS),
  questions: (job) => settle(job, QUESTIONS),
  research: (job) => settle(job, RESEARCH),
  design: (job) => settle(job, DESIGN),
  phasing: (job) => settle(job, PHASING).then(() => prune(job)),
  structure: (job) => settle(job, STRUCTURE),
  plan: (job) => settle(job, PLAN),
  parallelize,
  implement,
  integrate,
  test: acceptAndDeliver,
};

/** Takes one phase along its route. Each stage returns at once if it is done. */
export async function runPhase(job: Job): Promise<never> {
  const { phase, journal } = job;
  await configure(job);
  for (const step of ROUTES[job.config.route]) {
    phase.step = step;
    await STAGES[step](job);
  }
  const isLast = !hasNextPhase(job);
  if (!isLast) {
    phase.step = "replan";
    await settle(job, REPLAN);
    promote(job);
  }
  const { head, records, ticked, delivery = "" } = phase;
  journal.add(
    "end",
    { is: "finished", head: head.tree, base: head.base, delivery, records, ticked, isLast },
    phase.number,
  );
  throw new StartOver();
}
