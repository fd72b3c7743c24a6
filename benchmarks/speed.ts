// Times the commands on real code of three sizes. See docs/benchmarks.md.
import { appendFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { uniqueBy } from "../src/records/collections.ts";
import { EXIT } from "../src/records/failure.ts";
import { table } from "../src/records/markdown.ts";
import type { Survey } from "../src/records/survey.ts";
import { TICK_MS } from "../src/survey/memory.ts";
import { emptyFolder, median, PROOFBOOK, SCRATCH, timeAndWeigh } from "./speed-clock.ts";
import { BARE_NODE, QUICK_COMMANDS, timeCommands } from "./speed-commands.ts";
import { copyTree, fetchRepomix, fetchTree, linesOfCode, SIZES, TREES, type Tree } from "./speed-trees.ts";

const REPOMIX_VERSION = "1.14.0";
const PARTS = ["survey", "commands"];
const REPEATS = { small: 3, medium: 3, large: 1 };

type Fetched = Tree & { folder: string };

/** The two programs take turns, so that a change in the machine's load falls on both. */
function compareSurveys({ name, size, folder: cwd }: Fetched, repomix: string): string[] {
  console.error(`Surveying ${name}`);
  const lines = linesOfCode(cwd);
  const rounds = Array.from({ length: REPEATS[size] }, () => {
    const packing = [repomix, "--compress", "--quiet", "--output", join(emptyFolder(), "packed.xml")];
    const rival = timeAndWeigh({ cwd, cache: emptyFolder() }, packing);
    const cache = emptyFolder();
    const survey = (): ReturnType<typeof timeAndWeigh> =>
      timeAndWeigh({ cwd, cache }, [PROOFBOOK, "survey", "--json"]);
    const [cold, warm] = [survey(), survey()];
    if (warm.stdout !== cold.stdout) throw new Error(`A warm survey of ${name} differs from a cold one.`);
    return { rival, cold, warm, survey };
  });
  const [last] = rounds.slice(-1);
  const edited = last && (JSON.parse(last.cold.stdout) as Survey).units[0]?.files[0];
  if (!edited) throw new Error(`The survey of ${name} found no code.`);
  appendFileSync(join(cwd, edited), "\n");

  const [rival, cold, warm] = (["rival", "cold", "warm"] as const).map((run) =>
    median(rounds.map((round) => round[run].seconds)),
  ) as [number, number, number];
  const peaks = (["rival", "cold"] as const).map((run) =>
    Math.max(...rounds.map((round) => round[run].megabytes)),
  );
  return [
    name,
    lines.toLocaleString("en"),
    ...[rival, cold, rival / cold, warm, warm / cold, last.survey().seconds].map((figure) =>
      figure.toFixed(2),
    ),
    ...peaks.map((megabytes) => megabytes.toFixed(0)),
  ];
}

async function compareCommands(trees: Fetched[]): Promise<string> {
  const columns: Map<string, number>[] = [];
  for (const { name, size, folder } of trees) {
    console.error(`Auditing ${name}`);
    columns.push(await timeCommands(folder, REPEATS[size]));
  }
  const rows = [...(columns[0]?.keys() ?? [])].map((label) => [
    label,
    ...columns.map((column) => {
      const [seconds = Number.NaN, bare = Number.NaN] = [column.get(label), column.get(BARE_NODE)];
      return (
        seconds.toFixed(2) + (QUICK_COMMANDS.includes(label) ? ` (${(seconds / bare).toFixed(1)}×)` : "")
      );
    }),
  ]);
  return table(["Seconds (× bare Node)", ...trees.map(({ name }) => name)], rows);
}

async function benchmark(words: string[]): Promise<void> {
  const choose = (choices: readonly string[]): readonly string[] =>
    choices.some((choice) => words.includes(choice))
      ? choices.filter((choice) => words.includes(choice))
      : choices;
  const [sizes, parts] = [choose(SIZES), choose(PARTS)];
  const trees = TREES.filter(({ size }) => sizes.includes(size)).map((tree) => ({
    ...tree,
    folder: fetchTree(tree),
  }));
  console.log(
    `Node ${process.version} on ${process.platform} ${process.arch}, ${availableParallelism()} cores\n`,
  );
  if (parts.includes("survey")) {
    const repomix = fetchRepomix(REPOMIX_VERSION);
    const copies = trees.map((tree) => ({ ...tree, folder: copyTree(tree.folder, emptyFolder()) }));
    // A survey trusts no stamp that is newer.
    await sleep(TICK_MS);
    const headings = [
      ...["Tree", "Lines", "repomix, s", "Cold survey, s", "Times as fast", "Warm, s", "Warm ÷ cold"],
      ...["After an edit, s", "repomix, MB", "Survey, MB"],
    ];
    const rows = copies.map((tree) => compareSurveys(tree, repomix));
    console.log(`${table(headings, rows)}\n`);
  }
  if (parts.includes("commands")) console.log(await compareCommands(uniqueBy(trees, ({ size }) => size)));
}

const words = process.argv.slice(2);
const known: string[] = [...SIZES, ...PARTS];
try {
  if (words.every((word) => known.includes(word))) await benchmark(words);
  else {
    console.error(`Give any of these, or nothing for all: ${known.join(", ")}.`);
    process.exitCode = EXIT.badInput;
  }
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}
