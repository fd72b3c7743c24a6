import { posix } from "node:path";
import { groupBy, sum, unique } from "../records/collections.ts";
import { sha256 } from "../records/hash.ts";
import type { Span, Unit } from "../records/survey.ts";
import { ancestorsOf } from "../workspace/files.ts";
import type { Definition } from "./outline.ts";

export interface SourceFile {
  path: string;
  lines: number;
  symbols: Definition[];
  /** The project's files that it imports. */
  imports: string[];
}

/** About what one reading can exhaust while probing. */
export const UNIT_LINES = 500;
const AREA_LINES = 1500;
const MOST_NAMESAKES = 12;

/** A file, or one stretch of a long file. `name` outlasts edits; the line numbers don't. */
interface Piece extends Span {
  name: string;
}

/**
 * Puts every line of product code in exactly one unit. Code is halved until it fits, at a folder boundary
 * where there is one and otherwise where a hash of the name says. So an edit rarely moves a boundary, and
 * then only its own unit's, which packing files in order could not promise.
 */
export function buildUnits(sources: SourceFile[], tests: SourceFile[]): Unit[] {
  const byPath = new Map(sources.map((source) => [source.path, source]));
  const importersIn = (files: SourceFile[]): ((path: string) => string[]) => {
    const edges = groupBy(
      files.flatMap(({ path, imports }) => imports.map((to) => ({ path, to }))),
      ({ to }) => to,
    );
    return (path) => (edges.get(path) ?? []).map((edge) => edge.path);
  };
  const [importersOf, importingTests] = [importersIn(sources), importersIn(tests)];
  const namesakeTests = namesakeFinder(tests);

  return divide(sources.flatMap(piecesOf), UNIT_LINES).map((pieces) => {
    const spans = [...groupBy(pieces, ({ path }) => path)].map(([path, parts]) => ({
      path,
      start: parts[0]?.start ?? 1,
      end: parts.at(-1)?.end ?? 1,
    }));
    const files = spans.map(({ path }) => path);
    const others = (paths: string[]): string[] =>
      unique(paths).filter((path) => byPath.has(path) && !files.includes(path));
    const symbols = spans.flatMap(({ path, start, end }) =>
      (byPath.get(path)?.symbols ?? []).filter((symbol) => symbol.start >= start && symbol.start <= end),
    );
    return {
      id: pieces[0]?.name ?? "",
      files,
      spans,
      lines: sum(pieces.map(sizeOf)),
      symbols: unique(symbols.map(({ name }) => name)),
      imports: others(files.flatMap((path) => byPath.get(path)?.imports ?? [])),
      importers: others(files.flatMap(importersOf)),
      tests: unique([...files.flatMap(namesakeTests), ...files.flatMap(importingTests)]),
    };
  });
}

/** Neighbouring units, which a review takes in together. As stable as the units, and for the same reason. */
export const groupUnits = (units: Unit[]): Unit[][] =>
  divide(
    units.map((unit) => ({ unit, name: unit.id, path: unit.files[0] ?? "", start: 1, end: unit.lines })),
    AREA_LINES,
  ).map((pieces) => pieces.map(({ unit }) => unit));

const sizeOf = ({ start, end }: Span): number => end - start + 1;

const stemOf = (path: string): string =>
  posix
    .basename(path)
    .replace(/\..*/, "")
    .replace(/^test[_-]|[_-]?(tests?|spec)$/i, "")
    .toLowerCase();

/** The tests named after a file. Where many have the name, as `index` in a monorepo, only the nearest count. */
function namesakeFinder(tests: SourceFile[]): (path: string) => string[] {
  const placesOf = (path: string): string[] => ancestorsOf(path).map((folder) => `${folder}/${stemOf(path)}`);
  const byPlace = groupBy(
    tests.flatMap(({ path }) => placesOf(path).map((place) => ({ path, place }))),
    ({ place }) => place,
  );
  return (path) => {
    const widest = placesOf(path)
      .map((place) => byPlace.get(place) ?? [])
      .findLast(({ length }) => length <= MOST_NAMESAKES);
    return widest?.map((test) => test.path) ?? [];
  };
}

function piecesOf({ path, lines, symbols }: SourceFile): Piece[] {
  if (lines <= 1.5 * UNIT_LINES) return [{ name: path, path, start: 1, end: lines }];
  const starts = [{ name: path, start: 1 }];
  const seen = new Map<string, number>();
  const cutAt = (label: string, start: number): void => {
    seen.set(label, (seen.get(label) ?? 0) + 1);
    starts.push({ name: `${path}#${label}${seen.get(label) === 1 ? "" : `-${seen.get(label)}`}`, start });
  };
  const lastStart = (): number => starts.at(-1)?.start ?? 1;
  const cutPlainTextUpTo = (line: number): void => {
    while (line - lastStart() > 1.5 * UNIT_LINES) cutAt("part", lastStart() + UNIT_LINES);
  };
  let wholeUntil = 0;
  for (const { name, start, end } of symbols) {
    if (start <= wholeUntil || start <= lastStart()) continue;
    cutPlainTextUpTo(start);
    cutAt(name, start);
    // A definition stays whole unless it is too long by itself; then its members are the pieces.
    if (end - start < UNIT_LINES) wholeUntil = end;
  }
  cutPlainTextUpTo(lines);
  return starts.map(({ name, start }, at) => ({
    name,
    path,
    start,
    end: (starts[at + 1]?.start ?? lines + 1) - 1,
  }));
}

function divide<T extends Piece>(pieces: T[], limit: number): T[][] {
  let lines = 0;
  // The cut before each piece, weighed once for all the levels of halving.
  const cuts = pieces.map((piece, at) => {
    const linesBefore = lines;
    lines += sizeOf(piece);
    const depth = sharedDepth(pieces[at - 1]?.path ?? "", piece.path);
    return { at, linesBefore, depth, lot: sha256(piece.name) };
  });
  const halve = (from: number, to: number): T[][] => {
    const [first, last] = [cuts[from]?.linesBefore ?? 0, cuts[to]?.linesBefore ?? lines];
    const total = last - first;
    if (total <= limit || to - from < 2) return [pieces.slice(from, to)];
    // A sliver would cost a whole order.
    const sliverOf = ({ linesBefore }: { linesBefore: number }): number =>
      Math.max(0, limit / 3 - Math.min(linesBefore - first, last - linesBefore));
    const best = cuts
      .slice(from + 1, to)
      .reduce((a, b) =>
        (sliverOf(a) - sliverOf(b) || a.depth - b.depth || (a.lot < b.lot ? -1 : 1)) < 0 ? a : b,
      );
    if (sliverOf(best) > 0 && total <= 1.5 * limit) return [pieces.slice(from, to)];
    return [...halve(from, best.at), ...halve(best.at, to)];
  };
  return pieces.length ? halve(0, pieces.length) : [];
}

function sharedDepth(a: string, b: string): number {
  const [left, right] = [a.split("/"), b.split("/")];
  const depth = left.findIndex((part, at) => part !== right[at]);
  if (depth < 0) return left.length;
  // Between two files of one folder is a worse place to cut than beside a subfolder.
  return depth === left.length - 1 && depth === right.length - 1 ? depth + 0.5 : depth;
}
