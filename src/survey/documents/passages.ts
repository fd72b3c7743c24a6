import type { Span } from "../../records/survey.ts";
import { landmarksOf, placeOf } from "./sections.ts";

export interface Passage extends Span {
  text: string;
  section?: string;
  page?: number;
}

/** Characters, from which a passage ends at the next blank line. At twice as many it ends anyway. */
const PASSAGE_SIZE = 2000;

/** A document's sections, with the long ones cut. */
export function passagesOf(path: string, text: string, size = PASSAGE_SIZE): Passage[] {
  const lines = text.split("\n");
  const landmarks = landmarksOf(path, text);
  const headings = new Set(landmarks.headings.map(({ line }) => line));
  const passages: Passage[] = [];
  let [start, length] = [1, 0];
  for (const [at, line] of lines.entries()) {
    const end = at + 1;
    length += line.length + 1;
    const isLong = length >= (line.trim() ? 2 * size : size);
    if (end < lines.length && !headings.has(end + 1) && !isLong) continue;
    const content = lines.slice(start - 1, end).join("\n");
    if (content.trim()) passages.push({ path, start, end, text: content, ...placeOf(landmarks, start) });
    [start, length] = [end + 1, 0];
  }
  return passages;
}
