import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { statsOf } from "../files.ts";
import type { Git } from "./git.ts";

/** Those that hold just what HEAD has. A tracked `.env` is often a blank that each developer fills in. */
export async function asCommitted(git: Git, folder: string, paths: string[]): Promise<Set<string>> {
  const unchanged = new Set(paths.filter((path) => statsOf(join(folder, path))?.isSymbolicLink()));
  const files = paths.filter((path) => statsOf(join(folder, path))?.isFile() && !/[\r\n]/.test(path));
  if (files.length === 0) return unchanged;
  const ask = async (args: string[], prefix: string): Promise<string[]> => {
    const input = files.map((path) => `${prefix}${path}\n`).join("");
    return (await git.attempt(args, { input })).stdout.toString().split("\n");
  };
  // Git converts line endings, but not those of a file that was committed with CRLF.
  const [converted, raw, committed] = await Promise.all([
    ask(["hash-object", "--stdin-paths"], "./"),
    ask(["hash-object", "--no-filters", "--stdin-paths"], "./"),
    ask(["cat-file", "--batch-check=%(objectname)"], "HEAD:"),
  ]);
  for (const [at, path] of files.entries()) {
    const blob = committed[at];
    if (!blob || !raw[at]) continue;
    if ([converted[at], raw[at]].includes(blob) || (await isPointerTo(join(folder, path), blob)))
      unchanged.add(path);
  }
  return unchanged;
}

/** Git LFS allows only one pointer for any content, so the blob's id follows from the file. */
async function isPointerTo(file: string, blob: string): Promise<boolean> {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${await sha256Of(file)}\nsize ${statsOf(file)?.size}\n`;
  const hash = createHash(blob.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${pointer.length}\0${pointer}`).digest("hex") === blob;
}

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}
