import { parsePatch, type StructuredPatch } from "diff";

/** None for a damaged patch, which git refuses in its own words when it is applied. */
export function filesOfPatch(patch: string): StructuredPatch[] {
  try {
    return parsePatch(patch);
  } catch {
    return [];
  }
}
