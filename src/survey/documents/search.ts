import { setImmediate as nextTurn } from "node:timers/promises";
import MiniSearch from "minisearch";
import { cached, sum, unique } from "../../records/collections.ts";
import type { Passage } from "./passages.ts";

const INDEXED_AT_ONCE = 200;

const sizeOf = (passages: Passage[]): number => sum(passages.map(({ text }) => text.length));

/** `parseHTTPDate` and `parse_http_date` give the same words, and also themselves as one word. */
function wordsOf(text: string): string[] {
  return (text.match(/[\p{L}\p{N}_]+/gu) ?? []).flatMap((name) => {
    const parts = name.split(/_+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u).filter(Boolean);
    return (parts.length > 1 ? [parts.join(""), ...parts] : parts).map((word) => word.toLowerCase());
  });
}

interface Hit {
  id: number;
  score: number;
}

const byScore = (a: Hit, b: Hit): number => b.score - a.score;

/** Passages that can be searched. The index is built when a search first needs it. */
export class Shelf {
  readonly size: number;
  private readonly index = new MiniSearch<Passage & { id: number }>({
    fields: ["path", "section", "text"],
    tokenize: wordsOf,
    processTerm: (word) => word,
    searchOptions: { boost: { path: 2, section: 4 } },
  });

  private readonly hitsByWord = new Map<string, Hit[]>();
  private readonly bestByWords = new Map<string, Hit | undefined>();

  constructor(private readonly passages: Passage[]) {
    this.size = sizeOf(passages);
  }

  /** Builds the index a little at a time, which keeps progress and locks alive. */
  async prepare(): Promise<void> {
    while (this.indexMore()) await nextTurn();
  }

  /** What fits is given whole, which also makes it the same, and cacheable, for every unit. */
  allOrAbout(terms: string[], budget: number): Passage[] {
    return this.size <= budget ? this.passages : this.about(terms, budget);
  }

  /** The passages that speak most of the terms, within a budget of characters, in the documents' own order. */
  about(terms: string[], budget: number): Passage[] {
    while (this.indexMore());
    const queries = unique(terms).map((term) => unique(wordsOf(term.replace(/\.\w+$/, ""))));
    // One search for all the terms would favour indexes and overviews, which mention everything.
    const bestOfEach = queries
      .flatMap((words) => cached(this.bestByWords, words.join(), () => this.best(words)) ?? [])
      .sort(byScore);
    const ranked = unique(
      [...bestOfEach, ...this.search(unique(queries.flat())).sort(byScore)].map(({ id }) => id),
    );
    let room = budget;
    const chosen = ranked.filter((id) => {
      const size = this.passages[id]?.text.length ?? 0;
      if (size > room) return false;
      room -= size;
      return true;
    });
    return chosen.sort((a, b) => a - b).flatMap((id) => this.passages[id] ?? []);
  }

  mostLike(text: string): Passage | undefined {
    while (this.indexMore());
    return this.passages[this.best(unique(wordsOf(text)))?.id ?? -1];
  }

  private best(words: string[]): Hit | undefined {
    return this.search(words).reduce<Hit | undefined>((a, b) => (a && a.score >= b.score ? a : b), undefined);
  }

  /**
   * MiniSearch's own ranking, unsorted: the words' scores, times how many of the words match. Thousands of units ask
   * for the same words, so each word is looked up once.
   */
  private search(words: string[]): Hit[] {
    const [scores, matches] = [new Float64Array(this.passages.length), new Uint32Array(this.passages.length)];
    const found: number[] = [];
    for (const word of words) {
      for (const { id, score } of this.hitsOf(word)) {
        if (!matches[id]) found.push(id);
        scores[id] = (scores[id] ?? 0) + score;
        matches[id] = (matches[id] ?? 0) + 1;
      }
    }
    return found.map((id) => ({ id, score: (scores[id] ?? 0) * (matches[id] ?? 0) }));
  }

  private hitsOf(word: string): Hit[] {
    return cached(this.hitsByWord, word, () =>
      this.index.search(word, { tokenize: () => [word] }).map(({ id, score }) => ({ id, score })),
    );
  }

  private indexMore(): boolean {
    const done = this.index.documentCount;
    const next = this.passages.slice(done, done + INDEXED_AT_ONCE);
    this.index.addAll(next.map((passage, at) => ({ ...passage, id: done + at })));
    return next.length > 0;
  }
}
