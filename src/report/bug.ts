import type { Evidence } from "../records/audit.ts";
import { type Bug, filesOf, type Quotation } from "../records/bug.ts";
import { unique } from "../records/collections.ts";
import { blocks, bullets, code, fence, prose } from "../records/markdown.ts";
import type { Receipt } from "../records/receipt.ts";
import { clip, listSome } from "../records/text.ts";
import { challengeFileOf } from "./challenge.ts";

export const place = ({ path, line }: Pick<Quotation, "path" | "line">): string => code(`${path}:${line}`);

const NO_CITATION = "None is quoted; the expectation rests on a standard or convention.";

export const placeOfBug = ({ file, line }: Bug): string => place({ path: file, line });

const STALE = "stale: the document no longer says this";

export function specBasis({ citation, citation_stale }: Bug): string {
  if (!citation) return NO_CITATION;
  return `${place(citation)}${citation_stale ? ` (${STALE})` : ""}: "${prose(citation.quote)}"`;
}

export function describeSpecChange({ spec_change: change }: Bug): string {
  if (!change) return "No wording is proposed.";
  const action = change.after.trim() ? `to "${prose(change.after)}"` : "to nothing";
  return `In ${code(change.path)}, change "${prose(change.before)}" ${action}.`;
}

/** Who should change what, and on whose word. */
function dispositionLines(bug: Bug): (string | false)[] {
  const by = bug.decided_at ? `decided on ${prose(bug.decided_at.slice(0, 10))}` : "proposed";
  return [
    `**Disposition:** ${bug.disposition}, ${by}. ${prose(bug.disposition_rationale)}`,
    bug.spec_change !== null && bug.fix_type !== "code" && `**Spec change:** ${describeSpecChange(bug)}`,
    bug.disposition === "spec-fix" &&
      bug.spec_outcome === "otherwise" &&
      "**Reopened:** the document has changed, but not as proposed. Read it, and decide again.",
  ];
}

const link = (path: string): string => `[${path}](${path})`;

/** A bug's entry in BUGS.md, under the Quality Playbook's labels. */
export function renderEntry({ bug, claim, receipt }: Evidence): string {
  const files = filesOf(bug.id);
  return blocks(
    `### ${bug.id}: ${prose(bug.title)}`,
    bullets([
      `**Verdict:** ${bug.verdict}. ${tallyOf(receipt)}`,
      `**Severity:** ${bug.severity}${bug.security ? " (security)" : ""}`,
      `**File:line:** ${placeOfBug(bug)}`,
      `**Expected behavior:** ${prose(bug.documented_intent)}`,
      `**Actual behavior:** ${prose(bug.code_behavior)}`,
      `**Spec basis:** ${specBasis(bug)}`,
      bug.req_id && `**Primary requirement:** ${prose(bug.req_id)}`,
      ...dispositionLines(bug),
      bug.challenge &&
        `**Challenge:** [${bug.challenge.verdict}](${challengeFileOf(bug.id)}). ${prose(bug.challenge.ruling)}`,
      bug.group && `**Consolidation rationale:** ${prose(bug.group.cause)}`,
      receipt.revised_tests.length > 0 &&
        `**Changes what existing tests expect:** ${listSome(receipt.revised_tests.map(code))}`,
      `**Source:** ${unique([bug, ...bug.duplicates].map(({ source }) => source)).join(", ")}`,
      bug.duplicates.length > 0 &&
        `**Also reported as:** ${bug.duplicates.map(({ title }) => prose(title)).join("; ")}`,
      `**Regression test:** ${listSome(receipt.tests.map(({ name }) => code(name)))}`,
      `**Regression patch:** ${link(files.test)}`,
      claim.fix !== undefined && `**Fix patch:** ${link(files.fix)}`,
      `**Writeup:** ${link(files.writeup)}`,
    ]),
  );
}

export const renderContradiction = (bug: Bug): string =>
  blocks(
    `### ${bug.id}: ${prose(bug.title)}`,
    bullets([
      `**Verdict:** inspected (${bug.divergence_type}). Nothing was run.`,
      `**Severity:** ${bug.severity}`,
      `**File:line:** ${placeOfBug(bug)}: "${prose(bug.quote)}"`,
      `**Spec basis:** ${specBasis(bug)}`,
      `**Expected behavior:** ${prose(bug.documented_intent)}`,
      `**Actual behavior:** ${prose(bug.code_behavior)}`,
      bug.req_id && `**Primary requirement:** ${prose(bug.req_id)}`,
      ...dispositionLines(bug),
      bug.proposed_fix !== "" && `**Proposed fix:** ${prose(bug.proposed_fix)}`,
    ]),
  );

/** One bug, whole, for someone who has none of the other files. */
export function renderWriteup({ bug, claim, receipt }: Evidence): string {
  const red = receipt.executions.find(({ phase, passed }) => phase === "red" && !passed);
  return blocks(
    `# ${bug.id}: ${prose(bug.title)}`,
    `${bug.severity} severity, ${bug.verdict}.`,
    bullets([
      ...dispositionLines(bug),
      bug.challenge && `**Challenge:** ${bug.challenge.verdict}. ${prose(bug.challenge.ruling)}`,
      bug.group && `**Shares a cause with other bugs:** ${prose(bug.group.cause)}`,
    ]),
    "## What is promised",
    bug.citation
      ? blocks(
          `${place(bug.citation)} ${bug.citation_stale ? `said (${STALE})` : "says"}:`,
          fence(bug.citation.quote),
        )
      : NO_CITATION,
    `**Expected:** ${prose(bug.documented_intent)}`,
    "## What happens",
    `At ${placeOfBug(bug)}:`,
    fence(bug.quote),
    prose(bug.code_behavior),
    fence(bug.reproduction),
    "## The test",
    fence(claim.test, "diff"),
    ...bug.duplicates.flatMap(({ title, test }) =>
      test ? [`It was also reported as "${prose(title)}", with this test:`, fence(test.patch, "diff")] : [],
    ),
    "## The fix",
    claim.fix === undefined ? "None is offered." : blocks(prose(bug.proposed_fix), fence(claim.fix, "diff")),
    "## What was run",
    bullets([
      tallyOf(receipt),
      receipt.suite &&
        `${prose(receipt.suite.reason)} The fix was checked ${receipt.suite.checked === "alone" ? "alone" : `in a pool of ${receipt.suite.pool_size}`}.`,
      receipt.revised_tests.length > 0 &&
        `The test patch changes what ${listSome(receipt.revised_tests.map(code))} expected.`,
      `${prose(receipt.versions.join(", "))}; sandbox: ${prose(receipt.sandbox)}.`,
    ]),
    "Without the fix:",
    fence(clip(red?.output ?? "", 3000)),
    bug.source === "doc-example"
      ? "The runs show that the code and its example disagree. Either may be the one to change."
      : "The runs show that the behaviour is real and that the fix changes it. That it is wrong, and that the fix is general, is an AI model's judgement: review both.",
  );
}

export function tallyOf({ executions }: Receipt): string {
  const tally = (phase: string, passed: boolean): string | undefined => {
    const runs = executions.filter((execution) => execution.phase === phase);
    return runs.length
      ? `${runs.filter((run) => run.passed === passed).length} of ${runs.length}`
      : undefined;
  };
  const green = tally("green", true);
  return green
    ? `Red ${tally("red", false)} without the fix, green ${green} with it.`
    : `Red ${tally("red", false)}.`;
}
