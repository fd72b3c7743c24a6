import { z } from "zod";
import type { Candidate } from "../../records/bug.ts";
import { groupBy, unique } from "../../records/collections.ts";
import type { Review } from "../../records/dossier.ts";
import { fence } from "../../records/markdown.ts";
import type { Requirement } from "../../records/requirement.ts";
import { count } from "../../records/text.ts";
import { inBatches } from "../orders/batches.ts";
import { oneForEach } from "../orders/one-for-each.ts";
import { summariesOf } from "../search/briefing.ts";
import { Name, Text } from "../search/checker.ts";
import { search } from "../search/search.ts";
import type { Study } from "../study.ts";
import task from "./consistency.md?raw";
import { ReviewAnswer } from "./review.ts";

/** All pairs within a group are compared, so groups are kept small and the work grows only with the requirements. */
const GROUP_SIZE = 6;
const GROUPS_PER_ORDER = 40;

interface Shared {
  constraint: string;
  requirements: Requirement[];
}

const ConsistencyAnswer = ReviewAnswer.extend({
  groups: z.array(z.object({ group: Name, consistent: z.boolean(), reason: Text })),
});

/** Requirements that name the same field, limit or policy, however they spell it. */
export function sharedConstraints(requirements: Requirement[]): Shared[] {
  const plain = (name: string): string => name.toLowerCase().replace(/^.*\.(?=\p{L})|[^\p{L}\p{N}]/gu, "");
  const uses = requirements.flatMap((requirement) =>
    requirement.constraints.map((constraint) => ({ constraint, requirement })),
  );
  const groups = [...groupBy(uses, ({ constraint }) => plain(constraint)).values()].flatMap((same) => {
    const [first, ...others] = unique(same.map(({ requirement }) => requirement));
    // The first is in every part of a large group, so that agreement carries from part to part.
    const parts = groupBy(others.entries(), ([at]) => Math.floor(at / (GROUP_SIZE - 1)));
    return [...parts.values()].map((part) => ({
      constraint: same[0]?.constraint ?? "",
      requirements: [first as Requirement, ...part.map(([, requirement]) => requirement)],
    }));
  });
  const sameMembers = groupBy(groups, (group) => group.requirements.map(({ id }) => id).join());
  return [...sameMembers.values()].map((alike) => ({
    ...(alike[0] as Shared),
    constraint: alike.map(({ constraint }) => constraint).join(", "),
  }));
}

/** The third pass. It spans the project, because two pieces of code that disagree may lie far apart. */
export function reviewConsistency(
  study: Study,
  requirements: Requirement[],
  reported: Candidate[],
): Promise<Partial<Review>>[] {
  const batches = inBatches(
    sharedConstraints(requirements),
    ({ constraint }) => ({ name: constraint, size: 1 }),
    GROUPS_PER_ORDER,
  );
  return batches.map(async (items) => {
    const name = items[0]?.constraint ?? "";
    const groups = new Map(items.map((group, at) => [`G${at + 1}`, group]));
    const members = unique(items.flatMap((group) => group.requirements));
    const files = new Set(members.flatMap(({ references }) => references.map(({ path }) => path)));
    const { search: found, rest } = await search(study, {
      key: {
        kind: "review-consistency",
        version: 1,
        path: name,
        inputs: [
          items.map((group) => [group.constraint, group.requirements.map(({ id }) => id)]),
          members.map(({ title, references }) => [title, references.map(({ quote }) => quote)]),
        ],
      },
      title: `Compare the code behind ${count(items.length, "shared constraint")}`,
      source: "consistency-review",
      place: `${name} and the constraints after it`,
      schema: ConsistencyAnswer,
      material: () => ({
        requirements: summariesOf(members),
        known: reported.filter(({ location }) => files.has(location.path)),
        more: { "The groups": fence([...groups].map(describe).join("\n")) },
      }),
      task,
      checkRest(answer) {
        const refused = oneForEach(
          "verdict",
          [...groups.keys()],
          answer.groups.map(({ group }) => group),
        );
        const verdicts = answer.groups.flatMap(({ group, consistent, reason }) => {
          const { constraint = "", requirements: compared = [] } = groups.get(group) ?? {};
          return compared.length
            ? [{ constraint, requirements: compared.map(({ id }) => id), consistent, reason }]
            : [];
        });
        return refused.length ? { refused } : { value: verdicts, dropped: [] };
      },
    });
    return { searches: [found], consistency: rest };
  });
}

const describe = ([name, { constraint, requirements }]: [string, Shared]): string =>
  `${name} ${constraint}: ${requirements.map(({ id }) => id).join(" ")}`;
