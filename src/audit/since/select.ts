import { posix } from "node:path";
import type { Change, ChangedFile } from "../../records/change.ts";
import { cached, groupBy } from "../../records/collections.ts";
import type { Span, Survey, Unit } from "../../records/survey.ts";
import { type Passage, passagesOf } from "../../survey/documents/passages.ts";
import { Shelf } from "../../survey/documents/search.ts";

export interface Texts {
  read(path: string): string | undefined;
  /** Converted to text, where its format needs that. */
  readDocument(path: string): string | undefined;
}

const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const INDEX = /(^|\/)(index|__init__|mod|lib)\.\w+$/;
/** Its importers choose their own name for it. */
const DEFAULT_EXPORT =
  /^(?:export default|module\.exports\s*=)\s*(?:async\s+)?(?:function\*?|class)?\s*([\w$]*)(?![\s\w$]*\{\s*[\w$]+\s*[,:}])/m;
/** In prose: a code span, a heading, or a word that only code would have. */
const CODE_IN_PROSE = /`[^`\n]+`|^#+ .*|\b(?:\w+(?=\()|\w+_\w+|\w*[a-z][A-Z]\w*)/gm;
/** A name that more units define, such as `get`, says nothing about which is meant. */
const MOST_NAMESAKES = 2;

const overlaps = ({ lines }: ChangedFile, { start, end }: Span): boolean =>
  lines.some((stretch) => stretch.start <= end && start <= stretch.end);

/** The units that a change touches, those that use what it changed, and those that a changed passage is about. */
export function selectUnits({ units, documents }: Survey, { files }: Change, texts: Texts): Unit[] {
  const code = new CodeIndex(units, texts);
  const citable = new Set(documents.filter(({ tier }) => tier <= 2).map(({ path }) => path));
  const chosen = new Set(
    files.flatMap((file) => [
      ...code.touchedBy(file),
      ...code.usersOf(file),
      ...(citable.has(file.path) ? changedPassages(file, texts).flatMap((it) => code.subjectsOf(it)) : []),
    ]),
  );
  return units.filter((unit) => chosen.has(unit));
}

function changedPassages(file: ChangedFile, { read, readDocument }: Texts): Passage[] {
  const text = readDocument(file.path) ?? "";
  const passages = passagesOf(file.path, text);
  // A converted document's lines are not those of its file.
  return text === read(file.path) ? passages.filter((passage) => overlaps(file, passage)) : passages;
}

class CodeIndex {
  private readonly byFile: Map<string, { unit: Unit; span: Span }[]>;
  private readonly bySymbol: Map<string, { unit: Unit }[]>;
  private readonly words = new Map<Unit, Set<string>>();
  private shelf?: Shelf;

  constructor(
    private readonly units: Unit[],
    private readonly texts: Texts,
  ) {
    this.byFile = groupBy(
      units.flatMap((unit) => unit.spans.map((span) => ({ unit, span }))),
      ({ span }) => span.path,
    );
    this.bySymbol = groupBy(
      units.flatMap((unit) => unit.symbols.map((symbol) => ({ unit, symbol }))),
      ({ symbol }) => symbol,
    );
  }

  touchedBy(file: ChangedFile): Unit[] {
    return (this.byFile.get(file.path) ?? []).flatMap(({ unit, span }) => (overlaps(file, span) ? unit : []));
  }

  /** Those that can see the file and name something in it that changed. */
  usersOf(changed: ChangedFile): Unit[] {
    const { path, names, isDeleted } = changed;
    if (names.length === 0) return [];
    const ways = this.waysTo(path);
    const sees = (unit: Unit): boolean =>
      this.seesPackage(unit, changed) ||
      (isDeleted
        ? this.mentions(unit, posix.parse(path).name.match(WORD) ?? [])
        : [...unit.files, ...unit.imports].some((file) => ways.has(file)));
    const exported = this.texts.read(path)?.match(DEFAULT_EXPORT)?.[1];
    const isRenamed = exported !== undefined && names.includes(exported || "exports");
    return this.units.filter(
      (unit) => (isRenamed && unit.imports.includes(path)) || (sees(unit) && this.mentions(unit, names)),
    );
  }

  /** Those that define what the passage names; failing that, the one whose words are most like its own. */
  subjectsOf({ text }: Passage): Unit[] {
    const named = (text.match(CODE_IN_PROSE)?.join(" ").match(WORD) ?? [])
      .map((name) => this.bySymbol.get(name) ?? [])
      .filter((definers) => definers.length <= MOST_NAMESAKES)
      .flatMap((definers) => definers.map(({ unit }) => unit));
    if (named.length) return named;
    this.shelf ??= new Shelf(
      this.units.map((unit) => ({ path: unit.id, start: 1, end: unit.lines, text: this.textOf(unit) })),
    );
    const best = this.shelf.mostLike(text);
    return this.units.filter(({ id }) => id === best?.path);
  }

  /** A package's files see each other. Others name it, also where an import names no file: a wildcard, a module's root. */
  private seesPackage(unit: Unit, { path, package: name }: ChangedFile): boolean {
    if (name === undefined) return false;
    const alike = unit.files.filter((file) => posix.extname(file) === posix.extname(path));
    const isMate = alike.some((file) => posix.dirname(file) === posix.dirname(path));
    return isMate || (alike.length > 0 && name !== "main" && this.mentions(unit, [name]));
  }

  /** The file, and the index files that pass it on. */
  private waysTo(path: string): Set<string> {
    const ways = new Set([path]);
    for (const way of ways)
      for (const { unit } of this.byFile.get(way) ?? [])
        for (const file of [...unit.files, ...unit.importers]) if (INDEX.test(file)) ways.add(file);
    return ways;
  }

  private mentions(unit: Unit, names: string[]): boolean {
    const words = cached(this.words, unit, () => new Set(this.textOf(unit).match(WORD)));
    return names.some((name) => words.has(name));
  }

  private textOf({ spans }: Unit): string {
    return spans
      .flatMap(({ path, start, end }) => (this.texts.read(path) ?? "").split("\n").slice(start - 1, end))
      .join("\n");
  }
}
