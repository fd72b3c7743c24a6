import type { Agent } from "../agent.ts";
import { findProblem } from "./check.ts";
import { Conversation } from "./conversation.ts";
import { findRoute } from "./route.ts";

/** A model behind a vendor's API or, with `baseUrl`, behind any OpenAI-compatible server. */
export function apiAgent({ model, baseUrl }: { model?: string; baseUrl?: string }): Agent {
  const route = findRoute(model, baseUrl);
  return {
    name: model ? `api:${model}` : "api",
    // The others hold a model to each tool's own schema, or refuse an object that has none.
    cachesAcrossOrders: "provider" in route && ["anthropic", "openai"].includes(route.provider),

    async check() {
      if ("problem" in route) return route;
      const problem = await findProblem(route);
      if (problem) return { problem };
      const payer = route.hasKey ? `paid for by the key in ${route.keyVariable}` : "with no key";
      return { note: `Using ${route.modelName} at ${route.baseURL}, ${payer}.` };
    },

    work: async (job) =>
      "problem" in route
        ? { setback: { cause: "setup", message: route.problem } }
        : new Conversation(route, job).run(),
  };
}
