import { constants, copyFileSync, lstatSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { version } from "../../../package.json";
import launcher from "../../../skills/proofbook/proofbook.mjs?raw";
import skill from "../../../skills/proofbook/SKILL.md?raw";
import { badInput } from "../../records/failure.ts";
import { sha256 } from "../../records/hash.ts";
import { decodeText } from "../../records/text.ts";
import { readInput, writeAtomically } from "../../workspace/files.ts";

export const SKILL = "SKILL.md";
export const LAUNCHER = "proofbook.mjs";

const SOURCES = [
  { name: SKILL, text: skill, comment: (text: string) => `<!-- ${text} -->` },
  { name: LAUNCHER, text: launcher, comment: (text: string) => `// ${text}` },
];

// Each file's last line holds the hash of the rest, so an edit is recognised in any clone, by any version.
const STAMP = /\n(?:<!--|\/\/) Installed by proofbook (\S+), sha256 ([0-9a-f]{16})(?: -->)?$/;
const hashOf = (text: string): string => sha256(text.trimEnd()).slice(0, 16);

type FileState = "missing" | "current" | "older" | "newer" | "edited" | "foreign";

export interface SkillFile {
  name: string;
  path: string;
  state: FileState;
  /** What this version would write. */
  content: string;
}

export const inspectFiles = (folder: string): SkillFile[] =>
  SOURCES.map(({ name, text, comment }) => {
    const path = join(folder, name);
    const stamp = comment(`Installed by proofbook ${version}, sha256 ${hashOf(text)}`);
    return { name, path, state: stateOf(path, text), content: `${text}\n${stamp}\n` };
  });

function stateOf(path: string, source: string): FileState {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return "missing";
  if (!stats.isFile())
    throw badInput(`${path} is a link or a folder, and is left alone. Move it away and try again.`);
  const text = decodeText(readInput(path, "skill")).trimEnd();
  const [, writtenBy = "", stamped] = text.match(STAMP) ?? [];
  const hash = hashOf(text.replace(STAMP, ""));
  if (hash === hashOf(source)) return "current";
  if (hash !== stamped) return text.includes("proofbook") ? "edited" : "foreign";
  return writtenBy.localeCompare(version, "en", { numeric: true }) > 0 ? "newer" : "older";
}

export interface FileOutcome {
  name: string;
  status: FileState | "written" | "upgraded" | "replaced" | "removed";
  /** The name of the copy kept beside it. */
  backup?: string;
}

export const isUsersWork = (status: FileOutcome["status"]): boolean =>
  status === "edited" || status === "foreign";

export function writeFile({ name, path, state, content }: SkillFile, force: boolean): FileOutcome {
  if (state === "current" || (!force && state !== "missing" && state !== "older"))
    return { name, status: state };
  const backup = isUsersWork(state) ? backUp(path) : undefined;
  writeAtomically(path, content);
  const status = state === "missing" ? "written" : state === "older" ? "upgraded" : "replaced";
  return { name, status, backup };
}

/** A foreign file stays: a mistaken --target must not take another skill away. */
export function removeFile({ name, path, state }: SkillFile): FileOutcome {
  if (state === "missing" || state === "foreign") return { name, status: state };
  const backup = state === "edited" ? backUp(path) : undefined;
  rmSync(path);
  return { name, status: "removed", backup };
}

/** Copies a file to the first free name beside it, and gives that name. */
export function backUp(path: string): string {
  for (let number = 1; ; number++) {
    const copy = `${path}.backup-${number}`;
    if (lstatSync(copy, { throwIfNoEntry: false })) continue;
    copyFileSync(path, copy, constants.COPYFILE_EXCL);
    return basename(copy);
  }
}
