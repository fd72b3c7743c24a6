import { groupBy } from "../records/collections.ts";
import type { Survey } from "../records/survey.ts";

const FILES_NAMED = 3;

/** Skipped files for a person to read: a folder with many of one kind is one entry. */
export function summariseSkipped(skipped: Survey["skipped"]): { place: string; reason: string }[] {
  const folderOf = (path: string): string => path.split("/").slice(0, -1).slice(0, 2).join("/") || ".";
  return [...groupBy(skipped, ({ path, reason }) => `${folderOf(path)}\0${reason}`).values()].flatMap(
    (files) => {
      const entries = files.map(({ path, reason }) => ({ place: path, reason }));
      const [first] = entries;
      return first && entries.length > FILES_NAMED
        ? [
            {
              place: `${folderOf(first.place)}/`,
              reason: `${first.reason} (${entries.length} of its files)`,
            },
          ]
        : entries;
    },
  );
}
