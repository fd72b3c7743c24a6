import { parse } from "smol-toml";

/** Undefined unless the text is TOML. Integers stay apart from floats, so that it is written back as it was. */
export function parseToml(text = ""): Record<string, unknown> | undefined {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch {
    return undefined;
  }
}

/** The value at a path of keys. */
export const valueAt = (table: unknown, keys: string[]): unknown =>
  keys.reduce(
    (value, key) => (value && typeof value === "object" ? Reflect.get(value, key) : undefined),
    table,
  );
