import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { bin } from "../support/cli.ts";
import { sandbox } from "../support/needs.ts";
import { makeProject, tempFolder } from "../support/project.ts";

export const FOLDER = ".agents/skills/proofbook";
export const SKILL = `${FOLDER}/SKILL.md`;
export const LAUNCHER = `${FOLDER}/proofbook.mjs`;

export const plainFolder = (files = {}) => makeProject(files, { inGit: false, name: "my próject" });
export const read = (dir: string, path: string) => readFileSync(join(dir, path), "utf8");

export const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.startsWith(".git/") && statSync(join(dir, path)).isFile())
    .sort();

const tools = execFileSync("sh", ["-c", 'for name in git sh bwrap; do command -v "$name"; done; true'])
  .toString()
  .trim()
  .split("\n");

/** Someone's account: an empty home, and a PATH that holds neither proofbook nor any agent. */
export function machine() {
  const env = {
    HOME: tempFolder("home"),
    PATH: tempFolder("bin"),
    PROOFBOOK_SANDBOX: sandbox,
  };
  for (const tool of [process.execPath, ...tools]) symlinkSync(tool, join(env.PATH, tool.split("/").at(-1)));
  function run(cwd: string, [program, ...args]: string[], more = {}) {
    const options = { cwd, env: { ...env, ...more }, encoding: "utf8", timeout: 120_000 };
    const { status: code, stdout, stderr } = spawnSync(program, args, options);
    return {
      code,
      stdout,
      stderr,
      get json() {
        return JSON.parse(stdout);
      },
    };
  }
  return { env, run, proofbook: (cwd: string, ...args: string[]) => run(cwd, ["node", bin, ...args]) };
}

/** What a clone of this repository holds: no build and no dependencies. */
export function cloneOfProofbook() {
  const listed = execFileSync("git", ["ls-files", "-coz", "--exclude-standard"], { encoding: "utf8" });
  const paths = listed.split("\0").filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  return plainFolder(Object.fromEntries(paths.map((path) => [path, readFileSync(resolve(path))])));
}
