import { posix } from "node:path";
import { groupBy } from "../records/collections.ts";
import { diagnosticsIn } from "../survey/leads/diagnostics.ts";

/** Where a check ran, and what was changed. Both are from the repository's root. */
interface Site {
  dir: string;
  changed: ReadonlySet<string>;
}

interface Complaint {
  /** Undefined for a file that was not changed. */
  changedFile?: string;
  shown: string;
  /** The same for as long as the complaint is, wherever its line goes. */
  identity: string;
  /** The same, for as long as it stays in its file. */
  place: string;
}

/** What a failing check says after a change, and did not say before it. */
export function newComplaints(before: string, after: string, site: Site): string[] {
  const [old, now] = [complaintsIn(before, site), complaintsIn(after, site)];
  const added = beyond(beyond(now, old, "place"), beyond(old, now, "place"), "identity");
  // A tool that prints only its first few may show others of an untouched file each time.
  const untouchedIn = (complaints: Complaint[]): number =>
    complaints.filter(({ changedFile }) => !changedFile).length;
  const hasGrown = untouchedIn(now) > untouchedIn(old);
  // A formatter's check names only the file.
  const untidy = new Set(filesIn(before, site));
  return [
    ...added.filter(({ changedFile }) => changedFile || hasGrown).map(({ shown }) => shown),
    ...filesIn(after, site).filter((file) => !untidy.has(file)),
  ];
}

/** Those that are left when each of the others has excused one like it. */
function beyond(complaints: Complaint[], others: Complaint[], by: "place" | "identity"): Complaint[] {
  const known = groupBy(others, (other) => other[by]);
  return complaints.filter((complaint) => !known.get(complaint[by])?.pop());
}

/** An absolute path has become one from the repository's root. */
const amongChanged = (written: string, { dir, changed }: Site): string | undefined =>
  [posix.join(dir, written), written].find((path) => changed.has(path));

/** The changed files that are named with no line, and not as the heading of messages that have one. */
function filesIn(output: string, { dir, changed }: Site): string[] {
  const isNamed = (written: string): boolean =>
    output
      .split(written)
      .some(
        (rest, at, parts) =>
          at > 0 &&
          /(^|[\s:(,"'`])(\.\/)?$/.test(parts[at - 1]?.slice(-3) ?? "") &&
          !/^([\w./-]|[:(]\[?\d|\s*\n\s+\d+:\d)/.test(rest),
      );
  return [...changed].filter((path) => isNamed(path) || isNamed(posix.relative(`/${dir}`, `/${path}`)));
}

const complaintsIn = (output: string, site: Site): Complaint[] =>
  diagnosticsIn(output).map(({ path, message }) => {
    const changedFile = amongChanged(path, site);
    // A message may hold a line number or a length.
    const words = message.replace(/\b\d+\b/g, "0");
    return {
      changedFile,
      shown: `${changedFile ?? path}: ${message}`,
      // Code may move between the changed files.
      identity: `${changedFile ? "" : path} ${words}`,
      place: `${changedFile ?? path} ${words}`,
    };
  });
