import { z } from "zod";
import { audit } from "../app/audit/audit.ts";
import { decide } from "../app/decide.ts";
import { develop } from "../app/develop/develop.ts";
import { openSession } from "../app/open-session.ts";
import { ANSWER_LIMIT, submit } from "../app/orders.ts";
import type { Session } from "../app/session.ts";
import type { Overrides } from "../app/settings.ts";
import { advance, offer, type Standing, standing, standingData } from "../app/status.ts";
import { Choices } from "../records/develop.ts";
import { badInput } from "../records/failure.ts";
import { Effort } from "../records/plan.ts";
import { withDecisions } from "./decisions.ts";
import { OrderId } from "./order-tools.ts";
import { dataResult } from "./result.ts";
import { type AddTool, describe } from "./tool.ts";

const Run = z.string().optional().describe("The run's id, where several are open");

const AuditInput = {
  restart: z.boolean().optional(),
  effort: Effort.optional(),
  phase: z.string().optional().describe("Pause after this phase, from 1 to 6"),
  nextIteration: z.boolean().optional().describe("Add an iteration to the last audit"),
  strategy: z.string().optional().describe("gap, unfiltered, parity, adversarial, a list of them, or all"),
};

/** The tools that start a run, move it on, or say where it stands. */
export function addRunTools(add: AddTool, overrides: Overrides): void {
  const sessionOf = ({ dir, run }: { dir: string; run?: string }, holding?: string): Promise<Session> =>
    openSession(dir, overrides, { run, holding });

  add("audit", AuditInput, ({ dir, ...asked }, call) => {
    const { onProgress } = call;
    return withDecisions(call, {
      async act() {
        // The client's own model answers, so no setting can make this tool spend on another.
        const request = { overrides: { ...overrides, agent: "manual" }, ...asked, onProgress };
        const { behind, session } = await audit(dir, request);
        return { behind, run: session.id };
      },
      look: async ({ run }) => advance(await sessionOf({ dir, run }), { onProgress }),
      report: async (now) => viewOf(await offer(now)),
    });
  });

  const Start = {
    goal: z.string().optional().describe("The user's own words"),
    route: Choices.shape.route,
    from: z.array(z.string()).optional().describe("Ids of proven bugs"),
    run: Run,
    step: z.string().optional().describe("A step to run again"),
    comment: z.string().optional().describe("With step: what the user wants changed"),
  };
  add("develop", Start, ({ dir, route, ...request }, call) => {
    const { onProgress } = call;
    return withDecisions(call, {
      async act() {
        const asManual = { ...overrides, agent: "manual" };
        return {
          run: (await develop(dir, { ...request, choices: { route }, overrides: asManual, onProgress }))
            .session.id,
        };
      },
      look: async ({ run }) => advance(await sessionOf({ dir, run }), { onProgress }),
      report: async (now) => viewOf(await offer(now)),
    });
  });

  add("status", { run: Run }, async (input) =>
    dataResult(viewOf(await offer(await standing(await sessionOf(input))))),
  );

  add(
    "next",
    { run: Run, wait: z.boolean().optional(), claim: z.boolean().optional() },
    async (input, call) => {
      const session = await sessionOf(input);
      return withDecisions(call, {
        look: () => (input.wait ? advance(session, { onProgress: call.onProgress }) : standing(session)),
        report: async (now) => viewOf(await offer(now, input)),
      });
    },
  );

  const Words = z.string().describe("What the user said, word for word");
  add("decide", { decision: z.string(), choice: z.string(), comment: Words }, async (input) => {
    const { decision, choice, comment } = input;
    const now = await decide(await sessionOf(input, decision), decision, { choice, comment, via: "relayed" });
    return dataResult(viewOf(await offer(now)));
  });

  // Some clients send an object that has no schema of its own as text.
  const Answer = z.union([z.looseObject({}), z.string()]);
  add("submit", { order: OrderId, answer: Answer }, async ({ dir, order, answer }, call) => {
    const text = typeof answer === "string" ? answer : JSON.stringify(answer);
    if (Buffer.byteLength(text) > ANSWER_LIMIT)
      throw badInput(`The answer is over ${ANSWER_LIMIT >> 20} MB. Shorten it and submit it again.`);
    const session = await sessionOf({ dir }, order);
    return withDecisions(call, {
      async act() {
        const { session: _, status, pass, usage, ending, ...submitted } = await submit(session, order, text);
        return submitted;
      },
      look: () => standing(session),
      report: async ({ status: { state, openOrders } }) => ({ state, openOrders }),
    });
  });
}

/** As the command's JSON, but an order is reached through tools here, not through files. */
function viewOf(now: Standing): object {
  const { state, orders } = now.status;
  return {
    ...standingData(now),
    orders: orders.map(({ id, kind, title }) => ({ id, kind, title })),
    ...(state === "orders" && { next: describe("(open orders)") }),
    ...(state === "decision" && { next: describe("(open decision)") }),
    sandbox: now.session.context.settings.sandbox,
  };
}
