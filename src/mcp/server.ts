import { McpServer } from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import type { Overrides } from "../app/settings.ts";
import { addOrderTools } from "./order-tools.ts";
import { addProjectTools } from "./project-tools.ts";
import { addRunTools } from "./run-tools.ts";
import { describe, toolAdder } from "./tool.ts";

/** By default an answer is thrown away after ten minutes, and reviewing a plan takes longer. */
const FORM_DEADLINE_MS = 24 * 3_600_000;

/** `overrides` are the user's flags. No tool's input is ever mixed into them, so none can widen the sandbox. */
export function buildServer(overrides: Overrides): McpServer {
  const server = new McpServer(
    { name: "proofbook", version },
    { instructions: describe("(the server)"), inputRequired: { roundTimeoutMs: FORM_DEADLINE_MS } },
  );
  for (const addTools of [addRunTools, addOrderTools, addProjectTools])
    addTools(toolAdder(server), overrides);
  return server;
}
