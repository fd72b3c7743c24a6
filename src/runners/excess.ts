/** Each takes a kilobyte or two of memory, and may be written as shortly as `ok`. */
const MOST_RESULTS = 200_000;

/** A report that is too large to read. The message names the limit. */
export class Excess extends Error {}

/** Counts a report's results, by the mark that starts one, before any is parsed. */
export function requireFewResults(report: string, mark: RegExp): void {
  let seen = 0;
  for (const _ of report.matchAll(mark))
    if (++seen > MOST_RESULTS)
      throw new Excess(`A report may hold ${MOST_RESULTS.toLocaleString("en")} results, and this has more.`);
}
