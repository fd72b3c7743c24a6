import { countWhile } from "../../records/collections.ts";

/** Shorter runs of words recur by chance, and removing them would garble honest answers. */
const PHRASE_WORDS = 6;
/** Scripts that put no space between words count by the character. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}])+/gu;
/** A key or a token gives itself away alone. */
const KEY_LIKE = /^(?=.*\d)(?=.*[a-z])[a-z\d]{16,}$/;

/** Sorted hashes, which load in no time however long the texts were. */
type PhraseSet = Float64Array;

/** Visits each run of words, whatever its letter case, punctuation and line breaks. */
function eachPhrase(text: string, visit: (hash: number, start: number, end: number) => void): void {
  const window: { word: string; start: number }[] = [];
  for (const { 0: written, index: start } of text.matchAll(WORD)) {
    const latest = { word: written.toLowerCase(), start };
    const end = start + written.length;
    if (KEY_LIKE.test(latest.word)) visit(hashOf([latest]), start, end);
    if (window.push(latest) > PHRASE_WORDS) window.shift();
    if (window.length === PHRASE_WORDS) visit(hashOf(window), window[0]?.start ?? start, end);
  }
}

/** Two multiplicative hashes in the 53 bits of a number. A digest would cost several times as much on each replay. */
function hashOf(words: { word: string }[]): number {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (const { word } of words) {
    for (let at = 0; at <= word.length; at++) {
      const unit = at < word.length ? word.charCodeAt(at) : 0;
      high = Math.imul(high ^ unit, 0x01000193);
      low = Math.imul(low ^ unit, 0x5bd1e995);
    }
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** The phrases of `texts` that none of `others` has. */
export async function phrasesOnlyIn(
  texts: AsyncIterable<string>,
  others: AsyncIterable<string>,
): Promise<PhraseSet> {
  const hashes = new Set<number>();
  for await (const text of texts) eachPhrase(text, (hash) => hashes.add(hash));
  for await (const text of others) eachPhrase(text, (hash) => hashes.delete(hash));
  return Float64Array.from(hashes).sort();
}

/** Puts one `replacement` in place of each stretch of the set's phrases. */
export function replacePhrases(text: string, phrases: PhraseSet, replacement: string): string {
  const stretches: { start: number; end: number }[] = [];
  eachPhrase(text, (hash, start, end) => {
    if (phrases[countWhile(phrases, (other) => other < hash)] !== hash) return;
    const stretch = { start, end };
    while ((stretches.at(-1)?.end ?? -1) >= start)
      stretch.start = Math.min(stretch.start, stretches.pop()?.start ?? start);
    stretches.push(stretch);
  });
  const kept = [...stretches, { start: text.length }].map(({ start }, at) =>
    text.slice(stretches[at - 1]?.end ?? 0, start),
  );
  return kept.join(replacement);
}
