import { badInput, knownFailureOf } from "../records/failure.ts";
import { latestAudit } from "./audit/session.ts";
import { controlRuns } from "./bench/control.ts";
import { openContext } from "./context.ts";
import { developRuns } from "./develop/session.ts";
import type { Session } from "./session.ts";
import type { Overrides } from "./settings.ts";

/** What a command says about the run that it means. */
export interface Wanted {
  /** Its id, or a part that no other id has. */
  run?: string;
  /** The id of one of its orders or decisions. */
  holding?: string;
}

/** Finds the run that is meant: the one named, the one that holds the id, or the only unfinished one. */
export async function openSession(dir: string, overrides: Overrides, wanted: Wanted = {}): Promise<Session> {
  const context = await openContext(dir, overrides);
  const audit = latestAudit(context, overrides);
  const sessions = [
    ...developRuns(context, overrides),
    ...controlRuns(context, overrides),
    ...(!audit || audit instanceof Error ? [] : [audit]),
  ].sort((a, b) => a.run.started_at.localeCompare(b.run.started_at));
  if (sessions.length === 0) {
    if (audit instanceof Error) throw audit;
    throw badInput(
      `No run has been started in ${context.project.dir}. Start one with \`proofbook audit\` or \`proofbook develop\`, or name the project's folder.`,
    );
  }
  return chooseSession<Session>(sessions, wanted);
}

/** `sessions` are oldest first, and not empty. */
export async function chooseSession<S extends Session>(sessions: S[], { run, holding }: Wanted): Promise<S> {
  const exact = sessions.filter(({ id }) => id === run || id.slice("YYYY-MM-DD-".length) === run);
  const named = exact.length ? exact : sessions.filter(({ id }) => id.includes(run ?? ""));
  const latest = named.at(-1);
  if (!latest) throw badInput(`No run is called "${run}". There is: ${idsOf(sessions)}.`);
  if (named.length === 1) return latest;

  const withDesk = named.find((session) => holding && session.deskOf(holding).isLaid);
  if (withDesk) return withDesk;
  const unfinished: S[] = [];
  for (const session of named.toReversed()) {
    // One run that can't be opened must not stand in the way of the others.
    const pass = await session.pass({ runsTests: false }).catch((error) => {
      if (!knownFailureOf(error)) throw error;
    });
    if (!pass) continue;
    const { result, orders, decisions } = pass;
    if ([...orders, ...decisions].some(({ id }) => id === holding)) return session;
    if (!result) unfinished.push(session);
  }
  if (unfinished.length > 1 && holding === undefined)
    throw badInput(`Several runs are open. Choose one with --run: ${idsOf(unfinished)}.`);
  return unfinished[0] ?? latest;
}

const idsOf = (sessions: Session[]): string => sessions.map(({ id }) => id).join(", ");
