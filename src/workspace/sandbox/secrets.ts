import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { parseEnv } from "node:util";
import { decodeText, escapeRegExp } from "../../records/text.ts";
import { realPath, statsOf } from "../files.ts";
import { looksSecret } from "../git/listing.ts";

export type Redact = (text: string) => string;

// Shorter values are mostly ports and flags, and hiding them would garble the output.
const SHORTEST_VALUE = 8;
const SHORTEST_PASSWORD = 4;
const NAMES_A_PASSWORD = /PASS|PWD|SECRET|TOKEN|KEY/i;
const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:([^\s/]+)@/;
const FILE_LIMIT = 2 ** 20;

/** Hides the values of these variables, and what the secret ones among these files hold. */
export function redactor(variables: Record<string, string>, files: string[]): Redact {
  const names = new Map<string, string>();
  const hide = (name: string, value: string, shortest: number): void => {
    // Runners print values quoted, and indent or prefix each line of a long one.
    const forms = [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value),
      ...value.split("\n"),
    ];
    for (const form of forms.map((text) => text.trim()))
      if (value.length >= shortest && form.length >= shortest && !names.has(form)) names.set(form, name);
  };
  for (const [name, value] of [...Object.entries(variables), ...files.flatMap(secretsIn)]) {
    hide(name, value, NAMES_A_PASSWORD.test(name) ? SHORTEST_PASSWORD : SHORTEST_VALUE);
    const password = PASSWORD_IN_URL.exec(value)?.[1] ?? "";
    for (const form of [password, unescapeUrl(password)]) hide(name, form, SHORTEST_PASSWORD);
  }
  if (names.size === 0) return (text) => text;
  // The longest first, so that a value which holds another goes whole.
  const forms = [...names.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(forms.map(toPattern).join("|"), "g");
  return (text) => text.replace(pattern, (form) => `<${names.get(form)}>`);
}

function toPattern(form: string): string {
  const literal = escapeRegExp(form);
  return form.length < SHORTEST_VALUE ? `(?<!\\w)${literal}(?!\\w)` : literal;
}

function secretsIn(path: string): [string, string][] {
  const stats = looksSecret(path) ? statsOf(realPath(path) ?? path) : undefined;
  if (!stats?.isFile() || stats.size > FILE_LIMIT) return [];
  const text = decodeText(readFileSync(path));
  if (/\.env/.test(basename(path))) return Object.entries(parseEnv(text) as Record<string, string>);
  const values = [...text.matchAll(/[:=][ \t]*["']?([^\s"',]{8,})/g)].map(([, value = ""]) => value);
  return [text, ...values].map((value) => [basename(path), value]);
}
