import type { Desk } from "../engine/desk.ts";
import {
  type Examination,
  isSameAnswer,
  type Order,
  type Submitted,
  storedAnswer,
  WORK,
} from "../engine/order.ts";
import { captureChanges, captureClaim } from "../proof/capture.ts";
import { badInput } from "../records/failure.ts";
import type { Symptom } from "../records/receipt.ts";
import { clip, decodeText } from "../records/text.ts";
import { readInput } from "../workspace/files.ts";
import { logAttempt } from "./logs.ts";
import type { Session } from "./session.ts";
import { type Standing, standing } from "./status.ts";

export const ANSWER_LIMIT = 4 * 2 ** 20;
const PROBE_DEADLINE_SECONDS = 120;
const PROBE_OUTPUT_KEPT = 30_000;

export async function findOrder(
  session: Session,
  id: string,
  { mustBeOpen }: { mustBeOpen: boolean },
): Promise<Order> {
  const { orders, open } = await session.pass({ runsTests: false, until: id });
  const order = (mustBeOpen ? open : orders).find((candidate) => candidate.id === id);
  if (!order) throw badInput(`There is no open order "${id}". \`proofbook next\` lists them.`);
  return order;
}

export const submitFile = (session: Session, id: string, answerFile: string): Promise<Submitted & Standing> =>
  submit(session, id, decodeText(readInput(answerFile, "answer", ANSWER_LIMIT)));

export async function submit(session: Session, id: string, text: string): Promise<Submitted & Standing> {
  const earlier = storedAnswer(session.store, id);
  const order = await findOrder(session, id, { mustBeOpen: false }).catch((error) => {
    if (!earlier || !isSameAnswer(earlier, text)) throw error;
  });
  // The pipeline has moved past it, and a command that was cut off is being repeated.
  if (!order) return { accepted: true, dropped: [], already: true, ...(await standing(session)) };
  const desk = session.deskOf(id);
  if (!order.accepted()) logAttempt(session, id, desk.isLaid ? desk.readPrompt() : order.spec.prompt())(text);
  const submitted = await handIn(session, order, text, "manual");
  if (order.accepted()) await session.clearDesk(order);
  else await session.layDesk(order);
  return { ...submitted, ...(await standing(session)) };
}

/** Submits an answer, with what was changed in the workspace if the order asks for that. */
export async function handIn(
  session: Session,
  order: Order,
  text: string,
  agent: string,
): Promise<Submitted> {
  if (order.spec.access !== "change" || order.accepted()) return order.submit(text, agent);
  const work = await workOn(session, order);
  return "problem" in work ? order.refuse([work.problem]) : order.submitWork(text, agent, work);
}

async function workOn(session: Session, order: Order): ReturnType<typeof captureChanges> {
  const { workspace } = await session.layDesk(order);
  return captureChanges(await session.labFor(order), workspace, "failure");
}

interface ClaimOptions {
  symptom: Symptom;
  discard?: boolean;
}

export const claim = async (
  session: Session,
  id: string,
  name: string,
  options: ClaimOptions,
): Promise<Examination> =>
  claimFor(session, await findOrder(session, id, { mustBeOpen: true }), name, options);

/** Takes the test and fix in an order's workspace and runs them. The workspace is reset only once they are safe. */
export async function claimFor(
  session: Session,
  order: Order,
  name: string,
  options: ClaimOptions,
): Promise<Examination> {
  const { workspace } = await session.layDesk(order);
  const reset = "The workspace is back to the original code.";
  if (options.discard) {
    await session.reset(order, workspace);
    return { holds: true, report: reset };
  }
  if (order.spec.access === "change") {
    const work = await workOn(session, order);
    return "problem" in work ? { holds: false, report: work.problem } : order.examine(WORK, work);
  }
  const captured = await captureClaim(await session.labFor(order), workspace, options.symptom);
  if ("problem" in captured) return { holds: false, report: captured.problem };
  const { holds, report } = await order.claim(name, captured);
  if (!holds) return { holds, report };
  await session.reset(order, workspace);
  const files = (patch = ""): string =>
    [...patch.matchAll(/^diff --git .* b\/(.*)$/gm)].map(([, path]) => path).join(", ") || "none";
  return {
    holds,
    report: `${name} is saved. ${report}\nTest: ${files(captured.test)}. Fix: ${files(captured.fix)}.\n${reset}`,
  };
}

interface Executed {
  /** Null when the command was stopped. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a command in an order's workspace, in the sandbox. */
export async function exec(session: Session, id: string, argv: string[]): Promise<Executed> {
  const known = /^[\w-]+$/.test(id) && session.deskOf(id).isLaid;
  return execAt(
    session,
    known ? session.deskOf(id) : await session.layDesk(await findOrder(session, id, { mustBeOpen: true })),
    argv,
  );
}

export async function execAt(session: Session, { workspace }: Desk, argv: string[]): Promise<Executed> {
  const { confined } = await session.labFor();
  const { project, settings } = session.context;
  const seconds = settings.testTimeoutSeconds ?? PROBE_DEADLINE_SECONDS;
  const command = { argv, env: confined.activation(workspace) };
  const result = await confined.run(workspace, command, { dir: project.prefix, deadlineMs: 1000 * seconds });
  const shown = (text: string): string => clip(confined.clean(workspace, text), PROBE_OUTPUT_KEPT);
  const stopped = {
    "timed-out": `\nStopped after ${seconds} seconds.\n`,
    "output-limit": "\nStopped: too much output.\n",
    exited: "",
    "not-started": "\n",
  };
  return {
    exitCode: result.ending === "exited" ? result.exitCode : null,
    stdout: shown(result.stdout.toString()),
    stderr: shown(result.stderr) + stopped[result.ending],
  };
}
