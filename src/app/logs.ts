import { existsSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../records/text.ts";
import { writeInside } from "../workspace/files.ts";
import { redactor } from "../workspace/sandbox/secrets.ts";
import type { Session } from "./session.ts";

const NAMES_A_KEY = /(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)$/i;
const SHORTEST_KEY = 8;
// A key that a CLI keeps in its own files is not in our environment, but its error message may quote it.
const LOOKS_LIKE_A_KEY = /\b(sk-[\w-]{20,}|AIza[\w-]{30,}|gh[opsu]_\w{30,}|github_pat_\w{30,})/g;

export function withoutKeys(text: string): string {
  const keys = Object.entries(process.env).filter(
    ([name, value = ""]) => NAMES_A_KEY.test(name) && value.length >= SHORTEST_KEY,
  );
  return redactor(
    Object.fromEntries(keys) as Record<string, string>,
    [],
  )(text).replace(LOOKS_LIKE_A_KEY, "<key>");
}

/** Keeps one attempt's prompt in `logs/`, and returns the way to keep what came back. */
export function logAttempt(
  { places: { folder, logs } }: Session,
  orderId: string,
  prompt: string,
): (reply: string) => void {
  let nth = 1;
  const stem = (): string => `${logs}/${orderId}.${nth}`;
  while (existsSync(join(folder, `${stem()}.prompt.md`))) nth++;
  writeInside(folder, `${stem()}.prompt.md`, withoutKeys(prompt));
  const replies: string[] = [];
  return (reply) => {
    replies.push(withoutKeys(printable(reply)));
    writeInside(folder, `${stem()}.answer.txt`, `${replies.join("\n\n")}\n`);
  };
}
