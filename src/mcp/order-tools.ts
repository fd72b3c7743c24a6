import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { toolsFor } from "../app/driving/tools.ts";
import { openSession } from "../app/open-session.ts";
import { claim, exec, findOrder, handIn } from "../app/orders.ts";
import type { Session } from "../app/session.ts";
import type { Overrides } from "../app/settings.ts";
import { jsonSchemaOf, promptWithTools } from "../engine/desk.ts";
import { type Order, WORK } from "../engine/order.ts";
import { fill } from "../engine/template.ts";
import { cached } from "../records/collections.ts";
import { badInput } from "../records/failure.ts";
import { Symptom } from "../records/receipt.ts";
import { dataResult, errorResult, textResult } from "./result.ts";
import { type AddTool, describe, type ToolResult } from "./tool.ts";

export const OrderId = z.string().describe("The order's id");

const Path = z.string().describe("From the project's folder");
const FILE_TOOLS = {
  read: { path: Path, fromLine: z.int().min(1).optional() },
  search: { pattern: z.string(), within: z.string().optional().describe("A folder, file or glob") },
  write: { path: Path, content: z.string() },
  edit: { path: Path, from: z.string().min(1), to: z.string() },
};

/** The tools with which a model works on one order. */
export function addOrderTools(add: AddTool, overrides: Overrides): void {
  // Calls on one order run in the order of their arrival, and no command can swap a link in under a write.
  const queues = new Map<string, LimitFunction>();
  const inTurn = (
    { dir, order }: { dir: string; order: string },
    work: (session: Session) => Promise<ToolResult>,
  ): Promise<ToolResult> =>
    cached(queues, order, () => pLimit(1))(async () =>
      work(await openSession(dir, overrides, { holding: order })),
    );

  // A model reads and edits dozens of times for each order, and finding one takes a replay.
  const atWork = new Map<string, Order>();
  const orderAtWork = async (session: Session, id: string): Promise<Order> => {
    for (const [home, order] of atWork) if (order.result()) atWork.delete(home);
    const { home } = session.deskOf(id);
    const order = atWork.get(home) ?? (await findOrder(session, id, { mustBeOpen: true }));
    atWork.set(home, order);
    return order;
  };

  add("order", { order: OrderId }, (input) =>
    inTurn(input, async (session) => {
      const order = await findOrder(session, input.order, { mustBeOpen: true });
      const places = { dir: JSON.stringify(session.context.project.dir), order: JSON.stringify(order.id) };
      return textResult(
        promptWithTools(order, `## Your tools\n\n${fill(describe("(in an order)"), places)}`),
        JSON.stringify(jsonSchemaOf(order)),
      );
    }),
  );

  for (const [name, shape] of Object.entries(FILE_TOOLS)) {
    add(name, { order: OrderId, ...shape }, (input) =>
      inTurn(input, async (session) => {
        const order = await orderAtWork(session, input.order);
        const tools = toolsFor(session, order, await session.layDesk(order), (text) =>
          handIn(session, order, text, "manual"),
        );
        const tool = tools.find((candidate) => candidate.name === name);
        if (!tool) throw badInput("This order only reads, so its files can't be changed.");
        const text = await tool.run(tool.input.parse(input));
        return text.startsWith("Error: ") ? errorResult(text) : textResult(text);
      }),
    );
  }

  add("exec", { order: OrderId, command: z.string().min(1) }, (input) =>
    inTurn(input, async (session) =>
      dataResult(await exec(session, input.order, ["sh", "-c", input.command])),
    ),
  );

  add("check", { order: OrderId }, (input) =>
    inTurn(input, async (session) =>
      dataResult(await claim(session, input.order, WORK, { symptom: "failure" })),
    ),
  );

  add(
    "claim",
    {
      order: OrderId,
      candidate: z.string(),
      symptom: Symptom.default("failure"),
      discard: z.boolean().optional(),
    },
    (input) =>
      inTurn(input, async (session) => dataResult(await claim(session, input.order, input.candidate, input))),
  );
}
