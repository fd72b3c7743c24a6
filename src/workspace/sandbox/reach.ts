import { homedir } from "node:os";
import { join, sep } from "node:path";
import { isInside, realPath, statsOf } from "../files.ts";

/** Whether showing this real folder would show the whole home folder or the user's whole checkout. */
export const isTooWide = (folder: string, origin: string): boolean =>
  isInside(folder, realPath(homedir()) ?? homedir()) || isInside(folder, origin);

/** The path from the project's real root, if it enters the project. The project's own links aren't followed. */
export function placeInProject(origin: string, path: string): string | undefined {
  const parts = path.split(sep);
  for (let length = 1; length <= parts.length; length++) {
    const real = realPath(parts.slice(0, length).join(sep) || sep);
    if (real && isInside(origin, real)) return join(real, ...parts.slice(length));
  }
  return undefined;
}

/** Whether any part of a relative path is a link. */
export function passesLink(folder: string, path: string): boolean {
  const parts = path.split(sep).filter(Boolean);
  return parts.some((_, at) => statsOf(join(folder, ...parts.slice(0, at + 1)))?.isSymbolicLink());
}
