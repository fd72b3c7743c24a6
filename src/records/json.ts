import type { z } from "zod";

/** Undefined unless the text is JSON of that shape. */
export function parseJson<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}

/** The lines that match a schema. A killed program leaves a torn one, and may print others of any kind. */
export const parseJsonLines = <T>(text: string | undefined, schema: z.ZodType<T>): T[] =>
  (text ?? "").split("\n").flatMap((line) => (line.startsWith("{") && parseJson(line, schema)) || []);
