import { join, posix } from "node:path";
import { BugId } from "../../records/bug.ts";
import { unique } from "../../records/collections.ts";
import { fingerprint } from "../../records/hash.ts";
import type { Seed } from "../../records/seed.ts";
import { bugId, bugNumber } from "../conclude/bug-ids.ts";
import { PlaybookFolder } from "./folder.ts";
import { type Report, reportsOf } from "./reports.ts";

const REPORT = /(^|\/)(bugs\.md|bugs_manifest\.json|exploration_merged\.md)$/;
/** Larger numbers are dates or tickets, and would push every later id up. */
const HIGHEST_KEPT = 99_999;

/** Every finding of the playbook's last run and of its archives, once each. The latest account of one stands. */
export function readSeeds(folder: PlaybookFolder, projectDir: string): { seeds: Seed[]; problems: string[] } {
  const problems: string[] = [];
  const reportsIn = (source: PlaybookFolder): Report[] => {
    const runs = source.plainPaths.filter((path) => REPORT.test(path)).map((path) => posix.dirname(path));
    // Archives are named by their time.
    const latestFirst = unique([".", ...runs.sort().reverse()]);
    return latestFirst.flatMap((run) => reportsOf(source, run === "." ? "" : run, problems));
  };
  // Before 1.5, the archives lay beside the folder.
  const beside = reportsIn(new PlaybookFolder(join(projectDir, "previous_runs")));
  const reports = [
    ...reportsIn(folder),
    ...beside.map((report) => ({ ...report, run: posix.join("../previous_runs", report.run) })),
  ];
  return { seeds: numbered(distinct(reports)), problems };
}

function distinct(reports: Report[]): Report[] {
  const firstIn = new Map<string, string>();
  return reports.filter(({ run, title, fix, old_id, places: [place] }) => {
    const marks = [
      `title ${title.toLowerCase()} ${place?.path}`,
      ...(fix ? [`fix ${fix}`] : []),
      ...(old_id && place ? [`id ${old_id} ${place.path}:${place.line}`] : []),
    ];
    // Within one run, two ids are two bugs.
    if (marks.some((mark) => (firstIn.get(mark) ?? run) !== run)) return false;
    for (const mark of marks) firstIn.set(mark, run);
    return true;
  });
}

/** A bug keeps its id, unless a later run gave that to another, or it is of a form such as `BUG-H1`. */
function numbered(reports: Report[]): Seed[] {
  const holders = new Map<string, Report>();
  for (const report of reports) {
    const id = BugId.safeParse(report.old_id).data;
    if (id && bugNumber(id) <= HIGHEST_KEPT && !holders.has(id)) holders.set(id, report);
  }
  let highest = [...holders.keys()].map(bugNumber).reduce((a, b) => Math.max(a, b), 0);
  return reports.map((report, at) => {
    const { old_id, run, title, status } = report;
    const isBug = status === "open" || old_id?.startsWith("BUG-");
    const id = holders.get(old_id ?? "") === report ? old_id : isBug ? bugId(++highest) : null;
    return { fingerprint: fingerprint(["seed", run, old_id ?? at, title]).slice(0, 16), id, ...report };
  });
}
