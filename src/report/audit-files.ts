import { type Artifact, Dormant, OUTPUT, type Results } from "../records/audit.ts";
import { BugsManifest, filesOf } from "../records/bug.ts";
import { Receipt } from "../records/receipt.ts";
import { toJson } from "../workspace/files.ts";
import { renderWriteup } from "./bug.ts";
import { renderBugs, renderPrivateBugs } from "./bug-list.ts";
import { renderCandidates } from "./candidates.ts";
import { challengeFiles } from "./challenge.ts";
import { renderGuide } from "./guide.ts";
import { renderLog } from "./logs.ts";
import { pullRequestFiles } from "./pull-request.ts";
import { tddFiles } from "./tdd.ts";

type Files = Record<string, Artifact>;

export const filesFrom = (texts: Record<string, string | false | undefined>, committed: boolean): Files =>
  Object.fromEntries(
    Object.entries(texts).flatMap(([path, text]) =>
      typeof text === "string" ? [[path, { text, committed }]] : [],
    ),
  );

/** Every file that reports the public findings, by its path. `artifacts` names what the other stages wrote. */
export function renderResults(
  results: Results,
  { project, artifacts }: { project: string; artifacts: string[] },
): Files {
  return {
    ...filesFrom(
      { ...copiesOf(results), ...tddFiles(results, project), "CANDIDATES.md": renderCandidates(results) },
      false,
    ),
    ...filesFrom(
      {
        [OUTPUT.uncommitted]: results.uncommitted !== "" && results.uncommitted,
        "README.md": renderGuide(results, artifacts),
        [OUTPUT.bugs]: renderBugs(results),
        ...recordsOf(results),
      },
      true,
    ),
  };
}

/** The same for the private findings, by its path in their folder. */
export function renderPrivate(results: Results): Files {
  const { bugs, contradictions, dormant, unproven } = results;
  const hasBugs = bugs.length + contradictions.length + dormant.length > 0;
  return filesFrom(
    {
      ...copiesOf(results),
      "CANDIDATES.md": unproven.length > 0 && renderCandidates({ unproven, dropped: [] }),
      ...(hasBugs && { [OUTPUT.bugs]: renderPrivateBugs(results), ...recordsOf(results) }),
    },
    false,
  );
}

/** What `gate --rerun`, `recheck` and the next audit read. The manifest comes after the files that it names. */
function recordsOf({
  record,
  bugs,
  contradictions,
  dormant,
}: Results): Record<string, string | false | undefined> {
  // Parsing puts the keys in one order, wherever the records came from.
  const manifest = BugsManifest.parse({
    schema_version: "1",
    generated_at: record.finished_at,
    records: [...bugs.map(({ bug }) => bug), ...contradictions],
  });
  const evidence = bugs.flatMap(({ bug, claim, receipt }) => {
    const files = filesOf(bug.id);
    return [
      [files.test, claim.test],
      [files.fix, claim.fix],
      [files.receipt, toJson(Receipt.parse(receipt))],
    ];
  });
  return {
    ...Object.fromEntries(evidence),
    [OUTPUT.dormant]: dormant.length > 0 && toJson(Dormant.parse(dormant)),
    [OUTPUT.manifest]: toJson(manifest),
  };
}

/** What can be rendered again from those records. */
function copiesOf(results: Results): Record<string, string | false> {
  const perBug = results.bugs.flatMap((evidence) => {
    const { bug, claim, receipt } = evidence;
    const files = filesOf(bug.id);
    return [
      [files.red, renderLog(bug.id, receipt, "red")],
      [files.green, claim.fix !== undefined && renderLog(bug.id, receipt, "green")],
      [files.writeup, renderWriteup(evidence)],
    ];
  });
  return { ...Object.fromEntries(perBug), ...challengeFiles(results), ...pullRequestFiles(results.bugs) };
}

export { countProven, tallyBugs } from "./bug-list.ts";
