import { z } from "zod";
import { oneLine } from "../../records/text.ts";
import { Git } from "../../workspace/git/git.ts";
import type { Project } from "../../workspace/project.ts";

const COMMITS_READ = 1000;
const COMMITS_PER_FILE = 5;
/** A commit that touches more, such as a reformatting, says little of any one file. */
const SWEEPING = 20;
const SUBJECT_LIMIT = 160;

/** Newest first. */
export const History = z.array(z.object({ summary: z.string(), files: z.array(z.string()) }));
export type History = z.infer<typeof History>;

/** The last few commits to each file, up to `commit`. Empty where git can't say. */
export async function historyOf(project: Project, commit: string): Promise<History> {
  const log = await Git.inFolder(project.dir).ask([
    ...[
      "log",
      "-z",
      `--max-count=${COMMITS_READ}`,
      "--no-merges",
      "--no-renames",
      "--no-show-signature",
      "--no-color",
    ],
    ...["--relative", "--name-only", "--format=%x00%x00%as %s", commit, "--", "."],
  ]);
  const seen = new Map<string, number>();
  return (log ?? "").split(/\0{2,}/).flatMap((entry) => {
    const [subject = "", ...names] = entry.split(/\0\n?/).filter(Boolean);
    if (names.length > SWEEPING) return [];
    for (const name of names) seen.set(name, (seen.get(name) ?? 0) + 1);
    const files = names.filter((name) => (seen.get(name) ?? 0) <= COMMITS_PER_FILE);
    return files.length ? { summary: oneLine(subject).slice(0, SUBJECT_LIMIT), files } : [];
  });
}
