// Texts made of a format's own words, and a measure of how a parser's time grows with them.
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

/** `FUZZ_RUNS=2000 FUZZ_SEED=7 npx vitest run test/fuzz` searches for longer. */
const RUNS = Number(process.env.FUZZ_RUNS ?? 12);
export const seeded = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 10 * RUNS };

const COMMON = [" ", "\n", "\t", "\r", "a", "A", "1", ".", "/", ":", "(", ")", "-", "\0", "\ud83d", "é"];
const SIZE = 10_000;
/** Below this, a time is noise. */
const NOTICEABLE_MS = 12;
const HANG_MS = 20_000;

/** A start, a part that is repeated with a count in place of `№`, and an end. */
type Pump = [string, string, string?];

/** Processor time, so that a busy machine changes little. Only `vm` can interrupt a regular expression. */
function timeOf(parse, [start, part, end = ""]: Pump, size: number) {
  const parts = Array.from({ length: size / part.length }, (_, nth) => part.replaceAll("№", `${nth}`));
  const text = `${start}${parts.join("")}${end}`;
  const before = process.cpuUsage();
  runInNewContext("work()", { work: () => parse(text) }, { timeout: HANG_MS });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Four times the text takes a quadratic parser 16 times as long. A pause of the collector doesn't come thrice. */
const outgrows = (parse, pump: Pump) =>
  [SIZE, SIZE, 2 * SIZE].every((size) => {
    const time = timeOf(parse, pump, size);
    return time > NOTICEABLE_MS && timeOf(parse, pump, 4 * size) > 10 * time;
  });

const pumpsOf = (words: string[]) => {
  const word = fc.oneof(fc.constantFrom(...words), fc.constantFrom(...COMMON));
  const phrase = (minLength, maxLength) =>
    fc.array(word, { minLength, maxLength }).map((all) => all.join(""));
  return { texts: phrase(0, 40), pumps: fc.tuple(phrase(0, 3), phrase(1, 2), phrase(0, 2)) };
};

/** `hard` are inputs on which a plain way to write this parser is quadratic or worse. */
export function fuzz(name: string, parse: (text: string) => unknown, words: string[], hard: Pump[] = []) {
  const { texts, pumps } = pumpsOf(words);
  describe(name, () => {
    test("takes any text", () =>
      fc.assert(
        fc.property(texts, (text) => void parse(text)),
        seeded,
      ));
    test("takes time in proportion to the text", () => {
      const tried = [...hard, ...fc.sample(pumps, { ...seeded, numRuns: RUNS })];
      expect(tried.filter((pump) => outgrows(parse, pump))).toEqual([]);
    });
  });
}
