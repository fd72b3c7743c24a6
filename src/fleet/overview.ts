import { OUTPUT } from "../records/audit.ts";
import { type Bug, Severity } from "../records/bug.ts";
import { sum } from "../records/collections.ts";
import { blocks, bullets, code, prose, table } from "../records/markdown.ts";
import { formatAmount, parseBudget } from "../records/spending.ts";
import { count } from "../records/text.ts";
import type { Quota } from "./quota.ts";
import type { Entry, FleetStatus } from "./status.ts";

export interface Findings {
  /** Within the collection. */
  folder: string;
  /** The open bugs that may be shown, in order of rank. */
  open: Pick<Bug, "id" | "severity" | "verdict" | "title" | "file" | "line">[];
  /** The ids of the others. */
  private: string[];
  units: number;
  unitsRead: number;
  withModel: boolean;
}

export type Collected = Entry & { findings?: Findings };
export type Collection = Omit<FleetStatus, "repositories"> & { repositories: Collected[] };
type Audited = Required<Pick<Collected, "findings">> & Entry;

const BUGS_LISTED = 500;

/** "12 repositories: 9 done, 2 running, 1 set aside." */
export function describeCounts({ counts }: Pick<FleetStatus, "counts">): string {
  const total = sum(Object.values(counts));
  const parts = Object.entries(counts).flatMap(([state, jobs]) =>
    jobs ? `${jobs} ${state.replace("-", " ")}` : [],
  );
  return `${repositories(total)}: ${parts.join(", ")}.`;
}

export const repositories = (amount: number): string =>
  `${amount} ${amount === 1 ? "repository" : "repositories"}`;

export function describeSpending(quota: Quota): string {
  const budget = parseBudget(quota.budget ?? "");
  const spent = [
    formatAmount({ unit: "tokens", amount: quota.tokens }),
    ...(budget?.unit === "dollars" ? [formatAmount({ unit: "dollars", amount: quota.dollars })] : []),
  ];
  const limit = budget ? `the budget is ${formatAmount(budget)}` : "there is no budget";
  return `Spent ${spent.join(" and ")} on ${count(quota.orders, "order")}; ${limit}.`;
}

export function describeBugs({ repositories: all }: Collection): string {
  const tally = (kind: "open" | "private"): number =>
    sum(all.map(({ findings }) => findings?.[kind].length ?? 0));
  const hidden = tally("private");
  return `Found ${count(tally("open") + hidden, "open bug")}${hidden ? `, ${hidden} of them private` : ""}.`;
}

/** One report across the repositories: what was not audited first, so that silence is not taken for health. */
export function renderOverview(collection: Collection): string {
  const all = collection.repositories;
  const audited = all.filter((entry): entry is Audited => entry.findings !== undefined);
  const unfinished = all.filter(({ state }) => state !== "done");
  return blocks(
    `# Audits of the fleet ${code(collection.fleet)}`,
    `${describeCounts(collection)} ${describeBugs(collection)} ${describeSpending(collection.quota)}`,
    audited.some(({ findings }) => findings.private.length) &&
      "A security bug is only counted here, until it is fixed or released. `proofbook fleet collect --private` fetches its details.",
    unfinished.length > 0 &&
      blocks(
        "## Not finished",
        bullets(
          unfinished.map(({ repository, state, reason, gaps }) =>
            `${code(repository)} is ${state.replace("-", " ")}. ${prose(reason ?? gaps?.slice(0, 3).join(" ") ?? "")}`.trim(),
          ),
        ),
      ),
    audited.length > 0 && blocks("## Repositories", repositoryTable(audited)),
    bugSection(audited),
  );
}

const linkTo = ({ findings }: Audited, text: string): string =>
  `[${text}](${findings.folder}/${OUTPUT.bugs})`;

function repositoryTable(audited: Audited[]): string {
  const rows = audited.map((entry) => {
    const { open, private: hidden } = entry.findings;
    const [high = 0, ...others] = Severity.options.map(
      (level) => open.filter(({ severity }) => severity === level).length,
    );
    return { entry, tally: [hidden.length, high, ...others], urgent: hidden.length + high, all: open.length };
  });
  return table(
    ["Repository", "Commit", "Units read", "Private", "High", "Medium", "Low"],
    rows
      .sort((a, b) => b.urgent - a.urgent || b.all - a.all)
      .map(({ entry, tally }) => {
        const { withModel, unitsRead, units } = entry.findings;
        const read = withModel ? `${unitsRead} of ${units}` : "no model";
        return [
          linkTo(entry, code(entry.repository)),
          code(entry.commit?.slice(0, 10) ?? ""),
          read,
          ...tally,
        ];
      }),
  );
}

function bugSection(audited: Audited[]): string | false {
  const gravity = (bug: Findings["open"][number]): number => Severity.options.indexOf(bug.severity);
  const bugs = audited
    .flatMap((entry) => entry.findings.open.map((bug, rank) => ({ entry, bug, rank })))
    .sort((a, b) => gravity(a.bug) - gravity(b.bug) || a.rank - b.rank);
  return (
    bugs.length > 0 &&
    blocks(
      "## Bugs, gravest first",
      table(
        ["Repository", "Bug", "Severity", "Verdict", "What goes wrong", "Where"],
        bugs
          .slice(0, BUGS_LISTED)
          .map(({ entry, bug }) => [
            code(entry.repository),
            linkTo(entry, bug.id),
            bug.severity,
            bug.verdict,
            prose(bug.title),
            code(`${bug.file}:${bug.line}`),
          ]),
      ),
      bugs.length > BUGS_LISTED && `And ${bugs.length - BUGS_LISTED} more, which \`report.json\` lists.`,
      "A verdict is what proofbook saw when it ran the test. Severity, and whether the behaviour is wrong, are a model's judgement.",
    )
  );
}
