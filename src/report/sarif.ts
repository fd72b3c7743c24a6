import { posix } from "node:path";
import { gzipSync } from "node:zlib";
import { version } from "../../package.json";
import type { Results } from "../records/audit.ts";
import { type Bug, type Quotation, Severity } from "../records/bug.ts";
import { groupBy } from "../records/collections.ts";
import { isOpen } from "../records/disposition.ts";
import { fingerprint } from "../records/hash.ts";
import { clip, count, oneLine } from "../records/text.ts";
import { toJson } from "../workspace/files.ts";
import { editsOf } from "./sarif-fixes.ts";

export interface Sources {
  /** The project's folder in its repository, from whose top SARIF's paths start. */
  prefix: string;
  /** A file as it was audited. */
  read(path: string): string | undefined;
}

/** GitHub keeps this many results of a run, and refuses a file that gzips to more. */
const GITHUB_LIMITS = { results: 5000, gzippedBytes: 10_000_000 };
const TEXT_LIMIT = 1000;

const LEVELS = { HIGH: "error", MEDIUM: "warning", LOW: "note" };

const RULES: Record<Bug["divergence_type"], [title: string, description: string]> = {
  "code-spec": [
    "Code departs from its intent",
    "A test shows behaviour that a document, standard or convention rules out.",
  ],
  "prose-to-code": [
    "A skill's text and its files disagree",
    "The text describes a script or file that is absent or behaves otherwise.",
  ],
  "internal-prose": [
    "A skill contradicts itself",
    "Two passages give instructions that can't both be followed.",
  ],
  execution: ["A skill is not followed", "Archived runs of the skill did not do as its text says."],
};
const HELP =
  "proofbook ran a proven bug's test red without the fix and green with it, and a reproduced bug's only red. An inspected one rests on quotes. Severity is a model's judgement. Apply a fix with `proofbook fix BUG-NNN`, or dismiss the bug with `proofbook decide BUG-NNN mis-read`.";

/** In a SARIF message, braces are placeholders and brackets make links. */
const literal = (text: string): string =>
  clip(oneLine(text), TEXT_LIMIT)
    .replace(/[{}]/g, "$&$&")
    .replace(/[\\[\]]/g, "\\$&");

/** The open bugs as SARIF 2.1.0. Over a limit, the gravest stay. */
export function renderSarif(results: Results, sources: Sources, limits = GITHUB_LIMITS): string {
  const gravity = ({ severity }: Bug): number => Severity.options.indexOf(severity);
  const all = [
    ...results.bugs.map(({ bug, claim }) => ({ bug, fix: claim.fix })),
    ...results.contradictions.map((bug) => ({ bug, fix: undefined })),
  ];
  const lineHashes = lineHashesOf(all.map(({ bug }) => bug));
  const open = all.filter(({ bug }) => isOpen(bug)).sort((a, b) => gravity(a.bug) - gravity(b.bug));
  const entries = open.slice(0, limits.results).map(({ bug, fix }) => ({
    ...resultOf(bug, fix, sources),
    partialFingerprints: { primaryLocationLineHash: lineHashes.get(bug), "proofbook/v1": bug.fingerprint },
  }));
  for (let kept = entries.length; ; kept = Math.floor(kept * 0.75)) {
    const text = toJson(logOf(results, sources, entries.slice(0, kept), open.length - kept));
    if (kept === 0 || gzipSync(text).length <= limits.gzippedBytes) return text;
  }
}

/** From the quoted code, so that neither moved lines nor a reworded report opens a second alert. */
function lineHashesOf(bugs: Bug[]): Map<Bug, string> {
  const byQuote = groupBy(
    bugs.toSorted((a, b) => a.id.localeCompare(b.id, "en", { numeric: true })),
    ({ file, quote }) => fingerprint([file, oneLine(quote)]).slice(0, 16),
  );
  return new Map([...byQuote].flatMap(([hash, alike]) => alike.map((bug, at) => [bug, `${hash}:${at + 1}`])));
}

function resultOf(bug: Bug, fix: string | undefined, { prefix, read }: Sources): object {
  const artifact = (path: string): object => ({
    uri: posix.join(prefix, path).split("/").map(encodeURIComponent).join("/"),
    uriBaseId: "%SRCROOT%",
  });
  const location = ({ path, line, quote }: Quotation): object => ({
    physicalLocation: {
      artifactLocation: artifact(path),
      region: { startLine: line, endLine: line + quote.trim().split("\n").length - 1 },
    },
  });
  const { id, severity, verdict, citation } = bug;
  const edits = fix === undefined ? undefined : editsOf(fix, read);
  return {
    ruleId: bug.divergence_type,
    level: LEVELS[severity],
    message: {
      text: [
        `${literal(bug.title)} (${id}, ${verdict}).`,
        `Expected: ${literal(bug.documented_intent)}`,
        `Actual: ${literal(bug.code_behavior)}`,
        ...(citation ? [`See [${literal(citation.path)}](1).`] : []),
      ].join("\n"),
    },
    locations: [location({ path: bug.file, line: bug.line, quote: bug.quote })],
    relatedLocations: citation
      ? [{ id: 1, ...location(citation), message: { text: literal(citation.quote) } }]
      : undefined,
    fixes: edits && [
      {
        description: { text: literal(bug.proposed_fix) },
        artifactChanges: edits.map(({ path, replacements }) => ({
          artifactLocation: artifact(path),
          replacements,
        })),
      },
    ],
    properties: { id, severity, verdict },
  };
}

function logOf({ record }: Results, { prefix }: Sources, results: object[], leftOut: number): object {
  const notes = [
    record.state === "open" && "The audit has not finished. These are the results of the one before it.",
    !record.run.with_model && "No model read the code.",
    ...record.gaps,
    ...record.remarks,
    record.private.length > 0 && `${count(record.private.length, "private bug")} left out.`,
    leftOut > 0 && `${count(leftOut, "less severe bug")} left out, to stay within GitHub's limits.`,
  ].filter((note) => note !== false);
  const rules = Object.entries(RULES).map(([id, [title, description]]) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: description },
    help: { text: HELP },
    properties: { tags: ["correctness"] },
  }));
  const invocation = {
    executionSuccessful: record.state === "complete",
    toolExecutionNotifications: notes.map((note) => ({ level: "warning", message: { text: literal(note) } })),
  };
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "proofbook", semanticVersion: version, rules } },
        // A category for each subproject, or the upload of one would close the alerts of another.
        automationDetails: { id: `${posix.join("proofbook", prefix)}/` },
        invocations: [invocation],
        columnKind: "utf16CodeUnits",
        results,
      },
    ],
  };
}
