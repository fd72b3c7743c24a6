import MiniSearch from "minisearch";
import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import { Quotation } from "../../records/bug.ts";
import { sum, unique } from "../../records/collections.ts";
import { fence } from "../../records/markdown.ts";
import type { Derived, Suspect } from "../../records/skill.ts";
import { count, oneLine } from "../../records/text.ts";
import type { Audit } from "../context.ts";
import { inBatches } from "../orders/batches.ts";
import instructions from "./compare.md?raw";
import type { Skill } from "./skills.ts";
import { Conflict, sift, suspectOf } from "./suspects.ts";

const CompareAnswer = z.object({ conflicts: z.array(Conflict).max(200) });

const Statement = Quotation.extend({ title: z.string(), topics: z.string(), part: z.int() });
type Statement = z.infer<typeof Statement>;

const ORDER_SIZE = 60_000;
const NEIGHBOURS = 2;
const SEARCH_WORDS = 8;

const shown = ({ path, line, title, quote }: Statement): string =>
  `${path}:${line} ${title}\n  ${oneLine(quote)}`;

/** Looks for conflicts between the parts of a skill that no one order saw together. */
export async function compareParts(
  audit: Audit,
  skill: Skill,
  parts: Derived[][],
): Promise<{ suspects: Suspect[]; gaps: string[] }> {
  const statements = parts.flatMap((derived, part) =>
    derived.flatMap(({ found, draft }) =>
      found ? [{ ...found, title: draft.title, topics: draft.topics.join(", "), part }] : [],
    ),
  );
  if (unique(statements.map(({ part }) => part)).length < 2) return { suspects: [], gaps: [] };
  const sets = await audit.engine.step({
    key: { kind: "skill-neighbours", version: 1, path: skill.path, inputs: statements },
    title: `Pairing the statements of ${skill.path}`,
    schema: z.array(z.array(Statement)),
    work: async () => setsToCompare(statements),
  });

  const results = await Promise.all(
    sets.map((set) =>
      audit.engine.order({
        key: {
          kind: "skill-compare",
          version: 1,
          path: skill.path,
          inputs: set.map(({ path, quote }) => [path, quote]),
        },
        title: `Compare ${count(set.length, "statement")} of ${skill.path}`,
        role: "explore",
        access: "read",
        schema: CompareAnswer,
        prompt: () => fill(instructions, { statements: fence(set.map(shown).join("\n")) }),
        check({ conflicts }): Checked<Suspect[]> {
          const { kept, dropped } = sift(conflicts, (conflict) => suspectOf(audit, skill, conflict));
          return kept.length === 0 && dropped.length > 0 ? { refused: dropped } : { value: kept, dropped };
        },
      }),
    ),
  );
  return {
    suspects: results.flatMap((result) => ("value" in result ? result.value : [])),
    gaps: results.flatMap((result) =>
      "failure" in result ? [`Parts of ${skill.path} were not compared: ${result.failure}`] : [],
    ),
  };
}

/**
 * All statements together, if one order holds them. Otherwise each is shown with the nearest ones from other
 * parts, so that the cost grows with their number and not with their pairs.
 */
function setsToCompare(statements: Statement[]): Statement[][] {
  const sizeOf = (set: Statement[]): number => sum(set.map((statement) => shown(statement).length));
  // By topic, which brings together what could conflict.
  const sorted = statements.toSorted((a, b) => a.topics.localeCompare(b.topics, "en"));
  if (sizeOf(sorted) <= ORDER_SIZE) return [sorted];

  const index = new MiniSearch({ fields: ["topics", "title", "quote"] });
  index.addAll(sorted.map((statement, id) => ({ ...statement, id })));
  const wordsOf = ({ topics, title }: Statement): string[] =>
    unique(`${topics} ${title}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  const uses = new Map<string, number>();
  for (const word of sorted.flatMap(wordsOf)) uses.set(word, (uses.get(word) ?? 0) + 1);

  const groups = sorted.map((statement) => {
    // Common words match nearly everything, slowly.
    const rare = wordsOf(statement).sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));
    const near = index
      .search(rare.slice(0, SEARCH_WORDS).join(" "), { boost: { topics: 3 } })
      .map(({ id }) => sorted[id] as Statement)
      // A copy of the same words can't conflict, and would take the place of one that does.
      .filter(({ part, quote }) => part !== statement.part && quote !== statement.quote);
    return near.length ? [statement, ...near.slice(0, NEIGHBOURS)] : [];
  });
  return inBatches(
    groups.filter((group) => group.length > 0),
    (group) => ({ size: sizeOf(group), name: group[0]?.quote ?? "" }),
    // Neighbours in one topic recur, and are shown once.
    1.5 * ORDER_SIZE,
  ).map((batch) => unique(batch.flat()));
}
