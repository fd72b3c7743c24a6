// How much of an audit's first requests a provider could take from its cache.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sectionsOf } from "../../src/agents/api/cache.ts";
import { inUniform } from "../../src/app/driving/tools.ts";
import type { Session } from "../../src/app/session.ts";
import type { Order } from "../../src/engine/order.ts";
import { sum } from "../../src/records/collections.ts";

export const PREFIX_COLUMNS = ["Orders", "KB", "Shared", "Shared, apart from tools", "Ending at a mark"];

interface Request {
  /** The tools, which a provider puts first. */
  declared: string;
  prompt: string;
}

export function requestFor(session: Session, order: Order): Request {
  const { prompt, tools } = inUniform(session, order, session.deskOf(order.id), () => Promise.reject());
  const declared = tools.map(({ name, description, input }) => [name, description, z.toJSONSchema(input)]);
  return { prompt, declared: JSON.stringify(declared) };
}

/** The first attempt at each order of a real audit, oldest first. */
export const promptsIn = (logs: string): string[] =>
  readdirSync(logs)
    .filter((name) => name.endsWith(".1.prompt.md"))
    .map((name) => join(logs, name))
    .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)
    .map((path) => readFileSync(path, "utf8"));

export function sharedPrefix(issued: Request[]): (string | number)[] {
  const earlier: Buffer[] = [];
  const marked = new Set<string>();
  const requests = issued.map(({ declared, prompt }) => {
    const request = Buffer.from(declared + prompt);
    const shared = Math.max(0, ...earlier.map((other) => commonLength(request, other)));
    earlier.push(request);

    let [prefix, atMark] = [declared, 0];
    for (const { text, isMarked } of sectionsOf(prompt)) {
      prefix += text;
      if (marked.has(prefix)) atMark = Buffer.byteLength(prefix);
      if (isMarked) marked.add(prefix);
    }
    return {
      bytes: request.length,
      tools: declared.length,
      shared,
      atMark,
      inPrompt: Math.max(0, shared - declared.length),
    };
  });
  const total = (field: keyof (typeof requests)[number]): number => sum(requests.map((one) => one[field]));
  const shares = [
    total("shared") / total("bytes"),
    total("inPrompt") / (total("bytes") - total("tools")),
    total("atMark") / total("bytes"),
  ];
  return [issued.length, Math.round(total("bytes") / 1000), ...shares.map((share) => share.toFixed(2))];
}

function commonLength(one: Buffer, other: Buffer): number {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return at;
}
