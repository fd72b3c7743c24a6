import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempFolder } from "../support/project.ts";

/** Runs a line as it would be typed, and gives what it printed. */
export function shell(line: string, cwd: string, env: NodeJS.ProcessEnv, { exitCode = 0 } = {}) {
  const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { cwd, env, encoding: "utf8" });
  expect(status, `${line}\n${stdout}${stderr}`).toBe(exitCode);
  return stdout;
}

/** For a PATH that holds these and nothing else. */
export function folderOfPrograms(...names: string[]) {
  const folder = tempFolder("bin");
  for (const name of names)
    symlinkSync(shell(`command -v ${name}`, ".", process.env).trim(), join(folder, name));
  return folder;
}
