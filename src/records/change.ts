import { z } from "zod";
import { Span } from "./survey.ts";

/** What `--since` named, and the commit at which the audited code parted from it. */
export const Base = z.object({ ref: z.string(), commit: z.string().regex(/^[0-9a-f]{40,64}$/) });
export type Base = z.infer<typeof Base>;

export const ChangedFile = z.object({
  path: z.string(),
  /** In today's file. Where lines were only removed, the one before them. */
  lines: z.array(Span.omit({ path: true })),
  /** What those lines define or are part of, then or now. */
  names: z.array(z.string()),
  /** In Go and Java, the last word of its package's name, which its users can't do without. */
  package: z.string().optional(),
  isDeleted: z.boolean(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** All that differs from the base, uncommitted work included. */
export const Change = Base.extend({ files: z.array(ChangedFile) });
export type Change = z.infer<typeof Change>;

/** In the output folder: what the audit of a change writes besides bugs. Git ignores it. */
export const CHANGE_FOLDER = "change/";

export const describeBase = ({ ref, commit }: Base): string =>
  commit.startsWith(ref) ? commit.slice(0, 10) : `${ref} (${commit.slice(0, 10)})`;
