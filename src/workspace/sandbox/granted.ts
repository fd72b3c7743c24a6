import { homedir } from "node:os";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { badInput } from "../../records/failure.ts";
import type { Grants } from "../../records/grants.ts";
import { decodeText } from "../../records/text.ts";
import { isInside, readInput, realPath } from "../files.ts";
import type { Project } from "../project.ts";
import { placeInProject } from "./reach.ts";
import { inherit } from "./toolchains.ts";

/** The same grants with absolute paths. One that names a file of the project must stay in the project. */
export function locateGrants(grants: Grants, { dir, root }: Project): Grants {
  const locate = (given: string): string => {
    const path = resolve(dir, given.replace(/^~(?=\/|$)/, homedir));
    const own = placeInProject(root, path);
    const real = realPath(path);
    if (own && real && !isInside(root, real)) {
      throw badInput(
        `${given} is a link out of the project, to ${real}. If tests may use that, grant it instead.`,
      );
    }
    return own ?? path;
  };
  const { sockets, envFiles, paths } = grants;
  return {
    ...grants,
    sockets: sockets.map(locate),
    envFiles: envFiles.map(locate),
    paths: paths.map(locate),
  };
}

/** Variables that are granted by name win over those of env files. */
export function grantedEnvironment({ env, envFiles }: Grants): Record<string, string> {
  const fromFiles = envFiles.map((path) => {
    const text = decodeText(readInput(path, "env file"));
    if (text.includes("\0")) throw badInput(`The env file ${path} is not text. Save it as UTF-8.`);
    return parseEnv(text);
  });
  if (env.some((entry) => /^(=|$)/.test(entry)))
    throw badInput("A granted variable has no name. Give NAME or NAME=value.");
  const assigned = env.filter((entry) => entry.includes("=")).map((entry) => entry.split(/=(.*)/s, 2));
  return Object.assign({}, ...fromFiles, inherit(env), Object.fromEntries(assigned));
}
