import { z } from "zod";
import type { LivePage } from "../app/live/ui.ts";
import { BugId, Disposition } from "../records/bug.ts";
import { badInput, describeIssues } from "../records/failure.ts";
import { htmlDocument, toPageJson } from "../report/html/document.ts";
import { script, style } from "./browser/main.tsx?bundle";

export interface Reply {
  status?: number;
  type: string;
  body: string;
}

export const json = (data: unknown): Reply => ({ type: "application/json", body: toPageJson(data ?? {}) });

export const PAGES = new Map<string, (page: LivePage) => Promise<Reply>>([
  ["", async () => ({ type: "text/html", body: htmlDocument({ script, style, origin: "'self'" }) })],
  ["state", async (page) => json(await page.state())],
  ["results", async (page) => json(await page.results())],
  [
    "mermaid.js",
    async () => ({
      type: "text/javascript",
      body: (await import("@mermaid-js/tiny/dist/mermaid.tiny.js?raw")).default,
    }),
  ],
]);

function action<T>(schema: z.ZodType<T>, act: (page: LivePage, request: T) => Promise<unknown>) {
  return async (page: LivePage, body: string): Promise<Reply> => {
    let data: unknown;
    try {
      data = JSON.parse(body);
    } catch {
      throw badInput("The request is not JSON.");
    }
    const parsed = schema.safeParse(data);
    if (!parsed.success) throw badInput(describeIssues(parsed.error).join("; "));
    return json(await act(page, parsed.data));
  };
}

const BugChoice = z.object({ id: BugId, choice: Disposition, reason: z.string().optional() });
const Selection = z.object({ ids: z.array(BugId).min(1), branch: z.string().optional() });
const OfRun = z.object({ run: z.string() });
const Answer = OfRun.extend({ id: z.string(), choice: z.string(), comment: z.string() });

export const ACTIONS = new Map([
  ["decide-bug", action(BugChoice, (page, request) => page.decideBug(request))],
  ["fix", action(Selection, (page, request) => page.fix(request))],
  ["decide", action(Answer, (page, request) => page.decide(request))],
  ["go-on", action(OfRun, (page, request) => page.goOn(request))],
]);
