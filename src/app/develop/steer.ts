import { CONFIG_FILE, newConfig, readConfig, withChoices } from "../../develop/documents/config.ts";
import { taskName } from "../../develop/documents/plan.ts";
import { areSame } from "../../develop/documents/revision.ts";
import type { DevelopPass } from "../../develop/pass.ts";
import { ArtifactName, type Choices, type Documents, ROUTES } from "../../records/develop.ts";
import { badInput } from "../../records/failure.ts";
import { writeInside } from "../../workspace/files.ts";

export interface Steering {
  choices: Choices;
  /** A step to run, again if it is done, and what its author should know. */
  step?: string;
  comment?: string;
  /** A task that the user will finish. */
  byHand?: string;
}

/** Applies what the command asks of a run that is under way. None of it can pass a gate. */
export function steer(pass: DevelopPass, { choices, step, comment, byHand }: Steering): void {
  const { job } = pass;
  const config = configAskedFor(pass, choices)?.[CONFIG_FILE];
  if (config) writeInside(job.snapshots.project.dir, `${job.folder}/${CONFIG_FILE}`, config);
  if (step !== undefined) runStep(pass, step, comment);
  if (byHand !== undefined) takeOver(pass, /^\d+$/.test(byHand) ? taskName(Number(byHand)) : byHand);
}

/** A flag edits the configuration, which the user then confirms like any other edit. A first one needs no word. */
function configAskedFor({ job: { journal, run } }: DevelopPass, choices: Choices): Documents | undefined {
  const config = journal.history("config").at(-1)?.files;
  if (!config) {
    const { route } = choices;
    const isRouteOpen = !run.choices.route && !run.found[CONFIG_FILE];
    return route && isRouteOpen
      ? withChoices(newConfig(run.started_at, { ...run.choices, route }), choices)
      : undefined;
  }
  if ("problems" in readConfig(config)) return undefined;
  const changed = withChoices(config, choices);
  return areSame(changed, withChoices(config, {})) ? undefined : changed;
}

function runStep({ job }: DevelopPass, step: string, comment: string | undefined): void {
  const { phase, journal } = job;
  if (phase.step === "config")
    throw badInput(`${CONFIG_FILE} must be settled first. Run \`proofbook status\`.`);
  const route: string[] = [...ROUTES[job.config.route], "replan"];
  if (!route.includes(step))
    throw badInput(`"${step}" is not on this run's route, which is: ${ROUTES[job.config.route].join(", ")}.`);
  const needed = route.slice(route.indexOf(phase.step), route.indexOf(step));
  if (needed.length)
    throw badInput(`${step} can't run yet. These must be approved or done first: ${needed.join(", ")}.`);
  if (step === phase.step && comment === undefined) return;
  const artifact = ArtifactName.safeParse(step).data;
  if (!artifact)
    throw badInput(
      `${step} follows from the plan. To redo it, run --step plan, or choose fix at the next gate.`,
    );
  journal.reopen(
    journal.length,
    artifact,
    "Reopened",
    comment ?? "Check that it still holds, and bring it up to date.",
  );
}

/** The task then counts as stuck, and its gate offers to check what the user has committed. */
function takeOver({ open }: DevelopPass, task: string): void {
  const orders = open.filter(
    ({ spec: { key } }) => /-(tests|code)$/.test(key.kind) && key.path.endsWith(` ${task}`),
  );
  if (orders.length === 0)
    throw badInput(
      `No order is building ${task} now. \`proofbook status\` lists the open ones. To change a task that is built, choose fix at the next gate.`,
    );
  for (const order of orders) order.giveUp("You have taken it over.");
}
