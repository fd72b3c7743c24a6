import { acceptedContent, type InputRequest, inputRequired } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Decision } from "../engine/decision.ts";
import { blocks, bullets } from "../records/markdown.ts";
import { printable } from "../records/text.ts";
import { dataResult } from "./result.ts";
import type { Call, ToolResult } from "./tool.ts";

/** A tool that moves a run on. */
interface Advance<Now extends { pass: { decisions: Decision[] } }> {
  /** What must happen only once, such as storing an answer. What it returns joins the result. */
  act?(): Promise<object & { run?: string }>;
  /** Takes the run as far as it goes. It is called again after each decision. */
  look(outcome: { run?: string }): Promise<Now>;
  report(now: Now): Promise<object>;
}

/** A call that asks the user something is made again with the reply, and with this. */
const Carried = z.object({
  outcome: z.looseObject({ run: z.string().optional() }),
  asked: z.array(z.string()),
  rounds: z.int(),
});
type Carried = z.infer<typeof Carried>;

/** Clients allow a call only a few rounds of questions. The next call asks the rest. */
const MOST_ROUNDS = 5;

/** Puts each open decision to the user, once in a call. One that they decline, or can't be shown, stays open. */
export async function withDecisions<Now extends { pass: { decisions: Decision[] } }>(
  { request, canElicit }: Call,
  { act, look, report }: Advance<Now>,
): Promise<ToolResult> {
  const state = request.requestState<string>();
  const { outcome, asked, rounds }: Carried = state
    ? Carried.parse(JSON.parse(state))
    : { outcome: { ...(await act?.()) }, asked: [], rounds: 0 };

  let now = await look(outcome);
  // An id holds the hash of what was shown, so a reply to content that has since changed finds no decision.
  const decided = now.pass.decisions.flatMap((decision) => {
    const reply = acceptedContent(request.inputResponses, decision.id, formOf(decision));
    const answer = reply && { choice: reply.choice, comment: reply.comment ?? "", via: "mcp" as const };
    return answer && !decision.objection(answer) ? decision.decide(answer) : [];
  });
  if (decided.length) now = await look(outcome);

  const { decisions } = now.pass;
  const unasked = decisions.filter(({ id }) => !asked.includes(id));
  if (canElicit && unasked.length > 0 && rounds < MOST_ROUNDS) {
    const carried: Carried = {
      outcome,
      asked: [...asked, ...unasked.map(({ id }) => id)],
      rounds: rounds + 1,
    };
    return inputRequired({
      inputRequests: Object.fromEntries(unasked.map((decision) => [decision.id, questionOf(decision)])),
      requestState: JSON.stringify(carried),
    });
  }
  return dataResult({
    ...outcome,
    ...(await report(now)),
    ...(decisions.length > 0 && {
      openDecisions: decisions.map(({ id, spec: { question }, choices }) => ({
        id,
        question,
        choices: choices.map(({ name }) => name),
      })),
    }),
  });
}

const formOf = ({ choices }: Decision) =>
  z.object({
    choice: z.enum(choices.map(({ name }) => name)).meta({ title: "Decision" }),
    comment: z.string().meta({ title: "Comment" }).optional(),
  });

const questionOf = (decision: Decision): InputRequest =>
  inputRequired.elicit({
    message: printable(
      blocks(
        decision.spec.question,
        decision.spec.shown,
        bullets(
          decision.choices.map(
            ({ name, does, asks }) => `${name}: ${does}${asks ? `. In the comment: ${asks}` : ""}`,
          ),
        ),
      ),
    ),
    requestedSchema: formOf(decision),
  });
