import { z } from "zod";
import { Snapshot } from "../records/audit.ts";
import { fingerprint } from "../records/hash.ts";
import { Effort } from "../records/plan.ts";
import { isRef, parseAddress } from "./address.ts";

function isPlainAddress(text: string): boolean {
  const address = parseAddress(text);
  return "url" in address && address.url === text;
}

/** All that a job tells a worker. It can name no command, grant, model or file. */
export const Repository = z.strictObject({
  url: z.string().refine(isPlainAddress, "Not a git address"),
  ref: z.string().refine(isRef, "Not a branch, tag or commit"),
  effort: Effort.optional(),
});
export type Repository = z.infer<typeof Repository>;

/** How an audit ended. It only counts bugs, so it may be logged. */
export const Outcome = z.object({
  commit: Snapshot.shape.commit.unwrap(),
  /** Open ones, the private among them. */
  bugs: z.int(),
  /** Why it is not complete. */
  gaps: z.array(z.string()),
});
export type Outcome = z.infer<typeof Outcome>;

export const DEFAULT_REF = "HEAD";

export const labelOf = ({ url, ref }: Repository): string => (ref === DEFAULT_REF ? url : `${url} ${ref}`);

/** The last part of its address, fit to name a folder. */
export const nameOf = ({ url }: Repository): string =>
  url
    .replace(/(\/?\.git)?\/*$/, "")
    .replace(/.*[/:]/, "")
    .replace(/^\W|[^\w.-]/g, "_")
    .slice(0, 60) || "repository";

/** Names its job and its collected folder. A repository that is submitted twice gets the same one. */
export const idOf = (repository: Repository): string =>
  `${nameOf(repository)}-${fingerprint([repository.url.replace(/\.git$/, ""), repository.ref]).slice(0, 10)}`;
