import { z } from "zod";
import { sha256 } from "../../records/hash.ts";
import type { Span, Survey } from "../../records/survey.ts";
import type { Audit } from "../context.ts";
import { linesOf } from "./excerpts.ts";

const nameOf = ({ path, start, end }: Span): string => `${path}:${start}-${end}`;

/** Makes the function that hashes lines of the snapshot. Those of the units are stored, so that a replay reads no code. */
export async function codeDigester(audit: Audit, { units }: Survey): Promise<(span: Span) => string> {
  const digest = (span: Span): string => sha256(linesOf(audit, span).join("\n"));
  const stored = await audit.engine.step({
    key: { kind: "digests", version: 1, path: "", inputs: [audit.run.snapshot.tree, audit.run.scope] },
    title: "Hashing the code",
    schema: z.record(z.string(), z.string()),
    work: async () =>
      Object.fromEntries(units.flatMap(({ spans }) => spans.map((span) => [nameOf(span), digest(span)]))),
  });
  return (span) => stored[nameOf(span)] ?? digest(span);
}
