import { openSession } from "../app/open-session.ts";
import { claim, exec, submitFile } from "../app/orders.ts";
import type { Session } from "../app/session.ts";
import { WORK } from "../engine/order.ts";
import { EXIT } from "../records/failure.ts";
import type { Symptom } from "../records/receipt.ts";
import { count } from "../records/text.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import type { Response } from "./respond.ts";
import { standingLines } from "./standing.ts";

type OrderFlags = CommonFlags & { dir: string; run?: string };

const sessionOf = (order: string, flags: OrderFlags): Promise<Session> =>
  openSession(flags.dir, overridesFrom(flags), { run: flags.run, holding: order });

export async function submitCommand(id: string, file: string, flags: OrderFlags): Promise<Response> {
  const { session, pass, status, usage, ending, ...outcome } = await submitFile(
    await sessionOf(id, flags),
    id,
    file,
  );
  const next = status.state === "orders" ? "Run `proofbook next` for the open orders." : status.next;
  const data = { ...outcome, state: status.state, next };
  if (!outcome.accepted) {
    const advice = outcome.triesLeft
      ? `Correct the answer and submit it again (${count(outcome.triesLeft, "more attempt")}).`
      : next;
    const lines = [
      `Refused ${id}:`,
      ...outcome.reasons.map((reason) => `  - ${reason}`),
      "",
      `Next: ${advice}`,
    ];
    return { data: { ...data, next: advice }, lines, exitCode: EXIT.refused };
  }
  const lines = [
    outcome.already ? `${id} was accepted before; nothing changed.` : `Accepted ${id}.`,
    ...outcome.dropped.map((reason) => `  Dropped ${reason}`),
    ...(outcome.dropped.length > 0 ? ["The rest stands, so the answer can't be sent again."] : []),
    ...standingLines({ session, pass, usage, ending, status: { ...status, next } }),
  ];
  return { data, lines, exitCode: EXIT.done };
}

export async function claimCommand(
  id: string,
  name: string,
  flags: OrderFlags & { symptom: Symptom; discard?: boolean },
): Promise<Response> {
  const examination = await claim(await sessionOf(id, flags), id, name, flags);
  const { holds, report } = examination;
  return {
    data: examination,
    lines: [holds ? report : `${name === WORK ? "The work" : name} is refused. ${report}`],
    exitCode: holds ? EXIT.done : EXIT.refused,
  };
}

/** Stands in for the command: its output and its exit code are passed on. */
export async function execCommand(id: string, argv: string[], flags: OrderFlags): Promise<Response> {
  const executed = await exec(await sessionOf(id, flags), id, argv);
  if (!flags.json) {
    process.stdout.write(executed.stdout);
    process.stderr.write(executed.stderr);
  }
  return { data: executed, lines: [], exitCode: executed.exitCode ?? EXIT.incomplete };
}
