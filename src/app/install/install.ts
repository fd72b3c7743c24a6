import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { unique } from "../../records/collections.ts";
import { badInput } from "../../records/failure.ts";
import { choosePlaces, type Place, projectFolder, toolsInUse, toolsWithSkill, type Where } from "./places.ts";
import { Pointer } from "./pointer.ts";
import { forgetProgram, noteProgram, type Smoke, smokeCheck } from "./program.ts";
import {
  type FileOutcome,
  inspectFiles,
  removeFile,
  SKILL,
  type SkillFile,
  writeFile,
} from "./skill-files.ts";

interface InstallRequest extends Where {
  force?: boolean;
  smoke: boolean;
  /** Whether to add the pointer to AGENTS.md, or a way to ask. */
  pointer: boolean | (() => Promise<boolean>);
}

interface SkillOutcome extends Pick<Place, "tool" | "path"> {
  files: FileOutcome[];
  smoke?: Smoke;
}

export interface Outcome {
  dir: string;
  skills: SkillOutcome[];
  pointer?: FileOutcome;
  notes: string[];
}

type Inspected = Place & { files: SkillFile[] };

/** Every place is looked at before any is changed, so that bad input leaves nothing half done. */
const inspect = (project: string, where: Where, detect: (project: string) => string[]): Inspected[] =>
  choosePlaces(project, where, detect).map((place) => ({ ...place, files: inspectFiles(place.folder) }));

const isInstalled = ({ files }: Inspected): boolean => files.some(({ state }) => state !== "missing");
const skillFileOf = ({ path }: Place): string => posix.join(path, SKILL);

export async function install(request: InstallRequest): Promise<Outcome> {
  const dir = projectFolder(request.dir);
  const places = inspect(dir, request, toolsInUse);
  const pointedAt = await choosePointed(dir, places, request.pointer);
  const skills: SkillOutcome[] = [];
  const notes: (string | undefined)[] = [];
  for (const place of places) {
    const { tool, path, folder } = place;
    const files = place.files.map((file) => writeFile(file, request.force ?? false));
    notes.push(noteProgram(folder));
    if (tool === "aider")
      notes.push(`aider finds no skills by itself. Start it with \`aider --read ${skillFileOf(place)}\`.`);
    skills.push({ tool, path, files, smoke: request.smoke ? await smokeCheck(dir, folder) : undefined });
  }
  const pointer = pointedAt === undefined ? undefined : new Pointer(dir).write(pointedAt);
  return { dir, skills, pointer, notes: unique(notes.filter((note) => note !== undefined)) };
}

/** The skill that AGENTS.md is to name, if any. */
async function choosePointed(
  dir: string,
  places: Place[],
  wanted: InstallRequest["pointer"],
): Promise<string | undefined> {
  const pointer = new Pointer(dir);
  const inside = places.find(({ path }) => !isAbsolute(path));
  const isWanted =
    typeof wanted === "boolean" ? wanted : inside && pointer.state === "missing" && (await wanted());
  if (!isWanted) return undefined;
  if (!inside) throw badInput("AGENTS.md can point only to a skill inside the project. Drop --agents-md.");
  pointer.checkWritable();
  return pointer.skill && existsSync(join(dir, pointer.skill)) ? pointer.skill : skillFileOf(inside);
}

/** Says how each installed skill stands, and changes nothing. */
export async function validate(request: Where & { smoke: boolean }): Promise<Outcome> {
  const dir = projectFolder(request.dir);
  const isNamed = (request.tools ?? request.target) !== undefined;
  const skills: SkillOutcome[] = [];
  for (const place of inspect(dir, request, toolsWithSkill)) {
    if (!isNamed && !isInstalled(place)) continue;
    const files = place.files.map(({ name, state }) => ({ name, status: state }));
    const smoke = request.smoke && isInstalled(place) ? await smokeCheck(dir, place.folder) : undefined;
    skills.push({ tool: place.tool, path: place.path, files, smoke });
  }
  return { dir, skills, notes: [] };
}

export function uninstall(where: Where): Outcome {
  const dir = projectFolder(where.dir);
  const skills = inspect(dir, where, toolsWithSkill)
    .filter(isInstalled)
    .map(({ tool, path, folder, files }) => {
      const outcomes = files.map(removeFile);
      forgetProgram(folder);
      // The tool's own folder stays, and so does one that a link leads to.
      const made = tool === null ? [folder] : folder === join(dir, path) ? [folder, dirname(folder)] : [];
      for (const empty of made) if (empty !== dir && readdirSync(empty).length === 0) rmdirSync(empty);
      return { tool, path, files: outcomes };
    });
  return { dir, skills, pointer: settlePointer(dir), notes: [] };
}

/** A pointer whose skill is gone moves to one that is left, or goes too. */
function settlePointer(dir: string): FileOutcome | undefined {
  const pointer = new Pointer(dir);
  const exists = (skill: string): boolean => existsSync(join(dir, skill));
  if (pointer.state === "missing" || (pointer.skill && exists(pointer.skill))) return undefined;
  const left = choosePlaces(dir, { dir }, toolsWithSkill).map(skillFileOf).find(exists);
  return left ? pointer.write(left) : pointer.remove();
}
