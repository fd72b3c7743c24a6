import { posix } from "node:path";
import { groupBy, unique } from "../records/collections.ts";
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
}

/** What a failing check says after a change, and did not say before it. */
export function newComplaints(before: string, after: string, site: Site): string[] {
  const [old, now] = [complaintsIn(before, site), complaintsIn(after, site)];
  const known = groupBy(old, ({ identity }) => identity);
  // A tool that prints only its first few may show others of an untouched file each time.
  const hasGrown = now.length > old.length;
  const added = now
    .filter(({ identity }) => !known.get(identity)?.pop())
    .filter(({ changedFile }) => changedFile || hasGrown);
  // A formatter's check names only the file.
  const explained = new Set([...filesIn(before, site), ...now.map(({ changedFile }) => changedFile)]);
  return [...added.map(({ shown }) => shown), ...filesIn(after, site).filter((file) => !explained.has(file))];
}

/** An absolute path has become one from the repository's root. */
const amongChanged = (written: string, { dir, changed }: Site): string | undefined =>
  [posix.join(dir, written), written].find((path) => changed.has(path));

const filesIn = (output: string, site: Site): string[] =>
  unique(output.split(/[\s:(),]+/).flatMap((word) => amongChanged(word, site) ?? []));

const complaintsIn = (output: string, site: Site): Complaint[] =>
  diagnosticsIn(output).map(({ path, message }) => {
    const changedFile = amongChanged(path, site);
    return {
      changedFile,
      shown: `${changedFile ?? path}: ${message}`,
      // Code may move between the changed files, and a message may hold a line number or a length.
      identity: `${changedFile ? "" : path} ${message.replace(/\b\d+\b/g, "0")}`,
    };
  });
