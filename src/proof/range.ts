import { badInput } from "../records/failure.ts";
import type { Receipt, Symptom } from "../records/receipt.ts";
import { isUnder } from "../workspace/files.ts";
import { importCommit, resolveCommit } from "../workspace/git/commits.ts";
import { Git } from "../workspace/git/git.ts";
import type { Snapshots, Tree } from "../workspace/snapshots.ts";
import type { Claim } from "./claim.ts";
import type { Lab } from "./lab.ts";
import { checkSuite, receiptFor } from "./prove.ts";
import { sidedChanges, withTestSide } from "./sides.ts";
import { tryClaim } from "./trial.ts";

export interface Range {
  from: Tree;
  to: Tree;
  messages: string[];
}

export type RangeResult =
  ({ kind: "fix" | "feature" } & Receipt) | { kind: "nothing-to-prove"; verdict: null; reason: string };

const CLAIMS_A_FIX = /\b(fix(e[sd])?|bug(fix)?|regression|hotfix)\b/i;
const KEEPS_BEHAVIOUR =
  /^(style|tests?|docs?|build|ci)\b|\b(chore|perf|refactor\w*|clean(s|ed|ing)?[ -]?ups?|renam\w+|simplif\w+|tid(y|ies|ied|ying)|reformat\w*|(extract|bump)(s|ed|ing)?|(speed(s|ed|ing)?|sped)[ -]?up|optimi[sz]\w+)\b/i;
/** As in `chore:`, `docs(api):` and `[ci]`. It says what kind of thing the rest of the subject fixes. */
const HARMLESS_LABEL = /\b(chore|perf|refactor|style|tests?|docs?|build|ci)(\([^)]*\))?!?[:\]]/i;

/** What a commit's subject says of its change. In "Fix cleanup" and "Rename fix", the first word decides. */
export function claimOf(subject: string): "fix" | "same-behaviour" | undefined {
  const label = HARMLESS_LABEL.exec(subject);
  const claimsFix = subject
    .slice(0, label?.index)
    .split(/[:;,]|\band\b/)
    .some((clause) => {
      const fix = CLAIMS_A_FIX.exec(clause);
      return fix && !KEEPS_BEHAVIOUR.test(clause.slice(0, fix.index));
    });
  if (claimsFix) return "fix";
  return label || KEEPS_BEHAVIOUR.test(subject) ? "same-behaviour" : undefined;
}

/** `A..B` or `A...B`, both from where the two parted, as a pull request shows them. */
export async function readRange(snapshots: Snapshots, text: string): Promise<Range> {
  const { project } = snapshots;
  const [, start, end] = text.match(/^(.+?)\.{2,3}(.*)$/) ?? [];
  if (!project.inGit)
    throw badInput(`${project.dir} is not in a git repository, so it has no ranges. Use --test and --fix.`);
  if (start === undefined)
    throw badInput(`"${text}" is not a range. Write it as A..B, for example main..HEAD.`);
  const commits: string[] = [];
  for (const revision of [start, end || "HEAD"]) {
    const commit = await resolveCommit(project, revision);
    if (!commit)
      throw badInput(
        `There is no commit "${revision}" here. Check the name, or fetch it if the clone is shallow.`,
      );
    commits.push(commit);
  }
  const git = Git.inFolder(project.root);
  const [, tip = ""] = commits;
  const fork = await git.ask(["merge-base", ...commits]);
  if (!fork)
    throw badInput(
      `The two ends of ${text} share no history. If the clone is shallow, run \`git fetch --unshallow\`.`,
    );
  return {
    from: await importCommit(snapshots, fork),
    to: await importCommit(snapshots, tip),
    messages: await git.list([
      "log",
      "-z",
      "--no-merges",
      "--no-show-signature",
      "--format=%s",
      `${fork}..${tip}`,
    ]),
  };
}

/** Splits a range into its tests and the rest, and proves that claim. The lab's base is the range's start. */
export async function proveRange(lab: Lab, range: Range, symptom: Symptom): Promise<RangeResult> {
  const { snapshots } = lab;
  const nothing = (reason: string): RangeResult => ({ kind: "nothing-to-prove", verdict: null, reason });
  const changes = await sidedChanges(snapshots, lab.settings.runners, range.from, range.to);
  if (!changes.some(({ product }) => product)) return nothing("The range changes no product code.");
  if (!changes.some(({ path, tests }) => tests && isUnder(snapshots.project.prefix, path)))
    return nothing("The range changes product code but no test, so it makes no claim.");

  const claim: Claim = {
    red: await withTestSide(snapshots, range.from, changes),
    green: range.to,
    symptom,
    isRange: true,
  };
  const trial = await tryClaim(lab, claim);
  if (trial.unshown) {
    // Tests that show nothing are a failed claim only where the range made one.
    const claims = range.messages.map(claimOf);
    const claimsNothing =
      trial.unshown === "no-new-test" || claims.every((claimed) => claimed === "same-behaviour");
    if (!claims.includes("fix") && claimsNothing)
      return nothing("The range's tests show no change in behaviour, as with a refactor.");
  }
  const [suite = null] = await checkSuite(lab, [{ claim, trial }]);
  const patches = {
    test: await snapshots.diff(range.from, claim.red, ""),
    fix: await snapshots.diff(claim.red, range.to, ""),
    symptom,
  };
  return {
    kind: trial.feature ? "feature" : "fix",
    ...receiptFor(patches, trial, suite, range.from, lab.settings.sandbox.name),
  };
}
