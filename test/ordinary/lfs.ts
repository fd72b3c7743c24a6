// Git LFS's files, laid out as its specification says, so that the tests don't need the program.
import { createHash } from "node:crypto";
import { write } from "../support/project.ts";

export const USES_LFS = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };

const oidOf = (content) => createHash("sha256").update(content).digest("hex");

export const pointerTo = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${content.length}\n`;

export function storeInLfs(root, content) {
  const oid = oidOf(content);
  write(root, { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: content });
}
