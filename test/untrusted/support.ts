import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder, write } from "../support/project.ts";

export function link(dir, path, target) {
  rmSync(join(dir, path), { recursive: true, force: true });
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  symlinkSync(target, join(dir, path));
}

/** The text of every plain file under a folder, by its path. */
export const textsUnder = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return Object.entries(textsUnder(path));
      return entry.isFile() ? [[path, readFileSync(path, "utf8")]] : [];
    }),
  );

export const matching = (texts, pattern) =>
  Object.entries(texts).flatMap(([name, text]) =>
    text.match(pattern) ? `${name}: ${text.match(pattern)[0]}` : [],
  );

/** A folder of the user's beside the project. Its words start with `made-up`, as all secrets in these tests do. */
export function elsewhere() {
  const folder = tempFolder("elsewhere");
  write(folder, {
    "notes.md": "# Diary\n\nmade-up-diary\n",
    "code.js": 'export const word = "made-up-code";\n',
    "keys.json": '{ "made-up-name": 1 }\n',
    "empty.json": "{}\n",
    token: "made-up-token\n",
  });
  const state = () => JSON.stringify([readdirSync(folder), textsUnder(folder)]);
  const before = state();
  return { folder, at: (name) => join(folder, name), isUntouched: () => state() === before };
}

/** A program that notes each time that it runs, and passes its input on. */
export function tripwire() {
  const folder = tempFolder("tripwire");
  const [program, log] = [join(folder, "program"), join(folder, "log")];
  write(folder, { program: `#!/bin/sh\necho "$0 $*" >> ${log}\ncat\n` });
  chmodSync(program, 0o755);
  return { program, runs: () => (existsSync(log) ? readFileSync(log, "utf8") : "") };
}
